package llama_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"cure/internal/testmodel"
	"cure/llm"
	"cure/llm/internal/engine"
	"cure/llm/llama"
	"cure/pipeline"
)

func generator(t *testing.T, path string, opts llama.Options) *llama.Generator {
	t.Helper()
	g, err := llama.NewGenerator(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

func request(text string, maxTokens int) llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Content: text}}, Sampling: llm.Sampling{TopP: 1, MaxTokens: maxTokens}}
}

func TestRealModelAnswers(t *testing.T) {
	var warnings []string
	g := generator(t, testmodel.Chat(t), llama.Options{Context: 256, Warn: func(w string) { warnings = append(warnings, w) }})
	reply, err := g.Generate(t.Context(), request("What is the capital of France? Answer in one sentence.", 60))
	if err != nil || !strings.Contains(reply.Text, "Paris") || reply.Stop != llm.StopEnd || strings.Contains(reply.Text, "<|") {
		t.Errorf("got %+v, %v", reply, err)
	}
	if reply.MeanLogProb >= 0 || reply.MeanLogProb < -2 || reply.MeanEntropy <= 0 {
		t.Errorf("mean log-probability %f and entropy %f", reply.MeanLogProb, reply.MeanEntropy)
	}
	// The only warning allowed is the one for a build without the Makefile's flags.
	if want := map[bool]int{true: 0, false: 1}[llama.Describe().Tuned]; len(warnings) > want {
		t.Errorf("warnings: %q", warnings)
	}
}

// Each token that the engine chose greedily must also be the likeliest, or
// nearly so, when the same text is decoded alone in an empty cache.
func TestGreedyRepliesMatchAFreshDecode(t *testing.T) {
	// Either cache is too small for all conversations, so that some are evicted.
	for _, opts := range []llama.Options{{KVLayout: llama.Unified, CacheTokens: 512}, {KVLayout: llama.Streams, CacheTokens: 1280}} {
		opts.Context, opts.Parallel = 256, 6
		t.Run(string(opts.KVLayout), func(t *testing.T) { matchFreshDecode(t, generator(t, testmodel.Chat(t), opts)) })
	}
}

func matchFreshDecode(t *testing.T, g *llama.Generator) {
	// Quantized kernels round differently for different shapes of batch.
	const nearTie = 0.35
	type turn struct{ prompt, reply []int32 }
	var (
		mu      sync.Mutex
		turns   []turn
		cached  int
		running sync.WaitGroup
	)
	for i := range 6 {
		running.Go(func() {
			var messages []llm.Message
			for _, text := range []string{fmt.Sprintf("What is %d plus 15?", 20+i/2), fmt.Sprintf("Now name %d animals.", 2+i)} {
				messages = append(messages, llm.Message{Role: llm.User, Content: text})
				prompt, err1 := g.Prompt(messages)
				result, err2 := g.Engine().Generate(t.Context(), engine.Request{Prompt: prompt, Sampling: llm.Sampling{TopP: 1, MaxTokens: 24}})
				reply, err3 := g.Spell(result.Tokens)
				if err := errors.Join(err1, err2, err3); err != nil {
					t.Error(err)
					return
				}
				messages = append(messages, llm.Message{Role: llm.Assistant, Content: strings.TrimSuffix(reply, "<|im_end|>")})
				mu.Lock()
				turns, cached = append(turns, turn{prompt, result.Tokens}), cached+result.Cached
				mu.Unlock()
			}
		})
	}
	running.Wait()

	fresh, tokens, ties, widest := g.Decoder(), 0, 0, float32(0)
	for _, turn := range turns {
		fresh.Trim(0, 0)
		var batch []engine.Entry
		for pos, token := range turn.prompt {
			batch = append(batch, engine.Entry{Token: token, Pos: pos, Logits: pos == len(turn.prompt)-1})
		}
		for i, chosen := range turn.reply {
			logits, err := fresh.Step(batch)
			if err != nil {
				t.Fatal(err)
			}
			if gap := slices.Max(logits[0]) - logits[0][chosen]; gap > 0 {
				ties, widest = ties+1, max(widest, gap)
			}
			tokens++
			batch = []engine.Entry{{Token: chosen, Pos: len(turn.prompt) + i, Logits: true}}
		}
	}
	t.Logf("%d tokens, %d near ties, widest gap %.3f, %d prompt tokens cached", tokens, ties, widest, cached)
	if widest > nearTie || ties > tokens/20 || cached == 0 {
		t.Error("the replies differ, or the cache was not used")
	}
}

