package llama_test

import (
	"fmt"
	"slices"
	"testing"

	"cure/internal/gpucheck"
	"cure/internal/testmodel"
	"cure/llm/internal/engine"
	"cure/llm/llama"
)

func logitsOfAScript(t *testing.T, g *llama.Generator) [][]float32 {
	t.Helper()
	rows, err := engine.Script(g.Decoder())
	if err != nil {
		t.Fatal(err)
	}
	return rows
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
				off, applies := gpucheck.Distance(logitsOfAScript(t, g), want), hasKernel && shape[2]%32 == 0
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
	ours, theirs := gpucheck.Distance(logits[llama.GroupedAttention], logits[llama.PlainAttention]), gpucheck.Distance(logits[llama.FlashAttention], logits[llama.PlainAttention])
	t.Logf("from plain attention, grouped is %.4f away and flash %.4f", ours, theirs)
	if !(ours < 2*theirs) {
		t.Error("that is too far")
	}
}
