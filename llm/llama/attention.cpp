// Puts the kernel into llama.cpp's graph, and shares its work among threads.
#include "attention.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "attention_kernel.h"

struct attention {
    // A node whose operation calls the kernel, for others to be modelled on.
    ggml_tensor model;
    bool used = false;
    // Of the node under way: the next task, and the threads that found none left.
    std::atomic<int64_t> next{0};
    std::atomic<int> finished{0};
};

#if ATTENTION_BUILT

namespace {

// Flash attention's parameters, and the place where the scale is kept once a
// custom operation has taken theirs.
enum { scale_param = 0, alibi_param = 1, softcap_param = 2, kept_scale_param = 15 };

float param(const ggml_tensor *node, int i) {
    float value;
    std::memcpy(&value, &node->op_params[i], sizeof value);
    return value;
}

char *at(const ggml_tensor *t, int64_t i1, int64_t i2, int64_t i3) {
    return static_cast<char *>(t->data) + i1 * t->nb[1] + i2 * t->nb[2] + i3 * t->nb[3];
}

// The dimensions of q, k and v are: width, token or cell, head, stream.
bool supported(const ggml_tensor *node) {
    const ggml_tensor *q = node->src[0], *k = node->src[1], *v = node->src[2], *mask = node->src[3], *sinks = node->src[4];
    return mask != nullptr && sinks == nullptr && param(node, alibi_param) == 0 && param(node, softcap_param) == 0 &&
           ggml_backend_buffer_is_host(node->buffer) && q->type == GGML_TYPE_F32 && k->type == GGML_TYPE_F16 &&
           v->type == GGML_TYPE_F16 && mask->type == GGML_TYPE_F16 && k->ne[0] % kernel::tile == 0 && v->ne[0] % kernel::tile == 0 &&
           k->ne[2] == v->ne[2] && q->ne[2] % k->ne[2] == 0 && mask->ne[2] == 1 &&
           k->ne[3] == q->ne[3] && v->ne[3] == q->ne[3] && mask->ne[3] == q->ne[3];
}

// A task is some of the key heads of one token: all of them, unless there are
// too few tokens to keep the threads busy.
void compute(ggml_tensor *node, int, int threads, void *state) {
    auto *a = static_cast<attention *>(state);
    const ggml_tensor *q = node->src[0], *k = node->src[1], *v = node->src[2], *mask = node->src[3];
    const int64_t tokens = q->ne[1] * q->ne[3], heads = k->ne[2], group = q->ne[2] / heads;
    const int64_t parts = std::min(heads, (4 * threads + tokens - 1) / tokens);

    for (int64_t task; (task = a->next++) < tokens * parts;) {
        const int64_t token = task / parts % q->ne[1], stream = task / parts / q->ne[1];
        const int64_t from = task % parts * heads / parts, to = (task % parts + 1) * heads / parts;
        kernel::attend({
            {at(k, 0, from, stream), k->nb[1], k->nb[2], int(k->ne[0])},
            {at(v, 0, from, stream), v->nb[1], v->nb[2], int(v->ne[0])},
            int(to - from),
            int(group),
            at(q, token, from * group, stream),
            q->nb[2],
            param(node, kept_scale_param),
            reinterpret_cast<const uint16_t *>(at(mask, token, 0, stream)),
            int(k->ne[1]),
            reinterpret_cast<float *>(at(node, from * group, token, stream)),
        });
    }
    // ggml's barrier between nodes keeps the next one from starting before this.
    if (++a->finished == threads) {
        a->next = 0;
        a->finished = 0;
    }
}

// llama.cpp shows each node to this before it computes a graph, and asks
// whether to pause after it.
bool take_over(ggml_tensor *node, bool, void *state) {
    auto *a = static_cast<attention *>(state);
    if (node->op == GGML_OP_FLASH_ATTN_EXT && supported(node)) {
        const int32_t scale = node->op_params[scale_param];
        node->op = a->model.op;
        std::memcpy(node->op_params, a->model.op_params, sizeof node->op_params);
        node->op_params[kept_scale_param] = scale;
        a->used = true;
    }
    return false;
}

} // namespace

attention *attention_install(llama_context_params *params) {
    constexpr int all_threads = -1;
    auto *a = new attention;
    ggml_context *scratch = ggml_init({4096, nullptr, true});
    a->model = *ggml_custom_4d(scratch, GGML_TYPE_F32, 1, 1, 1, 1, nullptr, 0, compute, all_threads, a);
    ggml_free(scratch);
    params->cb_eval = take_over;
    params->cb_eval_user_data = a;
    return a;
}

#else

attention *attention_install(llama_context_params *) { return nullptr; }

#endif

bool attention_built(void) { return ATTENTION_BUILT; }
void attention_free(attention *a) { delete a; }
bool attention_used(const attention *a) { return a != nullptr && a->used; }
