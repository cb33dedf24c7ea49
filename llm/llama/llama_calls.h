// The functions of llama.cpp's C API that this package calls. header_test.go
// declares them again after the real headers, where any difference is an error.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void llama_backend_init(void);
const char *llama_print_system_info(void);
void llama_log_set(void (*callback)(enum ggml_log_level, const char *, void *), void *data);
void (*ggml_set_abort_callback(void (*callback)(const char *)))(const char *);

struct ggml_context *ggml_init(struct ggml_init_params);
void ggml_free(struct ggml_context *);
struct ggml_tensor *ggml_custom_4d(struct ggml_context *, enum ggml_type, int64_t, int64_t, int64_t, int64_t,
                                   struct ggml_tensor **sources, int count,
                                   void (*compute)(struct ggml_tensor *, int thread, int threads, void *), int tasks, void *data);
bool ggml_backend_buffer_is_host(struct ggml_backend_buffer *);

size_t ggml_backend_reg_count(void);
struct ggml_backend_reg *ggml_backend_reg_get(size_t index);
const char *ggml_backend_reg_name(struct ggml_backend_reg *);
size_t ggml_backend_dev_count(void);
struct ggml_backend_device *ggml_backend_dev_by_name(const char *name);
struct ggml_backend_device *ggml_backend_dev_get(size_t index);
const char *ggml_backend_dev_name(struct ggml_backend_device *);
const char *ggml_backend_dev_description(struct ggml_backend_device *);
void ggml_backend_dev_memory(struct ggml_backend_device *, size_t *free, size_t *total);
enum ggml_backend_dev_type ggml_backend_dev_type(struct ggml_backend_device *);

struct llama_model_params llama_model_default_params(void);
struct llama_model *llama_model_load_from_file(const char *path, struct llama_model_params);
void llama_model_free(struct llama_model *);
int32_t llama_model_n_embd(const struct llama_model *);
int32_t llama_model_n_swa(const struct llama_model *);
bool llama_model_has_encoder(const struct llama_model *);
bool llama_model_is_recurrent(const struct llama_model *);
bool llama_model_is_hybrid(const struct llama_model *);
bool llama_model_is_diffusion(const struct llama_model *);

struct llama_model_quantize_params llama_model_quantize_default_params(void);
uint32_t llama_model_quantize(const char *from, const char *to, const struct llama_model_quantize_params *);

const struct llama_vocab *llama_model_get_vocab(const struct llama_model *);
enum llama_vocab_type llama_vocab_type(const struct llama_vocab *);
int32_t llama_vocab_n_tokens(const struct llama_vocab *);
const char *llama_vocab_get_text(const struct llama_vocab *, int32_t token);
enum llama_token_attr llama_vocab_get_attr(const struct llama_vocab *, int32_t token);
bool llama_vocab_is_eog(const struct llama_vocab *, int32_t token);
int32_t llama_vocab_bos(const struct llama_vocab *);
int32_t llama_vocab_eos(const struct llama_vocab *);
int32_t llama_vocab_sep(const struct llama_vocab *);
bool llama_vocab_get_add_bos(const struct llama_vocab *);
bool llama_vocab_get_add_eos(const struct llama_vocab *);
int32_t llama_tokenize(const struct llama_vocab *, const char *text, int32_t size, int32_t *tokens, int32_t room,
                       bool add_special, bool parse_special);
int32_t llama_token_to_piece(const struct llama_vocab *, int32_t token, char *piece, int32_t room, int32_t lstrip,
                             bool special);

struct llama_context_params llama_context_default_params(void);
struct llama_context *llama_init_from_model(struct llama_model *, struct llama_context_params);
void llama_free(struct llama_context *);
struct llama_batch llama_batch_init(int32_t tokens, int32_t embd, int32_t seqs);
void llama_batch_free(struct llama_batch);
int32_t llama_decode(struct llama_context *, struct llama_batch);
void llama_synchronize(struct llama_context *);
float *llama_get_logits_ith(struct llama_context *, int32_t i);
float *llama_get_embeddings_ith(struct llama_context *, int32_t i);
float *llama_get_embeddings_seq(struct llama_context *, int32_t seq);

struct llama_memory_i *llama_get_memory(const struct llama_context *);
void llama_memory_clear(struct llama_memory_i *, bool data);
bool llama_memory_seq_rm(struct llama_memory_i *, int32_t seq, int32_t from, int32_t to);
void llama_memory_seq_cp(struct llama_memory_i *, int32_t src, int32_t dst, int32_t from, int32_t to);

#ifdef __cplusplus
}
#endif
