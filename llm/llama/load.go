package llama

import (
	"context"
	"errors"
	"fmt"

	"cure/internal/fit"
	"cure/internal/gguf"
	"cure/llm/internal/engine"
)

// A Plan says where a model's layers go, and how large its KV caches are. Its
// String is one line.
type Plan = fit.Plan

// Fit returns the plan that NewGenerator would try first, without loading the weights.
func Fit(path string, opts Options) (Plan, error) {
	file, err := openChat(path, opts)
	if err != nil {
		return Plan{}, err
	}
	machine, err := opts.machine()
	if err != nil {
		return Plan{}, err
	}
	return fit.For(file, machine, opts.wish())
}

// A model is loaded as its plan says.
type model struct {
	file     *gguf.File
	plan     Plan
	replicas []*replica
}

// A replica is one copy of the weights, with a decoder for each cache.
type replica struct {
	weights  *weights
	decoders []*decoder
	rungs    []engine.Rung // of a chat model: the decoders as the engine uses them
}

// A furnisher gives a replica that has its weights its decoders.
type furnisher func(*replica, Plan, fit.Replica) error

// place loads a model by the first plan for which memory can be had.
func place(ctx context.Context, file *gguf.File, opts Options, wish fit.Wish, furnish furnisher) (*model, error) {
	machine, err := opts.machine()
	if err != nil {
		return nil, err
	}
	m := &model{file: file}
	return m, fit.Load(file, machine, wish, opts.warn, func(plan Plan) error { return m.load(ctx, plan, opts, furnish) })
}

func (m *model) load(ctx context.Context, plan Plan, opts Options, furnish furnisher) error {
	m.plan = plan
	for _, warning := range plan.Warnings {
		opts.warn(warning)
	}
	for _, planned := range plan.Replicas {
		w, err := loadWeights(ctx, m.file, opts, planned)
		if err == nil {
			m.replicas = append(m.replicas, &replica{weights: w})
			err = furnish(m.replicas[len(m.replicas)-1], plan, planned)
		}
		if err != nil {
			m.free()
			return err
		}
	}
	return nil
}

// free leaves alone what llama.cpp's threads may still be reading after a broken call.
func (m *model) free() {
	for _, r := range m.replicas {
		whole := true
		for _, d := range r.decoders {
			whole = whole && d.broken == nil
		}
		if whole {
			for _, d := range r.decoders {
				d.free()
			}
			r.weights.free()
		}
	}
	m.replicas = nil
}

func (r *replica) add(l layout) (*decoder, error) {
	d, err := newDecoder(r.weights, l)
	if err == nil {
		r.decoders = append(r.decoders, d)
	}
	return d, err
}

func openChat(path string, opts Options) (*gguf.File, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	file, err := gguf.Open(path)
	if err != nil {
		return nil, err
	}
	if opts.Plain {
		file.Template = ""
		return file, file.CheckText()
	}
	return file, file.CheckChat()
}

var errNoReuse = errors.New("the plan counts on reusing a cache that cannot be rewound")

// loadChat opens a model that generates text.
func loadChat(ctx context.Context, path string, opts Options, wish fit.Wish) (*model, error) {
	file, err := openChat(path, opts)
	if err != nil {
		return nil, err
	}
	opts = opts.warningOnce()
	m, err := place(ctx, file, opts, wish, opts.furnishChat)
	if errors.Is(err, errNoReuse) { // which the header did not show
		wish.NoReuse = true
		return place(ctx, file, opts, wish, opts.furnishChat)
	}
	return m, err
}

func (o Options) furnishChat(r *replica, plan Plan, planned fit.Replica) error {
	const (
		// cpuTile is the number of tokens that ggml's quantized CPU kernels multiply at once.
		cpuTile = 4
		// A pass through the model costs about as much as so many more tokens in one.
		cpuGap, gpuGap = 4, 32
	)
	w := r.weights
	switch {
	case !w.autoregressive():
		return fmt.Errorf("%s is an encoder or diffusion model, which cannot be run here: use a chat model such as qwen2.5-7b", w.path)
	case !plan.NoReuse && !w.reusable(plan.Context):
		return errNoReuse
	}
	for _, c := range planned.Caches {
		cfg := engine.Config{
			Parallel: min(planned.Parallel, c.Slots), Slots: c.Slots, Batch: plan.Batch, Gap: cpuGap, Capacity: c.Tokens, Window: c.Context,
			NoReuse: plan.NoReuse, Threads: max(threads(o.Threads)/len(plan.Replicas), 1), Ends: func(t engine.Token) bool { return w.vocab.ends[t] },
		}
		l := layout{
			capacity: c.Tokens, batch: plan.Batch, slots: c.Slots, threads: cfg.Threads,
			streams: c.Streams, onHost: c.OnHost, attention: o.Attention, kvType: KVType(plan.KVType),
		}
		switch {
		case !w.onCPU && !c.OnHost:
			cfg.Gap, l.threads = gpuGap, min(l.threads, 4) // which would be started for every step, to look up its tokens
		case !w.onGPU && !c.Streams && !plan.NoReuse: // the others would pay for the gaps
			cfg.Tile = cpuTile
		}
		if c.Streams {
			l.batch += l.slots
		}
		l.microBatch = l.batch
		d, err := r.add(l)
		if err != nil {
			return err
		}
		rung := engine.Rung{Decoder: d, Config: cfg}
		if c.Streams {
			rung.Decoder = engine.Streams(d, cfg)
		}
		r.rungs = append(r.rungs, rung)
	}
	return nil
}
