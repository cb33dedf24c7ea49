package llama_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/seeded"
	"cure/internal/testmodel"
	"cure/llm/llama"
)

type metadata = map[string]any

func TestUnusableModelsAreNamed(t *testing.T) {
	for _, c := range []struct {
		metadata metadata
		opts     llama.Options
		want     string
	}{
		{metadata: metadata{"llama.pooling_type": uint32(1)}, want: "is an embedding model"},
		{metadata: metadata{"tokenizer.chat_template": nil}, want: "has no chat template"},
		{metadata: metadata{"tokenizer.chat_template": "{% for %}"}, want: "chat template"},
		{metadata: metadata{"general.architecture": "future", "future.context_length": uint32(99)}, want: `unknown model architecture "future"`},
		{metadata: metadata{"general.architecture": "future", "future.context_length": uint32(99)}, want: "make build LLAMA=system`"},
		{metadata: metadata{"general.architecture": "future", "future.context_length": uint32(99)}, want: "--backend ollama"},
		{metadata: metadata{"llama.block_count": uint32(2)}, want: "missing tensor"},
		{metadata: metadata{"llama.attention.layer_norm_rms_epsilon": float32(-1)}, want: "is damaged"},
		{metadata: metadata{"tokenizer.ggml.token_type": []int32{1}}, want: "shorter than the vocabulary"},
		{metadata: metadata{"tokenizer.ggml.tokens": []int32{1}}, want: "has the wrong type"},
		{metadata: metadata{"llama.expert_used_count": uint32(3)}, want: "GGML_ASSERT"},
		{metadata: metadata{"llama.attention.key_length": uint32(1 << 30)}, opts: llama.Options{CacheTokens: 1 << 20}, want: "of memory"},
	} {
		path := testmodel.Tiny(t, c.metadata)
		g, err := llama.NewGenerator(t.Context(), path, c.opts)
		if err == nil {
			g.Close()
			t.Errorf("%v was accepted", c.metadata)
		} else if !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%v: got %q, want the path and %q", c.metadata, err, c.want)
		}
	}
}

func TestUnknownPreTokenizerIsWarnedOf(t *testing.T) {
	for pre, want := range map[any]bool{nil: true, "default": true, "future": true, "smollm": false} {
		var warnings []string
		g, err := llama.NewGenerator(t.Context(), testmodel.Tiny(t, metadata{"tokenizer.ggml.pre": pre}), llama.Options{Warn: func(w string) { warnings = append(warnings, w) }})
		if err == nil {
			g.Close()
		} else if warnings = []string{err.Error()}; pre != "future" { // which only an installed llama.cpp refuses
			t.Error(err)
		}
		if got := strings.Contains(strings.Join(warnings, ""), "pre-tokenizer"); got != want {
			t.Errorf("%v: warnings %q", pre, warnings)
		}
	}
}

func TestFewStreamsAreWarnedOf(t *testing.T) {
	var warnings string
	g := generator(t, testmodel.Tiny(t, nil), llama.Options{KVLayout: llama.Streams, Context: 256, CacheTokens: 800, Warn: func(w string) { warnings += w }})
	if g.Parallel() != 3 || !strings.Contains(warnings, "room for only 3 streams") {
		t.Errorf("%d replies at once, with the warnings %q", g.Parallel(), warnings)
	}
}

func TestLlama3GetsItsMissingPreTokenizer(t *testing.T) {
	var warnings []string
	generator(t, testmodel.Tiny(t, metadata{"tokenizer.ggml.pre": nil, "llama.vocab_size": uint32(128256)}),
		llama.Options{Warn: func(w string) { warnings = append(warnings, w) }})
	if strings.Contains(strings.Join(warnings, ""), "pre-tokenizer") {
		t.Errorf("llama.cpp did not get one: %q", warnings)
	}
}

// An abort in llama.cpp would end this test's process.
func TestDamagedHeadersGiveErrors(t *testing.T) {
	whole, err := os.ReadFile(testmodel.Tiny(t, nil))
	if err != nil {
		t.Fatal(err)
	}
	// All of the header but the long lists of tokens and their types.
	var places []int
	for i := range bytes.LastIndex(whole, []byte(".weight")) + 40 {
		if i < bytes.Index(whole, []byte("token_type"))+40 || i > bytes.LastIndex(whole, []byte("<|im_end|>"))-40 {
			places = append(places, i)
		}
	}
	path, refused := filepath.Join(t.TempDir(), "damaged.gguf"), 0
	seeded.Check(t, 1500, func(rt *rapid.T) {
		damaged := slices.Clone(whole)
		for range rapid.IntRange(1, 2).Draw(rt, "faults") {
			place := places[int(rapid.Uint32().Draw(rt, "place")*2654435761>>8)%len(places)]
			damaged[place] = rapid.SampledFrom([]byte{0, 1, 2, 3, 8, 9, 0x40, 0x7f, 0xff}).Draw(rt, "value")
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			rt.Fatal(err)
		}
		g, err := llama.NewGenerator(t.Context(), path, llama.Options{Context: 64, Parallel: 1})
		if err == nil {
			defer g.Close()
			_, _ = g.Generate(t.Context(), request("ab 12", 2))
			return
		}
		if refused++; !strings.Contains(err.Error(), path) {
			rt.Fatalf("%q does not name the file", err)
		}
	})
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
