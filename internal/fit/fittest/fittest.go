// Package fittest describes the paper's models and some machines, for tests.
package fittest

import (
	"fmt"
	"slices"

	"cure/internal/fit"
	"cure/internal/gguf"
)

// Context is about the most tokens in a conversation at the paper's settings.
const Context = 26000

// Models has the paper's chat models at Q8_0, and one at Q4_K_M.
var Models = map[string]*gguf.File{
	"qwen2.5-7b":     Model(28, 3584, 18944, 4, 152064, 8.5, false),
	"llama3.1-8b":    Model(32, 4096, 14336, 8, 128256, 8.5, false),
	"llama3.1-8b:q4": Model(32, 4096, 14336, 8, 128256, 4.9, false),
	"qwen3-8b":       Model(36, 4096, 12288, 8, 151936, 8.5, true), // also deepseek-r1-8b
}

// Machines are named for their GPUs.
var Machines = map[string]fit.Machine{
	"80 GB": Machine(80), "2 × 80 GB": Machine(80, 80), "40 GB": Machine(40), "24 GB": Machine(24), "8 GB": Machine(8), "none": Machine(),
}

// Model has heads of width 128, and so many bits to a weight.
func Model(layers int, width, feedForward, keyHeads, vocabulary int64, bits float64, thinks bool) *gguf.File {
	bytes := func(weights int64) int64 { return int64(float64(weights) * bits / 8) }
	layer := bytes(width * (2*width + 2*128*keyHeads + 3*feedForward))
	f := &gguf.File{Parts: []string{"model.gguf"}, Context: 32768, Template: map[bool]string{true: "</think>"}[thinks], Shape: gguf.Shape{
		Layers: slices.Repeat([]int64{layer}, layers), Output: bytes(width * vocabulary), CacheBytes: int64(layers) * keyHeads * 128 * 2 * 2,
		Vocabulary: vocabulary, Width: width, FeedForward: feedForward, Heads: width / 128,
	}}
	f.Size = int64(layers)*layer + 2*f.Output
	return f
}

// Machine has 32 GiB of memory, and GPUs of so many GiB, of which the driver takes some.
func Machine(gpus ...int64) fit.Machine {
	m := fit.Machine{Memory: 32 << 30}
	for i, size := range gpus {
		m.GPUs = append(m.GPUs, fit.GPU{Name: fmt.Sprint("CUDA", i), Free: size<<30 - 700<<20})
	}
	return m
}
