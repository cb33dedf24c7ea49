package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Script puts an empty cache through prompts, forks, rewinds and steps of four
// sequences, which scatter their cells over it, and returns the logits.
func Script(d Decoder) (rows [][]float32, err error) {
	rng, held := rand.New(rand.NewPCG(5, 6)), make([]int, 4)
	step := func(counts ...int) {
		if err != nil {
			return
		}
		var batch []Entry
		for slot, n := range counts {
			for i := range n {
				batch = append(batch, Entry{Slot: Slot(slot), Token: 40 + rng.Int32N(200), Pos: held[slot], Logits: i%16 == 0 || i == n-1})
				held[slot]++
			}
		}
		var logits [][]float32
		logits, err = d.Step(batch)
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
	return rows, err
}

// Speeds times the steps of ever more sequences in an empty cache, each with
// depth tokens of its own, and returns tokens a second.
func Speeds(ctx context.Context, r Rung, sequences []int, depth int, each time.Duration) (speeds []float64, _ error) {
	most := slices.Max(sequences)
	room := min(r.Window, r.Capacity/most) - depth
	if most > r.Parallel || room < 2 {
		return nil, fmt.Errorf("the cache has no room for %d sequences of %d tokens", most, depth)
	}
	b := bare{decoder: r.Decoder, held: make([]int, most)}
	for _, n := range sequences {
		first := slices.Index(b.held, 0)
		if err := b.feed(ctx, (n-first)*depth, first, n, r.Batch, false); err != nil {
			return nil, err
		}
		// The first step builds the graph, and waits for a GPU to finish the prompts.
		steps, started := -1, time.Now()
		for ; steps < 1 || steps < room-1 && time.Since(started) < each; steps++ {
			if err := b.feed(ctx, n, 0, n, n, true); err != nil {
				return nil, err
			}
			if steps < 0 {
				started = time.Now()
			}
		}
		speeds = append(speeds, float64(n*steps)/time.Since(started).Seconds())
		for slot := range n {
			r.Trim(Slot(slot), depth)
			b.held[slot] = depth
		}
	}
	return speeds, nil
}
