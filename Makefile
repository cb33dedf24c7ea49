# llama.cpp is compiled for the CPU of the machine that builds it. Every target
# gets the same flags, because each new set of flags compiles it again.
TUNE ?= -O3 -march=native -DGGML_USE_CPU_REPACK -w
export CGO_ENABLED := 1
export CGO_CFLAGS = $(TUNE)
export CGO_CXXFLAGS = $(TUNE)
# A user's config file would change the demo, the tests and the race.
export CURE_CONFIG := /dev/null

# LLAMA is bundled, cuda or system. After `make cuda`, every target keeps to
# CUDA until the next `make build`.
ifneq ($(filter cuda cuda-glue,$(MAKECMDGOALS)),)
LLAMA := cuda
else ifeq ($(filter build,$(or $(MAKECMDGOALS),build)),)
-include build/choice.mk
endif
LAST_NVCC := $(wildcard $(shell sed -n 's/^NVCC ?= //p' build/choice.mk 2>/dev/null))
NVCC ?= $(or $(LAST_NVCC),$(shell command -v nvcc),/usr/local/cuda/bin/nvcc)
NVCC_PATH := $(abspath $(shell command -v $(NVCC)))
ifeq ($(MAKECMDGOALS),gpu-check)
LLAMA ?= $(if $(NVCC_PATH),cuda,bundled)
endif
LLAMA ?= bundled

# What makes a binary that can be copied to another machine.
PORTABLE := -static-libstdc++ -static-libgcc
ifeq ($(LLAMA),cuda)
include scripts/cuda.mk
else ifeq ($(LLAMA),system)
LIBDIR := $(shell pkg-config --variable=libdir llama)
ifeq ($(LIBDIR),)
$(error pkg-config finds no llama.cpp: install one, and add the folder of its llama.pc to PKG_CONFIG_PATH)
endif
TAGS := system_llama
TEST_TAGS := $(TAGS)
LINK := -Wl,-rpath,$(LIBDIR)
else ifneq ($(LLAMA),bundled)
$(error LLAMA must be bundled, cuda or system)
endif
COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null)
GO_BUILD = go build -tags '$(TAGS)' -ldflags '-X cure/internal/cli.revision=$(COMMIT) -extldflags "$(LINK)"'

.DEFAULT_GOAL := build
.PHONY: build binary cuda install dist demo test lint typecheck gpu-check bench bench-grade

binary: $(ARCHIVES)
	@echo "Building with LLAMA=$(LLAMA). The first build takes a few minutes."
	$(GO_BUILD) -o cure .

build: binary
ifeq ($(LLAMA),cuda)
	@printf 'LLAMA ?= cuda\nNVCC ?= %s\nCUDA_LIB ?= %s\nCUDA_ARCH ?= %s\n' '$(NVCC_PATH)' '$(CUDA_LIB)' '$(CUDA_ARCH)' > build/choice.mk
else
	@rm -f build/choice.mk
endif

cuda: build

PREFIX ?= $(HOME)/.local
install: binary
	mkdir -p '$(DESTDIR)$(PREFIX)'/bin '$(DESTDIR)$(PREFIX)'/share/bash-completion/completions '$(DESTDIR)$(PREFIX)'/share/fish/vendor_completions.d
	install -m 755 cure '$(DESTDIR)$(PREFIX)'/bin/cure
	./cure completion bash > '$(DESTDIR)$(PREFIX)'/share/bash-completion/completions/cure
	./cure completion fish > '$(DESTDIR)$(PREFIX)'/share/fish/vendor_completions.d/cure.fish

DIST := cure-$(or $(COMMIT),unknown)-linux-x86-64-v3$(if $(ARCHIVES),-cuda)
dist: override TUNE = -O3 -march=x86-64-v3 -DGGML_USE_CPU_REPACK -w
dist: LINK += $(PORTABLE)
dist: $(ARCHIVES)
	@test '$(LLAMA)' != system || { echo 'make dist cannot pack an installed llama.cpp: leave out LLAMA=system' >&2; exit 1; }
	@test "$$(uname -sm)" = 'Linux x86_64' || { echo 'make dist needs Linux on x86-64: use make install' >&2; exit 1; }
	rm -rf build/$(DIST)
	$(GO_BUILD) -o build/$(DIST)/cure .
	scripts/pack.sh build/$(DIST) dist $(CUDA_LICENSE)

DEMO_MODEL := smollm2-1.7b:q4_0
demo: binary
	./cure pull $(DEMO_MODEL) minilm
	./cure run sample --model $(DEMO_MODEL) --embed-model minilm -n 4 --max-tokens 200
	@echo
	@echo 'To answer your own questions with the default 7B model (a download of about 9 GB),'
	@echo 'put them in a spreadsheet under the heading "question", or one on each line of a .txt, and run:'
	@echo
	@echo '    ./cure pull qwen2.5-7b qwen3-embedding-0.6b'
	@echo '    ./cure run questions.xlsx --output answers.xlsx'

# One package at a time, since a model uses every core. Tests never use CUDA.
PACKAGES ?= ./...
test: binary
	@for program in ollama llama-server qemu-x86_64; do command -v $$program >/dev/null || echo "$$program is not installed: skipping the tests that need it."; done
	./cure pull smollm2-135m minilm
	CURE_TEST_MODELS=required go test $(if $(TEST_TAGS),-tags $(TEST_TAGS) -ldflags '-extldflags "$(LINK)"') -p 1 -timeout 60m $(PACKAGES)

lint:
	golangci-lint run $(if $(TAGS),--build-tags $(TAGS)) ./...

typecheck:
	go build ./...

# A machine without Go checks the binary that was copied to it.
gpu-check: $(if $(shell command -v go),binary)
	./cure gpu-check $(if $(shell command -v nvidia-smi),--device cuda) $(CHECK_FLAGS)

# The race of docs/performance.md. It needs the servers that PEERS names.
MODEL ?= smollm2-135m:q4_0
EMBED_MODEL ?= minilm
DATA ?= $(or $(wildcard $(CURE_TEST_DATA)/benchmarks/gsm8k_test.jsonl),gsm8k)
QUESTIONS ?= 6
SAMPLES ?= 8
MAX_TOKENS ?= 128
ifeq ($(LLAMA),system)
PEERS ?= llama-server
endif
PEERS ?= ollama,plain,tuned
bench: binary
	./cure pull $(MODEL) $(EMBED_MODEL) $(if $(wildcard $(DATA)),,$(DATA))
	$(GO_BUILD) -o build/race ./bench/race
	build/race --model $(MODEL) --embed-model $(EMBED_MODEL) --data $(DATA) \
		--questions $(QUESTIONS) --samples $(SAMPLES) --max-tokens $(MAX_TOKENS) --peers $(PEERS) $(RACE_FLAGS)

# Needs CURE_TEST_DATA, and a PYTHON that has math-verify.
PYTHON ?= python3
bench-grade: binary
	$(PYTHON) bench/graders.py
