package models

import "slices"

// The catalog's names for the default models.
const (
	DefaultChat      = "qwen2.5-7b"
	DefaultEmbedding = "qwen3-embedding-0.6b"
)

// An Entry is a model that has a short name.
type Entry struct {
	Name string `json:"name"`
	// Repository is where Hugging Face has it, as GGUF or as safetensors.
	Repository string `json:"repository"`
	// Quantization is the one meant by the name without a suffix.
	Quantization string `json:"quantization"`
	// Embedding is true for an embedding model, false for a chat model.
	Embedding bool `json:"embedding"`

	ollama string // Ollama's tag for it, up to the quantization
}

var catalog = []Entry{
	{DefaultChat, "Qwen/Qwen2.5-7B-Instruct-GGUF", "q8_0", false, "qwen2.5:7b-instruct"},
	{"llama3.1-8b", "bartowski/Meta-Llama-3.1-8B-Instruct-GGUF", "q8_0", false, "llama3.1:8b-instruct"},
	{"qwen3-8b", "Qwen/Qwen3-8B-GGUF", "q8_0", false, "qwen3:8b"},
	{"deepseek-r1-8b", "unsloth/DeepSeek-R1-0528-Qwen3-8B-GGUF", "q8_0", false, "deepseek-r1:8b-0528-qwen3"},
	{"smollm2-1.7b", "HuggingFaceTB/SmolLM2-1.7B-Instruct", "q8_0", false, "smollm2:1.7b-instruct"},
	{"smollm2-360m", "HuggingFaceTB/SmolLM2-360M-Instruct", "q8_0", false, "smollm2:360m-instruct"},
	{"smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", "q8_0", false, "smollm2:135m-instruct"},
	{DefaultEmbedding, "Qwen/Qwen3-Embedding-0.6B-GGUF", "q8_0", true, "qwen3-embedding:0.6b"},
	{"qwen3-embedding-8b", "Qwen/Qwen3-Embedding-8B-GGUF", "q8_0", true, "qwen3-embedding:8b"},
	{"minilm", "sentence-transformers/all-MiniLM-L6-v2", "f16", true, "all-minilm:22m-l6-v2"},
}

// Catalog lists the models that have short names.
func Catalog() []Entry { return slices.Clone(catalog) }
