package backend_test

import (
	"errors"
	"strings"
	"testing"

	"cure/internal/backend"
	"cure/internal/testmodel"
	"cure/llm"
	"cure/retrieval"
)

func local(t *testing.T, chat, embedding string, w *warnings) backend.Backend {
	t.Helper()
	return open(t, backend.Config{Chat: backend.Place{Backend: backend.Llama, Model: chat}, Embedding: backend.Place{Backend: backend.Llama, Model: embedding}}, w)
}

func TestOnlyQwen3EmbedsQueriesApart(t *testing.T) {
	for architecture, want := range map[string]int{"llama": 2, "qwen3": 3} {
		embedding := testmodel.Tiny(t, map[string]any{"general.architecture": architecture, architecture + ".pooling_type": uint32(3)})
		embedded := 0
		found, err := local(t, testmodel.Tiny(t, nil), embedding, &warnings{}).Search(t.Context(), retrieval.Search{
			Pool: []string{"one", "two"}, Queries: []string{"one"}, K: 1, Instruction: retrieval.Instruction, Progress: func(_, total int) { embedded = total },
		})
		if err != nil || embedded != want || found[0][0].Index != 1 {
			t.Errorf("%s: %d texts were embedded, want %d: %v, %v", architecture, embedded, want, found, err)
		}
	}
}

func TestAnEstimatedContextShrinksToFitMemory(t *testing.T) {
	// This model's cache would take terabytes, and its weights do not match its header.
	chat := testmodel.Tiny(t, map[string]any{"llama.context_length": uint32(1 << 24), "llama.attention.key_length": uint32(1 << 16)})
	var warnings warnings
	_, err := local(t, chat, testmodel.TinyEmbedding(t), &warnings).Start(t.Context(), 1<<24)
	if !strings.Contains(warnings.String(), "memory has room for") || err == nil || !strings.Contains(err.Error(), "cannot be loaded") {
		t.Errorf("got %v after the warnings %q", err, &warnings)
	}
}

func TestASplitModelAnswersAsTheWholeOne(t *testing.T) {
	var replies []llm.Reply
	for _, chat := range []string{testmodel.Tiny(t, nil), testmodel.TinySplit(t)} {
		g, err := local(t, chat, testmodel.TinyEmbedding(t), &warnings{}).Start(t.Context(), 64)
		if err != nil {
			t.Fatal(err)
		}
		req := llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "hi"}}, Sampling: llm.Sampling{TopP: 1, MaxTokens: 8}}
		reply, err := g.Generate(t.Context(), req)
		req.Messages[0].Content = strings.Repeat("long ", 20)
		if _, tooLong := g.Generate(t.Context(), req); err != nil || !errors.Is(tooLong, llm.ErrTooLong) || !strings.Contains(tooLong.Error(), "raise --ctx") {
			t.Errorf("got %v, then %v", err, tooLong)
		}
		replies = append(replies, reply)
		g.Close()
	}
	if replies[0] != replies[1] {
		t.Errorf("got %+v", replies)
	}
}
