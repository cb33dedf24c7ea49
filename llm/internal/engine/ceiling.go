package engine

import (
	"context"
	"fmt"
)

// A Load is the work of a run, reduced to its size.
type Load struct {
	// Prefill and Decode count the tokens of prompts and of replies.
	Prefill, Decode int
	// Depth is the mean position of a decoded token.
	Depth int
}

// Ceiling evaluates a load with no scheduling and no sampling. Parallel
// sequences fork from one trunk, are prefilled in full batches, and then
// advance in step, as many times over as the cache requires.
func Ceiling(ctx context.Context, d Decoder, cfg Config, load Load) error {
	cfg.Parallel -= cfg.leftOver(cfg.Parallel)
	lap, trunk, err := load.plan(cfg)
	if err != nil {
		return err
	}
	b := bare{decoder: d, held: make([]int, cfg.Parallel)}
	if err := b.feed(ctx, trunk, 0, 1, cfg.Batch, false); err != nil {
		return err
	}
	for slot := 1; slot < cfg.Parallel && trunk > 0; slot++ {
		d.Fork(0, Slot(slot), trunk)
		b.held[slot] = trunk
	}
	for load.Prefill -= trunk; load.Prefill+load.Decode > 0; {
		prefill, decode := min(lap.Prefill, load.Prefill), min(lap.Decode, load.Decode)
		if err := b.feed(ctx, prefill, 0, cfg.Parallel, cfg.Batch, false); err != nil {
			return err
		}
		if err := b.feed(ctx, decode, 0, cfg.Parallel, cfg.Parallel, true); err != nil {
			return err
		}
		load.Prefill, load.Decode = load.Prefill-prefill, load.Decode-decode
		for slot := range b.held {
			d.Trim(Slot(slot), trunk)
			b.held[slot] = trunk
		}
	}
	return nil
}

// plan returns the largest part of the load that fits the cache at its depth,
// and the length of the trunk that brings it there.
func (l Load) plan(cfg Config) (lap Load, trunk int, _ error) {
	for laps := 1; laps <= l.Decode && l.Prefill >= 0; laps++ {
		each := func(tokens int) int { return (tokens + laps*cfg.Parallel - 1) / (laps * cfg.Parallel) }
		prefill, decode := each(l.Prefill), each(l.Decode)
		// The trunk is prefilled too, and so shortens what each sequence adds.
		for trunk = 0; trunk < l.Prefill && trunk+prefill+decode/2 < l.Depth && !cfg.NoReuse; {
			trunk++
			prefill = each(l.Prefill - trunk)
		}
		longest := trunk + prefill + decode
		if trunk+prefill+decode/2 <= l.Depth && longest <= cfg.Window && trunk+cfg.Parallel*(prefill+decode) <= cfg.Capacity {
			return Load{Prefill: prefill * cfg.Parallel, Decode: decode * cfg.Parallel}, trunk, nil
		}
	}
	return lap, 0, fmt.Errorf("%d tokens of prompts and %d of replies cannot be evaluated at depth %d in a context of %d", l.Prefill, l.Decode, l.Depth, cfg.Window)
}

type bare struct {
	decoder Decoder
	held    []int // tokens in each slot
	batch   []Entry
}

// feed deals tokens to a range of slots in turn, so many in a step.
func (b *bare) feed(ctx context.Context, tokens, from, to, step int, logits bool) error {
	for dealt := 0; dealt < tokens; {
		if err := ctx.Err(); err != nil {
			return err
		}
		for b.batch = b.batch[:0]; len(b.batch) < step && dealt < tokens; dealt++ {
			slot := from + dealt%(to-from)
			// Any ordinary token costs the same, and every vocabulary has these.
			b.batch = append(b.batch, Entry{Slot: Slot(slot), Token: Token(32 + dealt%97), Pos: b.held[slot], Logits: logits})
			b.held[slot]++
		}
		if _, err := b.decoder.Step(b.batch); err != nil {
			return err
		}
	}
	return nil
}
