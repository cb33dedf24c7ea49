package llama

import (
	"context"
	"fmt"

	"cure/internal/gguf"
	"cure/llm/internal/engine"
)

// load opens a model that generates text, and sizes a context for it.
func load(ctx context.Context, path string, opts Options) (_ *gguf.File, _ *decoder, limits engine.Config, _ error) {
	if err := opts.Validate(); err != nil {
		return nil, nil, limits, err
	}
	file, err := gguf.Open(path)
	if err != nil {
		return nil, nil, limits, err
	}
	check := file.CheckChat
	if opts.Plain {
		check, file.Template = file.CheckText, ""
	}
	if err := check(); err != nil {
		return nil, nil, limits, err
	}
	if limits, err = opts.limits(file, Describe().Memory()); err != nil {
		return nil, nil, limits, err
	}
	w, err := loadWeights(ctx, file, opts)
	if err != nil {
		return nil, nil, limits, err
	}
	d, err := newChatDecoder(w, &limits, opts)
	if err != nil {
		w.free()
	}
	return file, d, limits, err
}

// newChatDecoder completes the limits with what only the loaded model can tell.
func newChatDecoder(w *weights, limits *engine.Config, opts Options) (*decoder, error) {
	if !w.autoregressive() {
		return nil, fmt.Errorf("%s is an encoder or diffusion model, which cannot be run here: use a chat model such as qwen2.5-7b", w.path)
	}
	limits.Ends = func(t engine.Token) bool { return w.vocab.ends[t] }
	if limits.NoReuse = !w.reusable(); limits.NoReuse {
		// Such a model pays for each slot, and makes another pass at each gap between slots.
		limits.Slots, limits.Tile = limits.Parallel, 0
		if opts.KVLayout == Streams { // llama.cpp would give each stream the whole capacity
			return nil, fmt.Errorf("%s is a recurrent or hybrid model, which cannot use streams: leave out --kv-layout", w.path)
		}
	}
	l := layout{capacity: limits.Capacity, batch: limits.Batch, slots: limits.Slots, threads: limits.Threads, attention: opts.Attention}
	if l.streams = opts.KVLayout == Streams; l.streams {
		l.batch += l.slots
	}
	l.microBatch = l.batch
	return newDecoder(w, l)
}

// arranged returns the decoder behind whatever suits batches to its layout.
func (d *decoder) arranged(limits engine.Config) engine.Decoder {
	if d.streams {
		return engine.Streams(d, limits)
	}
	return d
}
