package fit_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/fit"
	"cure/internal/fit/fittest"
	"cure/internal/gguf"
	"cure/internal/seeded"
)

var paper = fit.Wish{Context: fittest.Context, Estimate: true}

// audit recounts a plan's memory from the model alone, as llama.cpp would place it.
func audit(file *gguf.File, m fit.Machine, p fit.Plan) error {
	used := map[string]bool{}
	for _, r := range p.Replicas {
		var tokens int64
		for i, c := range r.Caches {
			if c.Slots < 1 || c.Slots > fit.MaxSlots || c.Tokens < c.Context || i > 0 && c.Context <= r.Caches[i-1].Context {
				return fmt.Errorf("the cache %+v is unusable", c)
			}
			if !c.OnHost {
				tokens += int64(c.Tokens)
			}
		}
		if r.Caches[len(r.Caches)-1].Context != p.Context || r.Parallel < 1 || r.Parallel > min(r.Caches[0].Slots, p.Batch) {
			return errors.New("there is no room for the longest conversation, or for the replies")
		}
		layer := max(p.Layers-r.Offloaded(), 0)
		for _, share := range r.Shares {
			var need int64
			for end := layer + share.Layers; layer < end; layer++ {
				if layer == p.Layers {
					need += file.Output
				} else {
					need += file.Layers[layer] + tokens*file.CacheBytes/int64(p.Layers)*fit.KVTypes[p.KVType]/64
				}
			}
			gpu := m.GPUs[slices.IndexFunc(m.GPUs, func(g fit.GPU) bool { return g.Name == share.GPU })]
			if need+512<<20 > share.Bytes || share.Bytes > gpu.Free || used[gpu.Name] {
				return fmt.Errorf("%+v needs at least %d bytes of %+v", share, need, gpu)
			}
			used[gpu.Name] = true
		}
	}
	return nil
}

func TestThePapersModelsFitEachMachine(t *testing.T) {
	// The fewest replies at once, for a model that does not think.
	least := map[string]int{"80 GB": 64, "2 × 80 GB": 128, "40 GB": 32, "24 GB": 12, "8 GB": 16, "none": 16}
	for _, machine := range slices.Sorted(maps.Keys(fittest.Machines)) {
		for _, model := range slices.Sorted(maps.Keys(fittest.Models)) {
			file, m := fittest.Models[model], fittest.Machines[machine]
			p, err := fit.For(file, m, paper)
			if err != nil {
				t.Fatal(machine, model, err)
			}
			t.Logf("%s, %s: %s", machine, model, p)
			whole, partly := machine != "none" && (machine != "8 GB" || model == "llama3.1-8b:q4"), p.Replicas[0].Offloaded() > p.Layers/3
			switch err := audit(file, m, p); {
			case err != nil:
				t.Error(err)
			case p.Context != fittest.Context || len(p.Replicas) != max(len(m.GPUs), 1):
				t.Error("the context was lowered, or a GPU is idle")
			case whole != (p.Replicas[0].Offloaded() == p.Layers+1) || partly != (machine != "none") || (len(p.Warnings) > 0) != (partly && !whole):
				t.Errorf("it is offloaded wrongly, with the warnings %q", p.Warnings)
			case p.Parallel() < least[machine]/map[bool]int{false: 1, true: 2}[file.Thinks()]:
				t.Error("too few replies run at once")
			}
		}
	}
}

func TestWishesAndOddMachines(t *testing.T) {
	llama, large := fittest.Models["llama3.1-8b"], fittest.Model(80, 8192, 28672, 8, 128256, 8.5, false)
	qwen, sliding, recurrent := fittest.Models["qwen2.5-7b"], *llama, *llama
	sliding.Reach, recurrent.StateBytes, recurrent.CacheBytes = 4096, 64<<20, 0
	for _, c := range []struct {
		file *gguf.File
		gpus []int64
		wish fit.Wish
		want string
	}{
		{large, []int64{48, 48}, paper, "CUDA0+CUDA1: all 80 layers"},
		{large, []int64{64, 1, 24}, paper, "CUDA0+CUDA2: all 80 layers"},
		{large, nil, paper, "but there is 34 GB of memory"},
		{llama, []int64{8, 8}, paper, "CUDA0+CUDA1: all 32 layers"},
		{llama, []int64{2, 40}, paper, "CUDA1: all 32 layers"},
		{llama, []int64{80, 80}, paper, "CUDA0 and CUDA1, each: all 32 layers, 64 at once"},
		{llama, []int64{80, 24}, paper, "; CUDA1: all 32 layers"},
		{llama, []int64{1}, paper, "CPU: 16 at once, f16 cache of 26000 shared tokens (3.4 GB), up to 26000 a conversation [the GPU has only"},
		{llama, []int64{24, 80}, fit.Wish{Single: true}, "CUDA1: all"},
		{llama, []int64{80}, fit.Wish{Context: 2048}, "64 at once, f16 cache of 128 × 2048 tokens (34 GB), up to 2048"},
		{qwen, []int64{24}, fit.Wish{Streams: true, Parallel: 64, Context: 1280, CacheTokens: 64 * 1280}, "all 28 layers, 64 at once, f16 cache of 64 × 1280 tokens (4.7 GB), up"},
		{llama, []int64{80, 80}, fit.Wish{Parallel: 5}, "CUDA0: all 32 layers, 3 at once"},
		{llama, []int64{80, 80}, fit.Wish{Parallel: 1}, "CUDA0: all 32 layers, 1 at once"},
		{llama, []int64{40}, fit.Wish{Parallel: 128}, "128 at once"},
		{llama, []int64{80}, fit.Wish{GPULayers: new(10)}, "10 of 32 layers"},
		{llama, []int64{80}, fit.Wish{GPULayers: new(99)}, "all 32 layers"},
		{llama, []int64{80}, fit.Wish{GPULayers: new(0)}, "CPU: "},
		{llama, []int64{8}, fit.Wish{GPULayers: new(32)}, "lower --gpu-layers"},
		{llama, []int64{80}, fit.Wish{Unified: true, CacheTokens: 50000, KVType: "q8_0"}, "q8_0 cache of 50000 shared tokens (3.5 GB)"},
		{fittest.Models["llama3.1-8b:q4"], []int64{8}, paper, "and 26000 shared tokens (3.4 GB) in main memory"},
		{&sliding, []int64{80}, paper, "shared tokens (17 GB), up to 26000 a conversation; every prompt is evaluated in full"},
		{&sliding, []int64{80}, fit.Wish{Context: 4096}, "128 × 4096"},
		{&recurrent, []int64{80}, fit.Wish{Streams: true}, "cannot use streams"},
	} {
		m := fittest.Machine(c.gpus...)
		p, err := fit.For(c.file, m, c.wish)
		if got := fmt.Sprint(p, " ", p.Warnings, err); !strings.Contains(got, c.want) {
			t.Errorf("%+v on %v: got %q, want %q", c.wish, c.gpus, got, c.want)
		}
		if fault := audit(c.file, m, p); err == nil && fault != nil {
			t.Errorf("%s: %v", p, fault)
		}
	}
}

