// Guarded forms of the llama.cpp calls that can throw or abort. A C++
// exception that reached Go would end the process, as an assertion does.
#pragma once

#include "llama_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// What went wrong in a guarded call.
typedef struct {
    // The call was left half-way: its model or context must not be used again.
    bool broken;
    // The exception or assertion, else the first error that llama.cpp logged.
    char error[512];
    // llama.cpp logged that it does not know how to split this model's text.
    bool unknown_pretokenizer;
    // An allocation failed.
    bool out_of_memory;
} guard_report;

// A flag that stops a load or a decode from another thread.
typedef struct guard_flag guard_flag;
guard_flag *guard_flag_new(void);
void guard_flag_set(guard_flag *, bool raised);
void guard_flag_free(guard_flag *);

void guard_init(void);
void guard_set_verbose(bool);
// Whether this package, and so llama.cpp, was compiled for the CPU's vector units.
bool guard_tuned(void);

// Where a model's last layers go. The others stay on the CPU.
enum { GUARD_MOST_GPUS = 16 };
typedef struct {
    int32_t layers;
    // Ended by NULL, and each with its share of those layers.
    struct ggml_backend_device *gpus[GUARD_MOST_GPUS + 1];
    float shares[GUARD_MOST_GPUS];
} guard_placement;

// A pretokenizer that is not NULL replaces the one that the file names.
struct llama_model *guard_load(const char *path, const char *pretokenizer, bool repack, const guard_placement *,
                               guard_flag *stop, guard_report *);
struct llama_context *guard_new_context(struct llama_model *, struct llama_context_params, guard_flag *stop, guard_report *);
int32_t guard_decode(struct llama_context *, struct llama_batch, guard_report *);
int32_t guard_tokenize(const struct llama_vocab *, const char *text, int32_t size, int32_t *tokens, int32_t room, guard_report *);
int32_t guard_piece(const struct llama_vocab *, int32_t token, char *piece, int32_t room, guard_report *);
bool guard_quantize(const char *from, const char *to, struct llama_model_quantize_params,
                    const struct llama_model_kv_override *, size_t overrides, guard_report *);

#ifdef __cplusplus
}
#endif
