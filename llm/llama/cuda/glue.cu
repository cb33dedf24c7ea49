#include "glue.h"

#include <cuda_runtime.h>

#include "ggml-backend.h"
#include "ggml-cuda.h"

#define QUOTED(...) #__VA_ARGS__
#define EXPANDED(...) QUOTED(__VA_ARGS__)

namespace {

// It is compiled for the same architectures as ggml's kernels.
__global__ void nothing() {}

const char *text(cudaError_t error) {
    if (error == cudaSuccess) {
        return nullptr;
    }
    cudaGetLastError(); // or ggml would take it for its own
    return cudaGetErrorString(error);
}

int attribute(cudaDeviceAttr name, int index) {
    int value = 0;
    text(cudaDeviceGetAttribute(&value, name, index));
    return value;
}

} // namespace

int glue_toolkit(void) { return CUDART_VERSION; }

int glue_driver(void) {
    int version = 0;
    text(cudaDriverGetVersion(&version));
    return version;
}

const char *glue_architectures(void) { return EXPANDED(__CUDA_ARCH_LIST__); }

const char *glue_count(int *gpus) { return text(cudaGetDeviceCount(gpus)); }

const char *glue_try(int index, glue_gpu *gpu) {
    gpu->architecture = 10 * attribute(cudaDevAttrComputeCapabilityMajor, index) + attribute(cudaDevAttrComputeCapabilityMinor, index);
    // Kilohertz and bits, with two transfers a cycle.
    gpu->bandwidth = 2e3 * attribute(cudaDevAttrMemoryClockRate, index) * attribute(cudaDevAttrGlobalMemoryBusWidth, index) / 8;
    cudaError_t error = cudaSetDevice(index);
    if (error == cudaSuccess) {
        cudaFuncAttributes unused;
        error = cudaFuncGetAttributes(&unused, nothing);
    }
    gpu->lacks_code = error == cudaErrorNoKernelImageForDevice || error == cudaErrorInvalidDeviceFunction;
    return text(error);
}

void glue_register(void) { ggml_backend_register(ggml_backend_cuda_reg()); }
