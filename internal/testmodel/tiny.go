package testmodel

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/fs/ggml"
)

// ChatML is the tiny model's chat template.
const ChatML = `{% for m in messages %}<|im_start|>{{ m.role }}
{{ m.content }}<|im_end|>
{% endfor %}<|im_start|>assistant
`

// Width is the length of the tiny model's embeddings.
const Width = 32

// Tiny writes a Llama model of one layer with random weights, and returns its
// path. The given metadata replaces the model's own; a nil value removes a key.
// It may also make the architecture "qwen3".
func Tiny(t testing.TB, metadata map[string]any) string {
	t.Helper()
	kv, tensors := tiny(metadata)
	return write(t, kv, tensors)
}

// TinyHeads writes Tiny with so many heads of queries and of keys, of one width.
func TinyHeads(t testing.TB, queries, keys, width uint32) string {
	t.Helper()
	kv, tensors := tiny(map[string]any{
		"llama.attention.head_count": queries, "llama.attention.head_count_kv": keys,
		"llama.attention.key_length": width, "llama.attention.value_length": width,
	})
	q, k := uint64(queries*width), uint64(keys*width)
	shapes := map[string][]uint64{"q": {Width, q}, "k": {Width, k}, "v": {Width, k}, "output": {q, Width}}
	rng := rand.New(rand.NewPCG(3, 4))
	for _, tensor := range tensors {
		if shape, ok := shapes[strings.TrimSuffix(strings.TrimPrefix(tensor.Name, "blk.0.attn_"), ".weight")]; ok {
			tensor.Shape = shape
			tensor.WriterTo = bytes.NewBuffer(Weights(rng, int(tensor.Elements())))
		}
	}
	return write(t, kv, tensors)
}

func tiny(metadata map[string]any) (ggml.KV, []*ggml.Tensor) {
	tokens := append(ByteTokens(), "ab", "<|endoftext|>", "<|im_start|>", "<|im_end|>")
	types := make([]int32, len(tokens))
	for i := range types {
		types[i] = 1
	}
	copy(types[len(types)-3:], []int32{3, 3, 3}) // control tokens
	kv := ggml.KV{
		"general.architecture":                   "llama",
		"general.file_type":                      uint32(1),
		"llama.block_count":                      uint32(1),
		"llama.context_length":                   uint32(4096),
		"llama.embedding_length":                 uint32(Width),
		"llama.feed_forward_length":              uint32(Width),
		"llama.attention.head_count":             uint32(2),
		"llama.attention.head_count_kv":          uint32(2),
		"llama.attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.chat_template":                ChatML,
		"tokenizer.ggml.model":                   "gpt2",
		"tokenizer.ggml.pre":                     "qwen2",
		"tokenizer.ggml.tokens":                  tokens,
		"tokenizer.ggml.token_type":              types,
		"tokenizer.ggml.merges":                  []string{"a b"},
		"tokenizer.ggml.bos_token_id":            uint32(len(tokens) - 2),
		"tokenizer.ggml.eos_token_id":            uint32(len(tokens) - 1),
	}
	qwen3 := metadata["general.architecture"] == "qwen3"
	for _, key := range slices.Collect(maps.Keys(kv)) {
		if rest, ok := strings.CutPrefix(key, "llama."); ok && qwen3 {
			kv["qwen3."+rest], kv[key] = kv[key], nil
		}
	}
	maps.Copy(kv, metadata)
	maps.DeleteFunc(kv, func(_ string, v any) bool { return v == nil })

	rng := rand.New(rand.NewPCG(1, 2))
	tensor := func(name string, shape ...uint64) *ggml.Tensor {
		made := &ggml.Tensor{Name: name + ".weight", Shape: shape}
		made.WriterTo = bytes.NewBuffer(Weights(rng, int(made.Elements())))
		return made
	}
	tensors := []*ggml.Tensor{
		tensor("token_embd", Width, uint64(len(tokens))), tensor("output_norm", Width),
		tensor("blk.0.attn_norm", Width), tensor("blk.0.ffn_norm", Width),
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		tensors = append(tensors, tensor("blk.0."+name, Width, Width))
	}
	if qwen3 {
		tensors = append(tensors, tensor("blk.0.attn_q_norm", Width/2), tensor("blk.0.attn_k_norm", Width/2))
	}
	return kv, tensors
}

func write(t testing.TB, kv ggml.KV, tensors []*ggml.Tensor) string {
	t.Helper()
	f, err := os.Create(filepath.Join(t.TempDir(), "tiny.gguf"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := ggml.WriteGGUF(f, kv, tensors); err != nil {
		t.Fatal(err)
	}
	return f.Name()
}

// TinyEmbedding writes Tiny as an embedding model that pools its last token.
func TinyEmbedding(t testing.TB) string {
	return Tiny(t, map[string]any{"llama.pooling_type": uint32(3)})
}

// Weights returns n random float32 values, little-endian.
func Weights(rng *rand.Rand, n int) []byte {
	var data []byte
	for range n {
		data, _ = binary.Append(data, binary.LittleEndian, float32(rng.NormFloat64()/2))
	}
	return data
}

// ByteTokens returns the spelling of each byte in a byte-level vocabulary.
func ByteTokens() []string {
	var tokens []string
	standIn := rune(256)
	for b := range rune(256) {
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad { // not printable
			b, standIn = standIn, standIn+1
		}
		tokens = append(tokens, string(b))
	}
	return tokens
}
