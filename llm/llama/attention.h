// Grouped attention: a CPU kernel that takes the place of llama.cpp's flash
// attention. That one walks the whole mask and converts every key and value
// again for each head; this one does both once for all heads that share them.
#pragma once

#include "llama_api.h"

#ifdef __cplusplus
extern "C" {
#endif

// The kernel's state for one context.
typedef struct attention attention;

// Whether this build has the kernel, which needs AVX2, FMA and F16C, and the
// bundled llama.cpp: another may give its flash attention other meanings.
bool attention_built(void);

// Has a context that is made with these parameters use the kernel for every
// layer that it can compute. The result must outlive that context.
attention *attention_install(struct llama_context_params *);
void attention_free(attention *);

// Whether any layer has been computed by the kernel.
bool attention_used(const attention *);

#ifdef __cplusplus
}
#endif
