package llama_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"cure/internal/testfiles"
	"cure/internal/testmodel"
	"cure/llm"
	"cure/llm/llama"
)

func TestTokensMatchHuggingFace(t *testing.T) {
	g := generator(t, testmodel.Chat(t), llama.Options{Context: 256})
	tokenize := map[string]func(string) ([]int32, error){"chat": g.Tokenize, "embedding": embedder(t, testmodel.Embedding(t)).Tokenize}
	type reference struct {
		Model, Template, Text string
		Messages              []llm.Message
		IDs                   []int32
	}
	for _, want := range testfiles.Reference[reference](t, "tokens.jsonl") {
		if got, err := tokenize[want.Model](want.Text); err != nil || !slices.Equal(got, want.IDs) {
			t.Errorf("%s, %q:\n got %v, %v\nwant %v", want.Model, want.Text, got, err, want.IDs)
		}
	}
	for _, want := range testfiles.Reference[reference](t, "prompts.jsonl") {
		if got, err := g.Prompt(want.Messages); want.Template == "smollm2" && (err != nil || !slices.Equal(got, want.IDs)) {
			t.Errorf("%q:\n got %v, %v\nwant %v", want.Text, got, err, want.IDs)
		}
	}
}

func TestBenchmarkTokensMatchHuggingFace(t *testing.T) {
	g := generator(t, testmodel.Chat(t), llama.Options{Context: 256})
	for _, want := range testfiles.Reference[struct{ File, Field, SHA256 string }](t, "benchmark_tokens.jsonl") {
		sum := sha256.New()
		for _, row := range testfiles.Lines[map[string]any](t, testfiles.Public(t, "benchmarks/"+want.File)) {
			ids, err := g.Tokenize(row[want.Field].(string))
			if err != nil {
				t.Fatal(err)
			}
			sum.Write(fmt.Appendln(nil, ids))
		}
		if fmt.Sprintf("%x", sum.Sum(nil)) != want.SHA256 {
			t.Errorf("some question of %s is tokenized differently", want.File)
		}
	}
}

func TestEmbeddingsMatchONNX(t *testing.T) {
	references := testfiles.Reference[struct {
		Text   string
		Vector []float32
	}](t, "embeddings.jsonl")
	var texts []string
	for _, r := range references {
		texts = append(texts, r.Text)
	}
	e := embedder(t, testmodel.Embedding(t))
	for i, got := range embed(t, e, texts...) {
		c := cosine(got, references[i].Vector)
		t.Logf("cosine %.6f for %.30q", c, texts[i])
		if c < 0.9999 {
			t.Errorf("cosine %.6f for %q", c, texts[i])
		}
	}
	if e.Limit() != 256 || e.Shortened() != 1 {
		t.Errorf("%d texts were shortened to %d tokens, want 1 to 256", e.Shortened(), e.Limit())
	}
}
