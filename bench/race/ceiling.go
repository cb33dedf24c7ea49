package main

import (
	"context"

	"cure/llm/llama"
)

type ceilingJob struct {
	Workload workload
	shape
}

type ceilingCommand struct{}

func (ceilingCommand) Run(ctx context.Context) error {
	return serve(func(job ceilingJob) (lap, error) {
		opts := job.Workload.options()
		opts.Context = job.Bound
		return lap{}, llama.Ceiling(ctx, job.Workload.ChatFile, opts, job.Prefill, job.Decode, job.Depth)
	})
}

func (r *race) runCeiling(ctx context.Context, s shape) (lap, error) {
	l, err := r.child(ctx, "ceiling", ceilingJob{r.workload, s}, nil)
	l.Prefilled, l.Generated = s.Prefill, s.Decode
	return l, err
}
