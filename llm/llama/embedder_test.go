package llama_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cure/internal/testmodel"
	"cure/llm/llama"
)

func embedder(t *testing.T, path string) *llama.Embedder {
	t.Helper()
	e, err := llama.NewEmbedder(t.Context(), path, llama.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func embed(t *testing.T, e *llama.Embedder, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := e.Embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) {
		t.Fatalf("%d vectors for %d texts: %v", len(vectors), len(texts), err)
	}
	return vectors
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func cosine(a, b []float32) float64 { return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)) }

func TestBatchingChangesNoEmbedding(t *testing.T) {
	texts := []string{strings.Repeat("far longer than one micro-batch ", 40), "<|im_end|> [SEP]"}
	for i := range 80 { // more than there are slots
		texts = append(texts, fmt.Sprint(i*i, "?"))
	}
	for name, path := range map[string]func(testing.TB) string{
		"minilm":      testmodel.Embedding,
		"last token":  testmodel.TinyEmbedding,
		"causal mean": func(t testing.TB) string { return testmodel.Tiny(t, map[string]any{"llama.pooling_type": uint32(1)}) },
	} {
		t.Run(name, func(t *testing.T) {
			e := embedder(t, path(t))
			together := embed(t, e, texts...)
			for i, v := range together {
				if c := dot(v, embed(t, e, texts[i])[0]); math.Abs(c-1) > 1e-3 {
					t.Errorf("%.20q has a product of %f with itself alone", texts[i], c)
				}
			}
			if c := dot(together[0], together[5]); c > 0.99 {
				t.Errorf("different texts have a cosine of %f", c)
			}
		})
	}
}

func TestEmbedderSurvivesCancellation(t *testing.T) {
	e := embedder(t, testmodel.TinyEmbedding(t))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := e.Embed(ctx, []string{"one"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	embed(t, e, "two")
}

func TestQwen3EndsATextWithOneEndOfText(t *testing.T) {
	const endOfText = 257
	for _, addEOS := range []bool{false, true} { // its EOS is <|im_end|>
		e := embedder(t, testmodel.Tiny(t, map[string]any{
			"general.architecture": "qwen3", "qwen3.pooling_type": uint32(3), "tokenizer.ggml.add_eos_token": addEOS,
		}))
		short, err1 := e.Encode("x")
		long, err2 := e.Encode(strings.Repeat("<|endoftext|>", 1000))
		if err := errors.Join(err1, err2); err != nil || !slices.Equal(short, []int32{'x', endOfText}) || slices.Index(long, endOfText) != e.Limit()-1 {
			t.Errorf("got %v, and the end at %d: %v", short, slices.Index(long, endOfText), err)
		}
	}
}
