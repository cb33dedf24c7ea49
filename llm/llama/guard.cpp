#include "guard.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

struct guard_flag {
    std::atomic<bool> raised{false};
};

namespace {

std::atomic<bool> verbose{false};

// The report of the guarded call that this thread is in, if any.
thread_local guard_report *current = nullptr;

void set_error(guard_report *report, const char *text) {
    std::snprintf(report->error, sizeof report->error, "%s", text);
}

void on_log(ggml_log_level level, const char *text, void *) {
    if (verbose) {
        std::fputs(text, stderr);
    }
    if (current == nullptr) {
        return;
    }
    if (level == GGML_LOG_LEVEL_ERROR && current->error[0] == '\0') {
        set_error(current, text);
    }
    for (const char *sign : {"out of memory", "insufficient memory", "to allocate", "bad_alloc"}) {
        current->out_of_memory |= level == GGML_LOG_LEVEL_ERROR && std::strstr(text, sign) != nullptr;
    }
    if (level == GGML_LOG_LEVEL_WARN && std::strstr(text, "pre-tokenizer") != nullptr) {
        current->unknown_pretokenizer = true;
    }
}

// ggml calls abort() when this returns, so it does not. llama.cpp's compute
// threads have no caller to throw to.
void on_assertion(const char *text) {
    if (current != nullptr) {
        current->broken = true;
        // A failure of CUDA logs its cause, and then asserts without it.
        throw std::runtime_error(std::strstr(current->error, "CUDA error") != nullptr ? current->error : text);
    }
    std::fprintf(stderr, "llama.cpp cannot run this model (%s). Replies finished so far are kept.\n", text);
    std::_Exit(1);
}

template <typename T, typename F> T guarded(guard_report *report, T failure, F call) {
    T result = failure;
    current = report;
    try {
        result = call();
    } catch (const std::exception &e) {
        report->broken = true;
        set_error(report, e.what());
    } catch (...) {
        report->broken = true;
        set_error(report, "unknown exception");
    }
    current = nullptr;
    return result;
}

bool is_raised(void *flag) { return static_cast<guard_flag *>(flag)->raised; }

} // namespace

guard_flag *guard_flag_new(void) { return new guard_flag; }
void guard_flag_set(guard_flag *flag, bool raised) { flag->raised = raised; }
void guard_flag_free(guard_flag *flag) { delete flag; }

void guard_init(void) {
    llama_log_set(on_log, nullptr);
    ggml_set_abort_callback(on_assertion);
#ifdef CURE_SYSTEM_LLAMA
    if (ggml_backend_reg_count() == 0) { // its backends are plug-ins
        ggml_backend_load_all();
    }
#endif
    llama_backend_init();
}

void guard_set_verbose(bool on) { verbose = on; }

bool guard_tuned(void) {
#if defined(GGML_USE_CPU_REPACK) || defined(__AVX2__)
    return true;
#else
    return false;
#endif
}

llama_model *guard_load(const char *path, const char *pretokenizer, bool repack, const guard_placement *where,
                        guard_flag *stop, guard_report *report) {
    llama_model_params params = llama_model_default_params();
    llama_model_kv_override overrides[2] = {}; // ended by an empty key
    if (pretokenizer != nullptr) {
        overrides[0].tag = LLAMA_KV_OVERRIDE_TYPE_STR;
        std::snprintf(overrides[0].key, sizeof overrides[0].key, "tokenizer.ggml.pre");
        std::snprintf(overrides[0].val_str, sizeof overrides[0].val_str, "%s", pretokenizer);
        params.kv_overrides = overrides;
    }
    params.use_extra_bufts = repack;
    params.n_gpu_layers = where->layers;
    params.devices = const_cast<ggml_backend_device **>(where->gpus);
    params.tensor_split = where->shares;
    params.progress_callback = [](float, void *flag) { return !is_raised(flag); };
    params.progress_callback_user_data = stop;
    return guarded<llama_model *>(report, nullptr, [&] { return llama_model_load_from_file(path, params); });
}

llama_context *guard_new_context(llama_model *model, llama_context_params params, guard_flag *stop, guard_report *report) {
    params.abort_callback = is_raised;
    params.abort_callback_data = stop;
    return guarded<llama_context *>(report, nullptr, [&] { return llama_init_from_model(model, params); });
}

int32_t guard_decode(llama_context *context, llama_batch batch, guard_report *report) {
    return guarded<int32_t>(report, INT32_MIN, [&] {
        const int32_t code = llama_decode(context, batch);
        llama_synchronize(context); // a GPU's faults show only now
        return code;
    });
}

int32_t guard_tokenize(const llama_vocab *vocab, const char *text, int32_t size, int32_t *tokens, int32_t room,
                       guard_report *report) {
    return guarded<int32_t>(report, 0, [&] { return llama_tokenize(vocab, text, size, tokens, room, false, false); });
}

int32_t guard_piece(const llama_vocab *vocab, int32_t token, char *piece, int32_t room, guard_report *report) {
    return guarded<int32_t>(report, 0, [&] { return llama_token_to_piece(vocab, token, piece, room, 0, true); });
}

bool guard_quantize(const char *from, const char *to, llama_model_quantize_params params,
                    const llama_model_kv_override *overrides, size_t count, guard_report *report) {
    return guarded(report, false, [&] {
        // The list ends with an empty key.
        std::vector<llama_model_kv_override> list(overrides, overrides + count);
        list.push_back({});
#ifdef CURE_SYSTEM_LLAMA
        params.kv_overrides = list.data();
#else
        params.kv_overrides = &list; // the bundled copy takes the C++ vector itself
#endif
        return llama_model_quantize(from, to, &params) == 0;
    });
}