func TestEveryPlanFitsAndKeepsToTheWish(t *testing.T) {
	planned := 0
	seeded.Check(t, 500, func(t *rapid.T) {
		some := func(name string, from, to int) int {
			return rapid.OneOf(rapid.Just(0), rapid.IntRange(from, to)).Draw(t, name)
		}
		file := fittest.Models[rapid.SampledFrom(slices.Sorted(maps.Keys(fittest.Models))).Draw(t, "model")]
		m := fittest.Machine(rapid.SliceOfN(rapid.Int64Range(1, 141), 0, 3).Draw(t, "GPUs")...)
		layout := some("layout", 1, 2)
		w := fit.Wish{
			Context: some("context", 2, 32768), Parallel: some("parallel", 1, 256), Unified: layout == 1, Streams: layout == 2,
			KVType: rapid.SampledFrom([]string{"", "q8_0", "q4_0"}).Draw(t, "type"), NoReuse: layout != 2 && some("no reuse", 0, 1) == 1,
		}
		if extra := some("cache", 2, 300000); extra > 0 {
			w.CacheTokens = w.Context + extra
		}
		if layers := some("layers", 1, 27); layers > 0 {
			w.GPULayers = &layers
		}
		p, err := fit.For(file, m, w)
		if err != nil && (w.GPULayers != nil || w.CacheTokens > 0) {
			return
		}
		if planned++; err == nil {
			err = audit(file, m, p)
		}
		switch r := p.Replicas[0]; {
		case err != nil:
			t.Fatal(p, err)
		case w.Context > 0 && p.Context != w.Context,
			w.Parallel > 0 && (p.Parallel() > w.Parallel || p.Parallel() < w.Parallel && !w.Streams),
			w.GPULayers != nil && len(m.GPUs) > 0 && r.Offloaded() != *w.GPULayers,
			w.CacheTokens > 0 && r.Caches[0].Tokens > w.CacheTokens,
			r.Caches[0].Streams && (w.Unified || w.NoReuse):
			t.Fatal(p)
		}
	})
	if planned < 250 {
		t.Errorf("only %d wishes had a plan", planned)
	}
}

func TestLoadStepsDownUntilMemoryIsFound(t *testing.T) {
	file := fittest.Models["llama3.1-8b"]
	// The GPU says that 40 GB are free, and gives fewer.
	for given, layers := range map[int64]int{41 << 30: 33, 30 << 30: 33, 12 << 30: 33, 6 << 30: 5, 0: 0} {
		var tried []fit.Plan
		warnings := 0
		err := fit.Load(file, fittest.Machine(40), paper, func(string) { warnings++ }, func(p fit.Plan) error {
			if tried = append(tried, p); slices.ContainsFunc(p.Replicas[0].Shares, func(s fit.Share) bool { return s.Bytes > given }) {
				return fit.ErrMemory
			}
			return nil
		})
		if last := tried[len(tried)-1]; err != nil || warnings != len(tried)-1 || last.Context != fittest.Context || last.Replicas[0].Offloaded() < layers {
			t.Errorf("with %d bytes: %v after %d plans and %d warnings, the last being %s", given, err, len(tried), warnings, last)
		}
	}
	for fault, want := range map[error]bool{errors.New("damaged"): false, fit.ErrMemory: true} {
		tries := 0
		err := fit.Load(file, fittest.Machine(40), paper, func(string) {}, func(fit.Plan) error { tries++; return fault })
		if !errors.Is(err, fault) || (tries > 1) != want {
			t.Errorf("%v gave %v after %d tries", fault, err, tries)
		}
	}
}
