package backend_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"cure/internal/backend"
	"cure/internal/testmodel"
	"cure/internal/testserver"
	"cure/llm"
	"cure/retrieval"
)

// window is the context of every backend under the contract.
const window = 256

const story = "Write a very long story about a dragon."

func TestContractInProcess(t *testing.T) {
	contract(t, backend.Place{Backend: backend.Llama, Model: testmodel.Chat(t)}, backend.Place{Backend: backend.Llama, Model: testmodel.Embedding(t)})
}

func TestContractOnOllama(t *testing.T) {
	url, _ := testserver.Ollama(t, 2)
	contract(t, backend.Place{Backend: backend.Ollama, URL: url, Model: "smollm2-135m"}, backend.Place{Backend: backend.Ollama, URL: url, Model: "minilm"})
}

func TestContractOnLlamaServer(t *testing.T) {
	// Left to themselves, these flags would make every sample the same, and hide a full context.
	chat := testserver.LlamaServer(t, testmodel.Chat(t), "--ctx-size", "512", "--parallel", "2", "--top-k", "1", "--seed", "1", "--context-shift")
	embedding := testserver.LlamaServer(t, testmodel.Embedding(t), "--embeddings")
	contract(t, backend.Place{Backend: backend.OpenAI, URL: chat, Model: "smollm2-135m"}, backend.Place{Backend: backend.OpenAI, URL: embedding, Model: "minilm"})
}

func request(temperature float64, maxTokens int, turns ...string) llm.Request {
	req := llm.Request{Sampling: llm.Sampling{Temperature: temperature, TopP: 1, MaxTokens: maxTokens}}
	req.Messages = []llm.Message{{Role: llm.System, Content: "You are a helpful assistant."}}
	for i, text := range turns {
		req.Messages = append(req.Messages, llm.Message{Role: []llm.Role{llm.User, llm.Assistant}[i%2], Content: text})
	}
	return req
}

func generate(t *testing.T, g llm.Generator, req llm.Request) llm.Reply {
	t.Helper()
	reply, err := g.Generate(t.Context(), req)
	if err != nil {
		t.Error(err)
	}
	return reply
}

// contract is what a method may expect of any backend, on smollm2-135m and minilm.
func contract(t *testing.T, chat, embedding backend.Place) {
	var warnings warnings
	c := backend.Config{Chat: chat, Embedding: embedding}
	c.Context = window
	b := open(t, c, &warnings)
	if d := b.Describe(); d.Name != chat.Backend || d.Chat.Digest == "" || d.Chat.Digest == d.Embedding.Digest || d.Thinks {
		t.Errorf("described as %+v", d)
	}

	t.Run("neighbors are found, also for a text that is too long", func(t *testing.T) {
		pool := []string{"How many eggs are in a dozen?", "Which planet is the largest?", "How many eggs are in two cartons?", strings.Repeat("Which planet is red? ", 150)}
		found, err := b.Search(t.Context(), retrieval.Search{Pool: pool, Queries: pool, K: 1})
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []int{2, 3, 0, 1} {
			if found[i][0].Index != want {
				t.Errorf("text %d has the neighbor %+v, want %d", i, found[i][0], want)
			}
		}
		if similarity := found[0][0].Similarity; similarity < 0.694 || similarity > 0.704 || !strings.Contains(warnings.String(), "the beginning of 1 longer texts") {
			t.Errorf("similarity %v, warnings %q", similarity, &warnings)
		}
	})

	g := start(t, b)
	replyContract(t, g)
	searchContract(t, g)
	failureContract(t, g)
	if err := b.Supports(t.Context(), llm.Request{Prefix: "One,", LogProb: true}, window); err != nil {
		t.Error(err)
	}
}

