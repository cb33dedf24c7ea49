#include "glue.h"

#include <cuda_runtime.h>

#include <atomic>

#include "ggml-backend-impl.h"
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

std::atomic<bool> dry_runs_allowed{false};
// ggml's own functions, which are the same for every GPU.
decltype(ggml_backend_i::graph_reserve) ggml_dry_run;
decltype(ggml_backend_device_i::init_backend) ggml_new_backend;

ggml_status dry_run(ggml_backend_t backend, ggml_cgraph *graph, bool allocate) {
    if (!dry_runs_allowed) {
        return GGML_STATUS_SUCCESS;
    }
    // If cuBLAS finds no memory to start in, the backend can never be freed.
    constexpr size_t least = 256 << 20;
    size_t free = 0, total = 0;
    ggml_backend_dev_memory(backend->device, &free, &total);
    const ggml_status status = free < least ? GGML_STATUS_ALLOC_FAILED : ggml_dry_run(backend, graph, allocate);
    cudaGetLastError(); // which a failed allocation leaves behind
    return status;
}

ggml_backend_t new_backend(ggml_backend_dev_t device, const char *parameters) {
    ggml_backend_t backend = ggml_new_backend(device, parameters);
    if (backend != nullptr) {
        ggml_dry_run = backend->iface.graph_reserve;
        backend->iface.graph_reserve = dry_run;
    }
    return backend;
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

void glue_register(void) {
    ggml_backend_reg_t cuda = ggml_backend_cuda_reg();
    for (size_t i = 0; i < ggml_backend_reg_dev_count(cuda); i++) {
        ggml_backend_dev_t device = ggml_backend_reg_dev_get(cuda, i);
        ggml_new_backend = device->iface.init_backend;
        device->iface.init_backend = new_backend;
    }
    ggml_backend_register(cuda);
}

void glue_allow_dry_runs(bool allowed) { dry_runs_allowed = allowed; }
