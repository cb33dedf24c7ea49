package llama_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"cure/internal/fit"
	"cure/internal/testmodel"
	"cure/llm"
	"cure/llm/llama"
)

// converse holds conversations that share openings, side by side or one by one,
// and returns their replies and the prompt tokens that came from the cache.
func converse(t *testing.T, together bool, open func() *llama.Generator) (replies [12][3]string, cached int) {
	var (
		mu      sync.Mutex
		running sync.WaitGroup
	)
	g := open()
	for i := range replies {
		running.Go(func() {
			req := request(strings.Repeat(fmt.Sprint("question ", i/3, " "), 4), 12)
			for turn := range replies[i] {
				req.Temperature, req.Seed = 1, int32(10*i+turn)
				if !together {
					g = open()
				}
				reply, err := g.Generate(t.Context(), req)
				if err != nil {
					t.Error(err)
				}
				mu.Lock()
				replies[i][turn], cached = reply.Text, cached+reply.CachedTokens
				mu.Unlock()
				// The history differs from what was generated, as a thinking model's does.
				req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Content: fmt.Sprint("reply ", i)}, llm.Message{Role: llm.User, Content: "go on"})
			}
		})
		if !together {
			running.Wait()
		}
	}
	running.Wait()
	return replies, cached
}

// differing compares replies with those of a model that is loaded anew for each.
func differing(t *testing.T, path string, g *llama.Generator) (count, cached int) {
	want, _ := converse(t, false, func() *llama.Generator {
		return generator(t, path, llama.Options{Context: 256, Parallel: 1, Threads: 1, Attention: precise})
	})
	got, cached := converse(t, true, func() *llama.Generator { return g })
	distinct := map[string]bool{}
	for i := range want {
		for turn := range want[i] {
			if distinct[want[i][turn]] = true; got[i][turn] != want[i][turn] {
				count++
			}
		}
	}
	if t.Logf("%d of 36 replies differ, with %d tokens cached: %s", count, cached, g.Plan()); len(distinct) < 18 {
		t.Errorf("only %d replies are distinct, so a mix-up might not show", len(distinct))
	}
	return count, cached
}

// Rounding differs with the shape of a batch, and may tip a draw. Flash
// attention, which sums in 16 bits, tips many.
const (
	mostTipped = 2
	precise    = llama.PlainAttention
)

func TestCachesThatCannotBeRewoundGiveTheSameReplies(t *testing.T) {
	for _, architecture := range []string{"mamba", "jamba", "gemma2"} {
		t.Run(architecture, func(t *testing.T) {
			path := testmodel.TinyStateful(t, architecture, nil)
			g := generator(t, path, llama.Options{Context: 256, CacheTokens: 512, Parallel: 5, Attention: precise})
			if count, cached := differing(t, path, g); count > mostTipped || cached > 0 || !g.Plan().NoReuse {
				t.Error("its prompts should be evaluated in full")
			}
		})
	}
}

func TestASlidingWindowIsFoundWhereTheHeaderIsSilent(t *testing.T) {
	// llama.cpp then gives Gemma 2 a window of 4,096 tokens.
	path := testmodel.TinyStateful(t, "gemma2", metadata{"gemma2.attention.sliding_window": nil, "gemma2.context_length": uint32(8192)})
	for tokens, want := range map[int]bool{4096: false, 4097: true} {
		if plan := generator(t, path, llama.Options{Context: tokens, Parallel: 1}).Plan(); plan.NoReuse != want {
			t.Errorf("got %s", plan)
		}
	}
}

func TestAGPUsPlanGivesTheSameRepliesOnTheCPU(t *testing.T) {
	path := testmodel.Tiny(t, nil)
	// The streams end within the first replies.
	streams, pool := fit.Cache{Streams: true, Slots: 6, Context: 76, Tokens: 6 * 76}, fit.Cache{Slots: 8, Context: 256, Tokens: 512}
	onHost := pool
	onHost.OnHost = true
	g, err := llama.NewGeneratorByPlan(t.Context(), path, llama.Options{Attention: precise}, llama.Plan{Context: 256, KVType: "f16", Layers: 1, Batch: 64, Replicas: []fit.Replica{
		{Parallel: 4, Caches: []fit.Cache{streams, pool}}, {Parallel: 4, Caches: []fit.Cache{streams, onHost}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	if count, cached := differing(t, path, g); count > mostTipped || cached == 0 {
		t.Error("the replies should be the same, and partly cached")
	}
}

func TestFitIsThePlanThatIsLoaded(t *testing.T) {
	for _, kind := range []llama.KVType{llama.KVF16, llama.KVQ8, llama.KVQ4} {
		opts := llama.Options{Context: 256, KVType: kind}
		plan, err := llama.Fit(testmodel.Chat(t), opts)
		g := generator(t, testmodel.Chat(t), opts)
		if err != nil || plan.String() != g.Plan().String() || plan.KVType != string(kind) {
			t.Errorf("%s is not %s: %v", plan, g.Plan(), err)
		}
		if reply, err := g.Generate(t.Context(), request("What is the capital of France? Answer in one sentence.", 20)); err != nil || !strings.Contains(reply.Text, "Paris") {
			t.Errorf("with a %s cache, got %+v, %v", kind, reply, err)
		}
	}
}
