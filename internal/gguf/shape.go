package gguf

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/ollama/ollama/fs/ggml"
)

// A Shape is what decides the memory that a model needs.
type Shape struct {
	// Layers holds the bytes of each layer's weights.
	Layers []int64
	// Output is the bytes of the weights that turn the last layer into logits.
	Output int64
	// CacheBytes is the size of one token in a 16-bit KV cache.
	CacheBytes int64
	// StateBytes is the size of one sequence's recurrent state, if it has one.
	StateBytes int64
	// Reach is the number of tokens in a sliding window, if it has one.
	Reach int
	// Vocabulary, Width and FeedForward are the lengths of a token's vectors.
	Vocabulary, Width, FeedForward int64
	Heads                          int64
}

func readShape(kv ggml.KV, tensors []*ggml.Tensor) Shape {
	const most = 1 << 32 // so that a damaged header overflows nothing
	s := Shape{
		Layers: make([]int64, min(max(kv.BlockCount(), 1), maxLayers)), Reach: int(kv.Uint("attention.sliding_window")),
		Width: int64(kv.EmbeddingLength()), Heads: int64(min(kv.HeadCountMax(), 1<<10)),
	}
	for _, length := range kv.UintOrArrayValueAsArray("feed_forward_length", 0) {
		s.FeedForward = max(s.FeedForward, int64(length))
	}
	var input int64
	for _, t := range tensors {
		number, _, _ := strings.Cut(strings.TrimPrefix(t.Name, "blk."), ".")
		switch layer, err := strconv.Atoi(number); {
		case err == nil && layer >= 0 && layer < len(s.Layers):
			s.Layers[layer] += int64(t.Size())
		case t.Name == "output.weight":
			s.Output = int64(t.Size())
		case t.Name == "token_embd.weight":
			input, s.Vocabulary = int64(t.Size()), int64(min(t.Shape[len(t.Shape)-1], most))
		}
	}
	s.Output = cmp.Or(s.Output, input) // a model without one uses a copy of its input's

	// The recurrent layers of a hybrid model have no heads.
	heads := 0.0
	perLayer := kv.UintOrArrayValueAsArray("attention.head_count_kv", uint32(s.Heads))
	for i := range s.Layers {
		heads += float64(perLayer[i%len(perLayer)])
	}
	s.CacheBytes = int64(min(2*heads*(float64(kv.EmbeddingHeadCountK())+float64(kv.EmbeddingHeadCountV())), most))
	state := float64(kv.SSMInnerSize())*float64(kv.SSMStateSize()+kv.SSMConvKernel()) +
		float64(s.Width)*(float64(kv.Uint("wkv.head_size"))+float64(kv.Uint("shortconv.l_cache")))
	s.StateBytes = int64(min(4*state*float64(len(s.Layers)), most))
	return s
}
