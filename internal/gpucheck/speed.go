package gpucheck

import (
	"cmp"
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/viterin/vek/vek32"

	"cure/internal/gguf"
	"cure/llm/llama"
)

// Speeds are how fast one device decodes, in tokens a second.
type Speeds struct {
	Shape  string `json:"shape"`
	Device string `json:"device"`
	// Depth is the number of tokens that each sequence holds.
	Depth int `json:"depth"`
	// Bandwidth, in bytes a second, is a GPU's peak, or what a CPU was measured to read.
	Bandwidth float64 `json:"bandwidth"`
	// The other lists have an element for each number of Sequences.
	Sequences []int     `json:"sequences"`
	Unified   []float64 `json:"unified"`
	Streams   []float64 `json:"streams"`
	// Ceiling is for steps that do nothing but read the weights and the cache once.
	Ceiling []float64 `json:"ceiling"`
	Plans   []string  `json:"plans"`
}

// Measure times both KV layouts on a target, with a model that it writes to dir.
// A depth of 0 is 1,024 on a GPU, and 8 on a CPU.
func Measure(ctx context.Context, dir string, shape Shape, depth int, target llama.Target, warn func(string)) (*Speeds, error) {
	const each, steps = 2 * time.Second, 128
	path := filepath.Join(dir, "speed.gguf")
	if err := shape.write(ctx, path); err != nil {
		return nil, err
	}
	file, err := gguf.Open(path)
	if err != nil {
		return nil, err
	}
	s := &Speeds{Shape: shape.Name, Device: "CPU", Depth: cmp.Or(depth, 8), Sequences: []int{1, 8, 32, 64}}
	var gpus []llama.Device
	if target != llama.CPU {
		gpus = slices.DeleteFunc(llama.Describe().Devices, func(d llama.Device) bool { return !d.GPU })
	}
	if len(gpus) > 0 {
		s.Depth = cmp.Or(depth, 1024)
	} else {
		s.Bandwidth = readSpeed()
	}
	most, length := slices.Max(s.Sequences), (s.Depth+steps+255)/256*256
	for _, layout := range []struct {
		name   llama.KVLayout
		speeds *[]float64
	}{{llama.Unified, &s.Unified}, {llama.Streams, &s.Streams}} {
		opts := llama.Options{Device: target, KVLayout: layout.name, Parallel: most, Context: length, CacheTokens: most * length, Plain: true, Warn: warn}
		p, err := llama.NewProbe(ctx, path, opts, true)
		if err != nil {
			return nil, err
		}
		*layout.speeds, err = p.Speeds(ctx, s.Sequences, s.Depth, each)
		if p.Close(); err != nil {
			return nil, err
		}
		s.Plans = append(s.Plans, p.Plan().String())
		for _, gpu := range gpus {
			if shares := p.Plan().Replicas[0].Shares; len(shares) > 0 && shares[0].GPU == gpu.Name {
				s.Device, s.Bandwidth = gpu.Description, gpu.Bandwidth
			}
		}
	}
	weights := file.Output
	for _, layer := range file.Layers {
		weights += layer
	}
	for _, n := range s.Sequences {
		s.Ceiling = append(s.Ceiling, float64(n)*s.Bandwidth/float64(weights+int64(n*s.Depth)*file.CacheBytes))
	}
	return s, nil
}

// readSpeed is the best of a few passes of all cores over more memory than a CPU caches.
func readSpeed() (best float64) {
	values := vek32.Ones(1 << 28)
	for range 5 {
		var cores sync.WaitGroup
		started := time.Now()
		for part := range slices.Chunk(values, len(values)/runtime.GOMAXPROCS(0)) {
			cores.Go(func() { vek32.Sum(part) })
		}
		cores.Wait()
		best = max(best, 4*float64(len(values))/time.Since(started).Seconds())
	}
	return best
}