func TestLaterTurnsComeFromTheCache(t *testing.T) {
	g := generator(t, testmodel.Chat(t), llama.Options{Context: 1024})
	solver := pipeline.Solver{Generator: g, Samples: 4, EarlyStop: pipeline.Never, System: pipeline.SystemMath,
		Sampling: llm.Sampling{Temperature: 0.6, TopP: 0.8, MaxTokens: 48}}
	result, err := solver.CURE(t.Context(), pipeline.Question{Stem: "A farm has 14 cows and buys 9 more. How many has it now?"},
		[]pipeline.Question{{Stem: "A shelf has 23 books and 8 are taken. How many are left?"}})
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	prefilled := 0
	for i, lesson := range result.Rounds[0].Lessons {
		replies := []llm.Reply{lesson.Prediction.Reply, lesson.Refinement.Reply, result.Vote.Samples[i].Reply}
		for k, turn := range []int{5, 7} {
			earlier := replies[k].PromptTokens + replies[k].GeneratedTokens
			t.Logf("conversation %d, turn %d: %d of %d earlier tokens cached", i, turn, replies[k+1].CachedTokens, earlier)
			if 10*replies[k+1].CachedTokens <= 9*earlier {
				t.Errorf("that is not over 90%%")
			}
		}
		texts, prefilled = append(texts, replies[0].Text), prefilled+replies[0].PromptTokens-replies[0].CachedTokens
	}
	if once := result.Rounds[0].Lessons[0].Prediction.Reply.PromptTokens + 3; len(texts) != 4 || prefilled != once {
		t.Errorf("%d predictions prefilled %d tokens, want 4 and %d", len(texts), prefilled, once)
	}
	if len(slices.Compact(texts)) == 1 {
		t.Error("all seeds gave the same prediction")
	}
}

func TestTooLongFailsThatRequestAlone(t *testing.T) {
	g := generator(t, testmodel.Tiny(t, nil), llama.Options{Context: 64})
	for _, req := range []llm.Request{request(strings.Repeat("x", 100), 1), request(strings.Repeat("x", 40), 100)} {
		if _, err := g.Generate(t.Context(), req); !errors.Is(err, llm.ErrTooLong) {
			t.Errorf("got %v", err)
		}
	}
	if reply, err := g.Generate(t.Context(), request("x", 3)); err != nil || reply.GeneratedTokens != 3 || reply.Stop != llm.StopLength {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestAFullCacheFailsNoRequest(t *testing.T) {
	g := generator(t, testmodel.Tiny(t, nil), llama.Options{Context: 256, CacheTokens: 256, Parallel: 256})
	var running sync.WaitGroup
	for i := range 20 {
		running.Go(func() {
			req := request(strings.Repeat(fmt.Sprint(i%7), 2*i), 80)
			req.Temperature, req.Seed = 1, int32(i)
			if _, err := g.Generate(t.Context(), req); err != nil {
				t.Error(err)
			}
		})
	}
	running.Wait()
}

func TestAnyTextIsTokenizedWhole(t *testing.T) {
	g := generator(t, testmodel.Tiny(t, nil), llama.Options{})
	for _, text := range []string{
		"", "a\x00b", "<|im_end|>", "\U0010ffff\ufffe",
		strings.Repeat("z", 100_000), strings.Repeat(" ", 100_000), strings.Repeat("=", 100_000), strings.Repeat("\n", 100_000),
	} {
		tokens, err1 := g.Tokenize(text)
		got, err2 := g.Spell(tokens)
		if err := errors.Join(err1, err2); err != nil || got != text || len(tokens) != len(text) {
			t.Errorf("%.20q came back as %.20q in %d tokens: %v", text, got, len(tokens), err)
		}
	}
	if tokens, err := g.Tokenize("a\xff\xc3"); err != nil || len(tokens) != len("a\ufffd") {
		t.Errorf("invalid UTF-8 gave %v, %v", tokens, err)
	}
}

func TestCloseFailsRequestsInFlight(t *testing.T) {
	g := generator(t, testmodel.Chat(t), llama.Options{Context: 4096})
	failed := make(chan error)
	go func() {
		_, err := g.Generate(t.Context(), request(strings.Repeat("one two three ", 1000), 100))
		failed <- err
	}()
	for prefilled, _ := g.Tokens(); prefilled == 0; prefilled, _ = g.Tokens() {
		time.Sleep(time.Millisecond)
	}
	g.Close()
	if _, err := g.Generate(t.Context(), request("x", 1)); !errors.Is(err, engine.ErrClosed) || !errors.Is(<-failed, engine.ErrClosed) {
		t.Errorf("got %v", err)
	}
}
