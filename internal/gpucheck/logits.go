// Package gpucheck checks a device's logits and measures its speed, on models
// that it generates.
package gpucheck

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"cure/llm/llama"
)

// limit is the Distance that rounding in quantized layers does not reach.
const limit = 0.08

// An Agreement compares one way of loading a model with the CPU's plain attention.
type Agreement struct {
	Case string `json:"case"`
	Plan string `json:"plan"`
	// Distance is the worst of all replicas, or nil if the logits are not numbers.
	Distance *float64 `json:"distance"`
	Limit    float64  `json:"limit"`
	Passed   bool     `json:"passed"`
}

// Logits runs the comparisons on a target, with models that it writes to dir.
func Logits(ctx context.Context, dir string, target llama.Target, warn func(string)) (all []Agreement, _ error) {
	for _, shape := range []Shape{Small, even} {
		some, err := shape.compare(ctx, filepath.Join(dir, "logits.gguf"), target, warn)
		if all = append(all, some...); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (s Shape) compare(ctx context.Context, path string, target llama.Target, warn func(string)) (all []Agreement, _ error) {
	if err := s.write(ctx, path); err != nil {
		return nil, err
	}
	want, _, err := logitsOf(ctx, path, llama.Options{Device: llama.CPU, Attention: llama.PlainAttention, Warn: warn})
	if err != nil {
		return nil, err
	}
	for _, c := range []struct {
		name string
		opts llama.Options
	}{
		{"unified", llama.Options{KVLayout: llama.Unified}},
		{"streams", llama.Options{KVLayout: llama.Streams}},
		{"q8_0 cache", llama.Options{KVType: llama.KVQ8}},
		{"half the layers", llama.Options{GPULayers: new(int(s.Layers / 2))}},
	} {
		c.opts.Device, c.opts.Warn = target, warn
		got, plan, err := logitsOf(ctx, path, c.opts)
		if err != nil {
			return all, err
		}
		if c.opts.GPULayers != nil && plan.Replicas[0].Offloaded() == 0 {
			continue
		}
		worst := 0.0
		for _, rows := range got {
			worst = max(worst, Distance(rows, want[0]))
		}
		a := Agreement{Case: fmt.Sprintf("%d heads to a key, %s", s.Heads/s.KeyHeads, c.name), Plan: plan.String(), Limit: limit, Passed: worst < limit}
		if worst < math.Inf(1) {
			a.Distance = &worst
		}
		all = append(all, a)
	}
	return all, nil
}

func logitsOf(ctx context.Context, path string, opts llama.Options) ([][][]float32, llama.Plan, error) {
	opts.Context, opts.Plain = 256, true
	p, err := llama.NewProbe(ctx, path, opts, false)
	if err != nil {
		return nil, llama.Plan{}, err
	}
	defer p.Close()
	logits, err := p.Logits()
	return logits, p.Plan(), err
}

// Distance is the worst row's root mean square difference, over that row's own spread.
func Distance(got, want [][]float32) (worst float64) {
	for i := range want {
		var off, sum, squares float64
		for k, w := range want[i] {
			off, sum, squares = off+math.Pow(float64(got[i][k]-w), 2), sum+float64(w), squares+float64(w*w)
		}
		worst = max(worst, math.Sqrt(off/(squares-sum*sum/float64(len(want[i])))))
	}
	return worst
}
