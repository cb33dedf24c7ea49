# Compiles ggml's CUDA backend from the pinned module. The objects are kept
# under build/, apart for each module version, toolkit, list of architectures and set of flags.
ifeq ($(NVCC_PATH),)
$(error $(NVCC) was not found: install the CUDA toolkit (docs/gpu.md) and put nvcc on PATH or in NVCC, or run `make build` for the CPU)
endif

# Compute capabilities: those of this machine's GPUs, else of the A100 and the H100.
CUDA_ARCH ?= $(or $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$$'),80 90)
override CUDA_ARCH := $(shell echo '$(CUDA_ARCH)' | sed 's/sm_//g; s/\.//g' | tr ',; ' '\n' | grep . | sort -nu)

OLLAMA := $(shell go mod download github.com/ollama/ollama && go list -m -f '{{.Dir}}' github.com/ollama/ollama)
GGML := $(OLLAMA)/ml/backend/ggml/ggml
KERNELS := $(GGML)/src/ggml-cuda
ifeq ($(wildcard $(KERNELS)),)
$(error the sources of the CUDA backend were not found: check that `go mod download` works)
endif

TOOLKIT := $(abspath $(dir $(realpath $(NVCC_PATH)))..)
CUDA_LIB ?= $(patsubst %/,%,$(dir $(firstword $(wildcard \
	$(addsuffix /libcudart_static.a,$(TOOLKIT)/targets/*/lib $(TOOLKIT)/lib64 $(TOOLKIT)/lib /usr/lib/*-linux-gnu)))))
CUDA_LICENSE ?= $(or $(firstword $(wildcard $(TOOLKIT)/EULA.txt $(TOOLKIT)/LICENSE /usr/share/doc/nvidia-cuda-toolkit/copyright)),CUDA_LICENSE)
ifeq ($(CUDA_LIB),)
$(error libcudart_static.a was not found under $(TOOLKIT): set CUDA_LIB to its folder)
endif
ifeq ($(wildcard $(CUDA_LIB)/libcublas.so)$(filter cuda-glue,$(MAKECMDGOALS)),)
$(error cuBLAS is not in $(CUDA_LIB): install its development package, libcublas-dev)
endif

# The files and flags of the backend's CMakeLists.txt. Without virtual memory
# management it does not link the driver, and so starts on any machine. The
# newest architecture is also kept as PTX, for the driver to compile for later GPUs.
SOURCES := $(wildcard $(addprefix $(KERNELS)/,*.cu $(addprefix template-instances/, \
	fattn-tile*.cu fattn-mma*.cu mmq*.cu mmf*.cu fattn-vec*f16-f16.cu fattn-vec*q8_0-q8_0.cu fattn-vec*q4_0-q4_0.cu)))
CUDA_FLAGS := -ccbin $(CXX) -std=c++17 -O3 -w -use_fast_math -extended-lambda -Xcompiler -fPIC \
	-DNDEBUG -DGGML_CUDA_NO_VMM -DGGML_CUDA_USE_GRAPHS -DGGML_CUDA_PEER_MAX_BATCH_SIZE=128
COMPILE := $(NVCC_PATH) $(CUDA_FLAGS) -I$(GGML)/include -I$(GGML)/src \
	$(foreach arch,$(CUDA_ARCH),-gencode arch=compute_$(arch),code=sm_$(arch)) \
	-gencode arch=compute_$(lastword $(CUDA_ARCH)),code=compute_$(lastword $(CUDA_ARCH))
NVCC_VERSION := $(shell $(NVCC_PATH) --version | sed -n 's/.*, V//p')
OBJECTS := build/$(notdir $(OLLAMA))-cuda$(NVCC_VERSION)-sm$(shell echo $(CUDA_ARCH) | tr ' ' -)-$(firstword $(shell echo '$(CUDA_FLAGS)' | cksum))
JOBS ?= $(shell nproc)
MAKEFLAGS += -j$(JOBS)

TAGS := cuda
ARCHIVES := $(OBJECTS)/glue.o $(OBJECTS)/kernels.a
# cuBLAS is looked for beside the binary, and then where it was at the build.
# Go links again only when its flags change, so they hold a checksum of the glue.
LINK := $(PORTABLE) $(abspath $(ARCHIVES)) $(CUDA_LIB)/libcudart_static.a -L$(CUDA_LIB) -lcublas -ldl -lrt -lpthread \
	-Wl,-rpath,$$ORIGIN -Wl,-rpath,$(CUDA_LIB) -DGLUE=$(firstword $(shell cksum llm/llama/cuda/glue.cu))

$(OBJECTS)/%.o: | $(KERNELS)/%.cu
	@echo 'nvcc $*.cu'
	@mkdir -p $(@D) && $(COMPILE) -c $(KERNELS)/$*.cu -o $@.tmp && mv $@.tmp $@

$(OBJECTS)/kernels.a: $(SOURCES:$(KERNELS)/%.cu=$(OBJECTS)/%.o)
	@rm -f $@.tmp && $(AR) rcs $@.tmp $^ && mv $@.tmp $@

$(OBJECTS)/glue.o: llm/llama/cuda/glue.cu llm/llama/cuda/glue.h
	mkdir -p $(@D) && $(COMPILE) -c $< -o $@

# Only this project's own CUDA code, for CI.
.PHONY: cuda-glue
cuda-glue: $(OBJECTS)/glue.o
	go vet -tags cuda ./llm/llama
