package cli

import (
	"cmp"
	"context"
	"fmt"

	"cure/extract"
	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/internal/run"
	"cure/llm"
	"cure/pipeline"
)

const (
	maxNeighbors = 64
	// maxInFlight bounds --parallel on a server.
	maxInFlight = 4096
)

// jobFlags are the flags of every command that answers questions.
type jobFlags struct {
	Model        string  `group:"Models" placeholder:"NAME" help:"The chat model: a name from 'cure models', a GGUF file, ollama:NAME, or the server's name for it (default: ${chat})."`
	EmbedModel   string  `group:"Models" placeholder:"NAME" help:"The model that finds similar questions (default: ${embedding})."`
	EmbedBackend *string `group:"Models" placeholder:"BACKEND" enum:"llama,ollama,openai" help:"Where that model runs (default: as --backend)."`
	EmbedURL     string  `group:"Models" placeholder:"URL" help:"The address of its server (default: as --url, on the same backend)."`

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

	Parallel    int `group:"Resources" placeholder:"N" help:"Replies generated at once (default: 16, or what suits the server)."`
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
	if err := job.Solver.Validate(); err != nil {
		return job, badinput.Errorf("--%w", err)
	}
	config, err := f.config(e)
	if err != nil {
		return job, err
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

	if job.Backend, err = backend.Open(ctx, config); err != nil {
		return job, err
	}
	announce(e, job.Backend.Describe())
	if f.System != nil {
		job.Solver.System = *f.System
	} else if !job.Backend.Describe().Thinks {
		job.Solver.System = job.Data.System
	}
	return job, nil
}

func (f jobFlags) config(e *env) (backend.Config, error) {
	c, err := e.config()
	if err != nil {
		return c, err
	}
	c.Embedding = c.Chat
	if f.EmbedBackend != nil && *f.EmbedBackend != c.Chat.Backend {
		c.Embedding = backend.Place{Backend: *f.EmbedBackend}
	}
	c.Chat.Model, c.Embedding.Model, c.Embedding.URL = f.Model, f.EmbedModel, cmp.Or(f.EmbedURL, c.Embedding.URL)
	c.Context, c.CacheTokens, c.Threads = f.Ctx, f.CacheTokens, f.Threads
	served := c.Chat.Backend != backend.Llama
	if !served {
		c.Parallel = f.Parallel
	}
	if err := c.Validate(); err != nil {
		return c, badinput.Errorf("--%w", err)
	}
	switch c.Parallel = f.Parallel; {
	case c.Embedding.Backend == backend.Llama && f.EmbedURL != "":
		return c, badinput.Errorf("--embed-url names a server: add --embed-backend ollama or --embed-backend openai")
	case f.Parallel < 0 || f.Parallel > maxInFlight:
		return c, badinput.Errorf("--parallel must be from 1 to %d", maxInFlight)
	case served && f.CacheTokens > 0:
		e.display.Warn("--cache-tokens has no effect: the server sizes its own cache")
	}
	if f.Threads > 0 && c.Chat.Backend == backend.OpenAI && c.Embedding.Backend == backend.OpenAI {
		e.display.Warn("--threads has no effect: the server chooses its own")
	}
	return c, nil
}

// announce says where the questions will go, before any has gone.
func announce(e *env, d backend.Description) {
	for _, m := range []journal.Model{d.Chat, d.Embedding} {
		if m.Server != "" {
			e.display.Line(fmt.Sprintf("%s runs on %s", m.Name, m.Server))
		}
	}
	for _, deviation := range d.Deviations {
		e.display.Line("note: " + deviation)
	}
}
