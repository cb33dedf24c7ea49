package engine

import (
	"math"
	"testing"
)

// tally describes the steps that reach a Decoder.
type tally struct {
	Decoder
	got                       Load
	positions                 int
	prefillSteps, decodeSteps int
}

func (c *tally) Step(batch []Entry) ([][]float32, error) {
	if batch[0].Logits {
		c.decodeSteps++
		for _, e := range batch {
			c.got.Decode, c.positions = c.got.Decode+1, c.positions+e.Pos
		}
	} else {
		c.got.Prefill, c.prefillSteps = c.got.Prefill+len(batch), c.prefillSteps+1
	}
	return c.Decoder.Step(batch)
}

func TestCeilingEvaluatesTheLoadInFullBatches(t *testing.T) {
	cfg := Config{Parallel: 16, Slots: 16, Batch: 64, Window: 200, Capacity: 3200}
	for _, load := range []Load{{Prefill: 530, Decode: 1160, Depth: 90}, {Prefill: 5301, Decode: 11603, Depth: 150}, {Prefill: 900, Decode: 3000, Depth: 40}} {
		fake := newFake(cfg)
		c := &tally{Decoder: fake}
		if err := Ceiling(t.Context(), c, cfg, load); err != nil || fake.fault != nil {
			t.Fatal(err, fake.fault)
		}
		depth := float64(c.positions) / float64(c.got.Decode)
		if c.got.Prefill != load.Prefill || c.got.Decode != load.Decode || math.Abs(depth/float64(load.Depth)-1) > 0.05 {
			t.Errorf("%+v became %+v at depth %.0f", load, c.got, depth)
		}
		if c.decodeSteps != (load.Decode+15)/16 || c.prefillSteps > load.Prefill/64*5/4+2 {
			t.Errorf("%+v took %d steps to prefill and %d to decode", load, c.prefillSteps, c.decodeSteps)
		}
	}
	for _, load := range []Load{{}, {Prefill: -1, Decode: 5}, {Prefill: 500, Decode: 50, Depth: 300}} {
		if Ceiling(t.Context(), newFake(cfg), cfg, load) == nil {
			t.Errorf("%+v was accepted", load)
		}
	}
}
