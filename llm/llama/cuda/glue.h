// What cure asks of CUDA itself. ggml's backend aborts on a GPU that it cannot
// use, so each is tried here first. A text that is returned is CUDA's error, or NULL.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    // Its compute capability, such as 80.
    int architecture;
    // This build has no kernels for it.
    bool lacks_code;
    // Of its memory, in bytes a second, by its clock and its bus.
    double bandwidth;
} glue_gpu;

// Versions, such as 13000. The driver's is 0 if there is none.
int glue_toolkit(void);
int glue_driver(void);
// The architectures that were compiled, such as "800,900".
const char *glue_architectures(void);

const char *glue_count(int *gpus);
const char *glue_try(int index, glue_gpu *);
void glue_register(void);

// The bundled backend sizes its scratch memory by a dry run, during which it
// drops the copies of every thread, on every GPU, without an error. llama.cpp
// asks for one whenever a stream is forked. They are skipped unless allowed
// here, which is safe only while no other thread uses a GPU.
void glue_allow_dry_runs(bool);

#ifdef __cplusplus
}
#endif