func replyContract(t *testing.T, g backend.Generator) {
	t.Run("a reply ends by itself, with its counts", func(t *testing.T) {
		r := generate(t, g, request(0, 100, "What is the capital of France?"))
		if r.Text != "The capital of France is Paris." || r.Stop != llm.StopEnd || r.PromptTokens != 27 || r.GeneratedTokens != 8 || r.Thinking != "" {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("a reply is cut off at the limit", func(t *testing.T) {
		if r := generate(t, g, request(0, 5, story)); r.Stop != llm.StopLength || r.GeneratedTokens != 5 || r.Text == "" {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("earlier turns are read", func(t *testing.T) {
		if r := generate(t, g, request(0, 12, "My dog is called Biscuit.", "That is a nice name.", "What is my dog called?")); !strings.Contains(r.Text, "Biscuit") {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("a seed chooses the sample", func(t *testing.T) {
		req := request(2, 4, story)
		generate(t, g, req) // so that both find the prompt cached
		if first, again := generate(t, g, req), generate(t, g, req); first.Text != again.Text {
			t.Errorf("one seed gave %q and %q", first.Text, again.Text)
		}
		var texts sync.Map
		var all sync.WaitGroup
		for seed := range int32(4) {
			req.Seed = seed + 1
			own := req
			all.Go(func() {
				if text := generate(t, g, own).Text; isKnown(&texts, text) {
					t.Errorf("two seeds gave %q", text)
				}
			})
		}
		all.Wait()
	})
}

// searchContract is what the methods that score steps need.
func searchContract(t *testing.T, g backend.Generator) {
	t.Run("a reply goes on from a prefix, up to a text, with its probability", func(t *testing.T) {
		req := request(0, 20, "What is the capital of France?")
		req.Prefix, req.Until, req.LogProb = "The capital of", " is", true
		if r := generate(t, g, req); r.Text != " France is" || r.Stop != llm.StopUntil || r.GeneratedTokens != 2 || !(r.MeanLogProb < 0 && r.MeanLogProb > -0.2) {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("two words are weighed", func(t *testing.T) {
		req := request(0, 1, "Is Paris in France? Reply with only Yes or No.")
		req.Weigh = llm.Words{For: "yes", Against: "no"}
		yes := generate(t, g, req).Share
		req.Weigh = llm.Words{For: "No", Against: "Yes"}
		if no := generate(t, g, req).Share; yes < 0.55 || yes > 0.999 || math.Abs(yes+no-1) > 0.03 {
			t.Errorf("yes has %v, and no %v", yes, no)
		}
	})
}

func failureContract(t *testing.T, g backend.Generator) {
	t.Run("a conversation that does not fit is an error", func(t *testing.T) {
		filler := func(words int) string { return strings.Repeat("one two ", words/2) }
		for name, req := range map[string]llm.Request{
			"the prompt": request(0, 5, filler(window), "Yes.", story),
			"the reply":  request(0, 40, filler(window-56), "Yes.", story),
		} {
			if r, err := g.Generate(t.Context(), req); !errors.Is(err, llm.ErrTooLong) || !strings.Contains(err.Error(), "lower --max-tokens") {
				t.Errorf("%s: got %+v, %v", name, r, err)
			}
		}
	})
	t.Run("a canceled request ends, and harms no other", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		_, before := g.Tokens()
		go func() {
			for _, now := g.Tokens(); now == before && ctx.Err() == nil; _, now = g.Tokens() {
				time.Sleep(time.Millisecond)
			}
			cancel()
		}()
		if r, err := g.Generate(ctx, request(0, 200, story)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %+v, %v", r, err)
		}
		if r := generate(t, g, request(0, 3, story)); r.GeneratedTokens != 3 {
			t.Errorf("then got %+v", r)
		}
	})
	t.Run("bad settings are refused", func(t *testing.T) {
		if _, err := g.Generate(t.Context(), request(0, 0, story)); err == nil {
			t.Error("a reply of no tokens was accepted")
		}
	})
}

func isKnown(set *sync.Map, text string) bool {
	_, known := set.LoadOrStore(text, true)
	return known
}
