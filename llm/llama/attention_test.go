package llama_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cure/internal/testmodel"
	"cure/llm/internal/engine"
	"cure/llm/llama"
)

// logitsOfAScript puts a model through prompts, forks, rewinds and steps of
// several sequences, which scatter their cells over the cache.
func logitsOfAScript(t *testing.T, g *llama.Generator) (rows [][]float32) {
	t.Helper()
	d, rng, held := g.Decoder(), rand.New(rand.NewPCG(5, 6)), make([]int, 4)
	step := func(counts ...int) {
		var batch []engine.Entry
		for slot, n := range counts {
			for i := range n {
				batch = append(batch, engine.Entry{Slot: engine.Slot(slot), Token: 40 + rng.Int32N(200), Pos: held[slot], Logits: i%16 == 0 || i == n-1})
				held[slot]++
			}
		}
		logits, err := d.Step(batch)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range logits {
			rows = append(rows, slices.Clone(row))
		}
	}
	step(1)
	step(70, 33)
	d.Fork(0, 3, 64)
	held[3] = 64
	for range 5 {
		step(1, 1, 0, 1)
	}
	d.Trim(1, 20)
	held[1] = 20
	step(1, 45, 150, 2)
	step(0, 0, 0, 1)
	return rows
}

// distance is the worst row's root mean square difference, over that row's own spread.
func distance(got, want [][]float32) (worst float64) {
	for i := range want {
		var off, sum, squares float64
		for k, w := range want[i] {
			off, sum, squares = off+math.Pow(float64(got[i][k]-w), 2), sum+float64(w), squares+float64(w*w)
		}
		worst = max(worst, math.Sqrt(off/(squares-sum*sum/float64(len(want[i])))))
	}
	return worst
}

var hasKernel = slices.Contains(llama.Describe().Features, "GROUPED_ATTENTION")

func TestGroupedAttentionMatchesPlain(t *testing.T) {
	// The heads of Llama 3.1, Qwen2.5, SmolLM2 and others, and a width that the kernel leaves to llama.cpp.
	for _, shape := range [][3]uint32{{8, 2, 128}, {14, 2, 128}, {9, 3, 64}, {4, 4, 64}, {4, 2, 32}, {5, 1, 96}, {4, 2, 48}} {
		path := testmodel.TinyHeads(t, shape[0], shape[1], shape[2])
		want := logitsOfAScript(t, generator(t, path, llama.Options{Context: 256, Attention: llama.PlainAttention}))
		for _, opts := range []llama.Options{{Threads: 1}, {Threads: 3}, {KVLayout: llama.Streams}} {
			t.Run(fmt.Sprint(shape, opts.Threads, opts.KVLayout), func(t *testing.T) {
				opts.Context = 256
				g := generator(t, path, opts)
				off, applies := distance(logitsOfAScript(t, g), want), hasKernel && shape[2]%32 == 0
				t.Logf("distance %.5f", off)
				if limit := map[bool]float64{true: 0.005, false: 0.03}[applies]; !(off < limit) || g.Grouped() != applies {
					t.Errorf("the logits are off by %g; the kernel was used: %t", off, g.Grouped())
				}
			})
		}
	}
}

func TestGroupedAttentionOnARealModel(t *testing.T) {
	logits := map[llama.Attention][][]float32{}
	for _, a := range []llama.Attention{llama.GroupedAttention, llama.FlashAttention, llama.PlainAttention} {
		g := generator(t, testmodel.Chat(t), llama.Options{Context: 256, Attention: a})
		if logits[a] = logitsOfAScript(t, g); g.Grouped() != (hasKernel && a == llama.GroupedAttention) {
			t.Errorf("with %s attention, the kernel was used: %t", a, g.Grouped())
		}
	}
	// Quantized layers magnify any rounding, so llama.cpp's own two ways are the yardstick.
	ours, theirs := distance(logits[llama.GroupedAttention], logits[llama.PlainAttention]), distance(logits[llama.FlashAttention], logits[llama.PlainAttention])
	t.Logf("from plain attention, grouped is %.4f away and flash %.4f", ours, theirs)
	if !(ours < 2*theirs) {
		t.Error("that is too far")
	}
}
