package llama

import (
	"context"

	"golang.org/x/sync/errgroup"

	"cure/llm/internal/engine"
)

// Ceiling loads a chat model and has it evaluate so many tokens of prompts and
// of replies, the latter at a mean position of depth. It is a bare loop of
// llama_decode in full batches: its time is what a Generator with the same
// options would take if scheduling and sampling cost nothing.
func Ceiling(ctx context.Context, path string, opts Options, prefill, decode, depth int) error {
	m, err := loadChat(ctx, path, opts, opts.wish())
	if err != nil {
		return err
	}
	defer m.free()
	var replicas errgroup.Group
	each := engine.Load{Prefill: prefill / len(m.replicas), Decode: decode / len(m.replicas), Depth: depth}
	for _, r := range m.replicas {
		replicas.Go(func() error { return engine.Ceiling(ctx, r.rungs[0].Decoder, r.rungs[0].Config, each) })
	}
	return replicas.Wait()
}
