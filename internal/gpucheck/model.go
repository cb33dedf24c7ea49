package gpucheck

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/ollama/ollama/fs/ggml"
	"github.com/x448/float16"
)

// A Shape is the size of a generated Llama model.
type Shape struct {
	Name                                                    string
	Layers, Width, FeedForward, Heads, KeyHeads, Vocabulary uint32
}

// Large is the shape of Qwen2.5-7B. Small has heads of the same width, and as
// many to a key. So has even, for Llama 3.1 and Qwen3, which take other kernels.
var (
	even  = Shape{"another small model", 4, 1024, 1024, 8, 2, 1024}
	Large = Shape{"Qwen2.5-7B", 28, 3584, 18944, 28, 4, 152064}
	Small = Shape{"a small model", 4, 896, 1024, 7, 1, 1024}
)

// write makes a model of random Q8_0 weights, which keep a token's vectors near unit size.
func (s Shape) write(ctx context.Context, path string) error {
	tokens := make([]string, s.Vocabulary)
	for i := range tokens {
		tokens[i] = fmt.Sprint(i)
	}
	kv := ggml.KV{
		"general.architecture": "llama", "general.file_type": uint32(ggml.FileTypeQ8_0),
		"llama.block_count": s.Layers, "llama.context_length": uint32(32768), "llama.embedding_length": s.Width,
		"llama.feed_forward_length": s.FeedForward, "llama.attention.head_count": s.Heads, "llama.attention.head_count_kv": s.KeyHeads,
		"llama.attention.layer_norm_rms_epsilon": float32(1e-5),
		"tokenizer.ggml.model":                   "gpt2", "tokenizer.ggml.pre": "qwen2", "tokenizer.ggml.tokens": tokens, "tokenizer.ggml.merges": []string{"1 2"},
	}
	var tensors []*ggml.Tensor
	add := func(name string, kind ggml.TensorType, shape ...uint64) {
		t := &ggml.Tensor{Name: name + ".weight", Kind: uint32(kind), Shape: shape}
		t.WriterTo = noise{ctx, t, uint64(len(tensors))}
		tensors = append(tensors, t)
	}
	width, keys, inner := uint64(s.Width), uint64(s.Width/s.Heads*s.KeyHeads), uint64(s.FeedForward)
	add("token_embd", ggml.TensorTypeQ8_0, width, uint64(s.Vocabulary))
	add("output", ggml.TensorTypeQ8_0, width, uint64(s.Vocabulary))
	add("output_norm", ggml.TensorTypeF32, width)
	for i := range s.Layers {
		layer := fmt.Sprintf("blk.%d.", i)
		add(layer+"attn_norm", ggml.TensorTypeF32, width)
		add(layer+"attn_q", ggml.TensorTypeQ8_0, width, width)
		add(layer+"attn_k", ggml.TensorTypeQ8_0, width, keys)
		add(layer+"attn_v", ggml.TensorTypeQ8_0, width, keys)
		add(layer+"attn_output", ggml.TensorTypeQ8_0, width, width)
		add(layer+"ffn_norm", ggml.TensorTypeF32, width)
		add(layer+"ffn_gate", ggml.TensorTypeQ8_0, width, inner)
		add(layer+"ffn_up", ggml.TensorTypeQ8_0, width, inner)
		add(layer+"ffn_down", ggml.TensorTypeQ8_0, inner, width)
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := cmp.Or(ggml.WriteGGUF(f, kv, tensors), f.Close()); err != nil {
		return fmt.Errorf("writing a model in the shape of %s: %w; set TMPDIR to a folder with 9 GB free", s.Name, err)
	}
	return nil
}

// noise writes a matrix of random weights, or a vector of ones.
type noise struct {
	ctx    context.Context
	tensor *ggml.Tensor
	seed   uint64
}

func (n noise) WriteTo(w io.Writer) (written int64, _ error) {
	const block, spread = 34, 74 // a 16-bit scale and 32 bytes; the deviation of a random byte
	size, rng := int64(n.tensor.Size()), rand.New(rand.NewPCG(n.seed, 1))
	scale := float16.Fromfloat32(float32(1 / (spread * math.Sqrt(float64(n.tensor.Shape[0])))))
	var pattern []byte // which a large matrix repeats
	for int64(len(pattern)) < min(size, block<<15) {
		if len(n.tensor.Shape) == 1 {
			pattern = binary.LittleEndian.AppendUint32(pattern, math.Float32bits(1))
			continue
		}
		pattern = binary.LittleEndian.AppendUint16(pattern, scale.Bits())
		for range 32 {
			pattern = append(pattern, byte(rng.IntN(255)-127))
		}
	}
	for written < size && n.ctx.Err() == nil {
		count, err := w.Write(pattern[:min(int64(len(pattern)), size-written)])
		if written += int64(count); err != nil {
			return written, err
		}
	}
	return written, n.ctx.Err()
}
