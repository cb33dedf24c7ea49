package llama

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"cure/llm/internal/engine"
)

// A Probe is a chat model that is driven without the engine, to check a device.
type Probe struct{ model *model }

// NewProbe loads a model as NewGenerator does, but only once if single is set.
func NewProbe(ctx context.Context, path string, opts Options, single bool) (*Probe, error) {
	wish := opts.wish()
	wish.Single = single
	m, err := loadChat(ctx, path, opts, wish)
	if err != nil {
		return nil, err
	}
	return &Probe{m}, nil
}

// Plan returns how it was loaded.
func (p *Probe) Plan() Plan { return p.model.plan }

// Logits returns, for the first cache of each replica, the logits from a
// fixed script of prompts, forks and rewinds. The replicas run at the same
// time. It needs four slots of 256 tokens.
func (p *Probe) Logits() ([][][]float32, error) {
	var replicas errgroup.Group
	all := make([][][]float32, len(p.model.replicas))
	for i, r := range p.model.replicas {
		replicas.Go(func() (err error) {
			all[i], err = engine.Script(r.rungs[0])
			return err
		})
	}
	return all, replicas.Wait()
}

// Speeds returns the tokens a second at which the first cache decodes each of
// an ascending list of numbers of sequences, which share nothing and hold depth
// tokens. Each is timed for about so long.
func (p *Probe) Speeds(ctx context.Context, sequences []int, depth int, each time.Duration) ([]float64, error) {
	return engine.Speeds(ctx, p.model.replicas[0].rungs[0], sequences, depth, each)
}

// Close frees the model.
func (p *Probe) Close() { p.model.free() }
