package llama

import (
	"context"

	"cure/llm/internal/engine"
)

// Ceiling loads a chat model and has it evaluate so many tokens of prompts and
// of replies, the latter at a mean position of depth. It is a bare loop of
// llama_decode in full batches: its time is what a Generator with the same
// options would take if scheduling and sampling cost nothing.
func Ceiling(ctx context.Context, path string, opts Options, prefill, decode, depth int) error {
	_, d, limits, err := load(ctx, path, opts)
	if err != nil {
		return err
	}
	defer d.free()
	return engine.Ceiling(ctx, d.arranged(limits), limits, engine.Load{Prefill: prefill, Decode: decode, Depth: depth})
}
