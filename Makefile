# llama.cpp is compiled for the CPU of the machine that builds it. Every target
# gets the same flags, because each new set of flags compiles it again.
TUNE ?= -O3 -march=native -DGGML_USE_CPU_REPACK -w
export CGO_ENABLED := 1
export CGO_CFLAGS := $(TUNE)
export CGO_CXXFLAGS := $(TUNE)

DEMO_MODEL := smollm2-1.7b:q4_0

.PHONY: build demo test lint typecheck bench bench-grade

build:
	@echo "Building. The first build compiles llama.cpp, which takes a few minutes."
	go build -o cure .

demo: build
	./cure pull $(DEMO_MODEL) minilm
	./cure run sample --model $(DEMO_MODEL) --embed-model minilm -n 4 --max-tokens 200
	@echo
	@echo 'To answer your own questions with the default 7B model (a download of about 9 GB),'
	@echo 'put them in a spreadsheet under the heading "question", or one on each line of a .txt, and run:'
	@echo
	@echo '    ./cure pull qwen2.5-7b qwen3-embedding-0.6b'
	@echo '    ./cure run questions.xlsx --output answers.xlsx'

# One package at a time, since a model uses every core.
test: build
	@for server in ollama llama-server; do command -v $$server >/dev/null || echo "$$server is not installed: skipping the tests that need it."; done
	./cure pull smollm2-135m minilm
	CURE_TEST_MODELS=required go test -p 1 -timeout 60m ./...

lint:
	golangci-lint run ./...

typecheck:
	go build ./...

# The race of docs/performance.md. It needs ollama, unless PEERS leaves that out.
MODEL ?= smollm2-135m:q4_0
EMBED_MODEL ?= minilm
DATA ?= $(or $(wildcard $(CURE_TEST_DATA)/benchmarks/gsm8k_test.jsonl),gsm8k)
QUESTIONS ?= 6
SAMPLES ?= 8
MAX_TOKENS ?= 128
PEERS ?= ollama,plain,tuned
bench: build
	./cure pull $(MODEL) $(EMBED_MODEL) $(if $(wildcard $(DATA)),,$(DATA))
	go run ./bench/race --model $(MODEL) --embed-model $(EMBED_MODEL) --data $(DATA) \
		--questions $(QUESTIONS) --samples $(SAMPLES) --max-tokens $(MAX_TOKENS) --peers $(PEERS) $(RACE_FLAGS)

# Needs CURE_TEST_DATA, and a PYTHON that has math-verify.
PYTHON ?= python3
bench-grade: build
	$(PYTHON) bench/graders.py
