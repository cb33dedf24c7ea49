package cli

import (
	"cmp"
	"context"

	"cure/extract"
	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/run"
	"cure/llm"
	"cure/llm/llama"
	"cure/pipeline"
)

const maxNeighbors = 64

// jobFlags are the flags of every command that answers questions.
type jobFlags struct {
	Model      string `group:"Models" default:"${chat}" help:"The chat model: a name from 'cure models', or a GGUF file."`
	EmbedModel string `group:"Models" default:"${embedding}" help:"The model that finds similar questions."`

	Method      string        `group:"Method" default:"cure" enum:"cure" help:"The method: ${enum}."`
	Samples     int           `group:"Method" short:"n" default:"8" help:"Conversations that may vote."`
	Neighbors   int           `group:"Method" default:"1" help:"Similar questions to practice on."`
	EarlyStop   string        `group:"Method" default:"decided" enum:"decided,never" help:"End a vote once it is decided, or never. The answer is the same."`
	Match       extract.Match `group:"Method" default:"meaning" enum:"meaning,paper" help:"${match}"`
	System      *string       `group:"Method" placeholder:"TEXT" help:"The system turn; empty for none. The default suits the data and the model."`
	Temperature float64       `group:"Method" default:"0.6" help:"Sampling temperature, applied before top-p."`
	TopP        float64       `group:"Method" default:"0.8" help:"Share of the probability to sample from."`
	MaxTokens   int           `group:"Method" default:"8192" help:"Most tokens in one reply."`
	Seed        int64         `group:"Method" default:"0" help:"Seed for all samples and tie-breaks."`

	Parallel    int `group:"Resources" placeholder:"N" help:"Replies generated at once (default: 16)."`
	Threads     int `group:"Resources" placeholder:"N" help:"Compute threads (default: all available cores)."`
	Ctx         int `group:"Resources" placeholder:"TOKENS" help:"Most tokens in one conversation (default: what the settings can need)."`
	CacheTokens int `group:"Resources" placeholder:"TOKENS" help:"Size of the KV cache that conversations share (default: up to 2 GiB, or one conversation)."`

	dataFlags
}

// job checks everything that can be checked before a model is loaded. Without
// queries, the data's own questions are to be answered.
func (f jobFlags) job(ctx context.Context, e *env, paths []string, queries ...string) (run.Job, error) {
	job := run.Job{Neighbors: f.Neighbors, Display: e.display, Solver: pipeline.Solver{
		Sampling: llm.Sampling{Temperature: f.Temperature, TopP: f.TopP, MaxTokens: f.MaxTokens},
		Samples:  f.Samples, EarlyStop: pipeline.EarlyStop(f.EarlyStop), Match: f.Match, Seed: f.Seed, Trial: 1,
	}}
	opts := llama.Options{Context: f.Ctx, CacheTokens: f.CacheTokens, Parallel: f.Parallel, Threads: f.Threads, Warn: e.display.Warn}
	err := cmp.Or(job.Solver.Validate(), opts.Validate())
	if err != nil {
		return job, badinput.Errorf("--%w", err)
	}
	if f.Neighbors < 1 || f.Neighbors > maxNeighbors {
		return job, badinput.Errorf("--neighbors must be from 1 to %d", maxNeighbors)
	}

	if job.Data, err = f.read(ctx, e, paths); err != nil {
		return job, err
	}
	if queries == nil {
		queries = []string{job.Data.Rows[0].Text()} // all rows have equally many others
	}
	if err := run.CheckPool(job.Data, queries, f.Neighbors); err != nil {
		return job, err
	}

	if job.Backend, err = backend.Local(ctx, e.store, f.Model, f.EmbedModel, opts); err != nil {
		return job, err
	}
	if f.System != nil {
		job.Solver.System = *f.System
	} else if !job.Backend.Describe().Thinks {
		job.Solver.System = job.Data.System
	}
	return job, nil
}
