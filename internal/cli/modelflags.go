package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/internal/run"
	"cure/llm/llama"
	"cure/pipeline"
)

const (
	// maxInFlight bounds --parallel on a server.
	maxInFlight = 4096
	// selfScorer is the --scorer-model that means the chat model.
	selfScorer = "self"
)

// modelFlags choose a job's models, and what they may use.
type modelFlags struct {
	Model        string  `group:"Models" placeholder:"NAME" predictor:"model" help:"The chat model: a name from 'cure models', a GGUF file, ollama:NAME, or the server's name for it (default: ${chat})."`
	EmbedModel   string  `group:"Models" placeholder:"NAME" predictor:"model" help:"The model that finds similar questions (default: ${embedding})."`
	EmbedBackend *string `group:"Models" placeholder:"BACKEND" enum:"llama,ollama,openai" help:"Where that model runs (default: as --backend)."`
	EmbedURL     string  `group:"Models" placeholder:"URL" help:"The address of its server (default: as --url, on the same backend)."`
	ScorerModel  string  `group:"Models" placeholder:"NAME" help:"A GGUF reward model in Math-Shepherd's format, for best-of-n and mcts (default: self, the chat model)."`

	resourceFlags
}

func (f modelFlags) config(e *env) (backend.Config, error) {
	c, err := e.config()
	if err != nil {
		return c, err
	}
	c.Embedding = c.Chat
	if f.EmbedBackend != nil && *f.EmbedBackend != c.Chat.Backend {
		c.Embedding = backend.Place{Backend: *f.EmbedBackend}
	}
	c.Chat.Model, c.Embedding.Model, c.Embedding.URL = f.Model, f.EmbedModel, cmp.Or(f.EmbedURL, c.Embedding.URL)
	if c.Options = f.options(e); c.Chat.Backend != backend.Llama {
		c.Parallel = 0 // which has another limit there
	}
	if err := c.Validate(); err != nil {
		return c, badinput.Errorf("--%w", err)
	}
	switch c.Parallel = f.Parallel; {
	case c.Embedding.Backend == backend.Llama && f.EmbedURL != "":
		return c, badinput.Errorf("--embed-url names a server: add --embed-backend ollama or --embed-backend openai")
	case f.Parallel < 0 || f.Parallel > maxInFlight:
		return c, badinput.Errorf("--parallel must be from 1 to %d", maxInFlight)
	}
	return c, nil
}

// open gives a job the models that its parts need, and no others.
func (f jobFlags) open(ctx context.Context, e *env, job *run.Job) error {
	c, err := f.config(e)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(job.Parts, func(p run.Part) bool { return p.Wants(pipeline.Similar) || p.Wants(pipeline.Labeled) }) {
		c.Embedding = backend.Place{}
	}
	if slices.ContainsFunc(job.Parts, func(p run.Part) bool { return p.Shepherd && p.Any(func(m pipeline.Method) bool { return m.Scores }) }) {
		c.Scorer = f.ScorerModel
	}
	f.warnOfIdleFlags(e, c)
	if job.Backend, err = backend.Open(ctx, c); err != nil {
		return err
	}
	d := job.Backend.Describe()
	if f.Think == "on" && !d.Thinks {
		return badinput.Errorf("--think on: %s is not known to be a thinking model; leave the flag out, or choose one such as qwen3-8b", d.Chat.Name)
	}
	// An OpenAI-style server's model may think although its name does not say so.
	job.Solver.NoThinking = f.Think == "off" && (d.Thinks || d.Name == backend.OpenAI)
	announce(e, d)
	return nil
}

func (f modelFlags) warnOfIdleFlags(e *env, c backend.Config) {
	if c.Chat.Backend != backend.Llama && f.CacheTokens > 0 {
		e.display.Warn("--cache-tokens has no effect: the server sizes its own cache")
	}
	if c.Chat.Backend != backend.Llama && (f.BatchTokens > 0 || f.KVLayout != "" || f.Attention != "" || f.NoRepack) {
		e.display.Warn("--batch-tokens, --kv-layout, --attention and --no-repack have no effect on a server's model")
	}
	if c.Chat.Backend != backend.Llama && (f.GPULayers != nil || f.KVType != "" || f.Device != llama.Auto) {
		e.display.Warn("--device, --gpu-layers and --kv-type have no effect on a server's model")
	}
	if f.Threads > 0 && c.Chat.Backend == backend.OpenAI && cmp.Or(c.Embedding.Backend, backend.OpenAI) == backend.OpenAI && c.Scorer == "" {
		e.display.Warn("--threads has no effect: the server chooses its own")
	}
	if f.ScorerModel != "" && f.ScorerModel != selfScorer && c.Scorer == "" {
		e.display.Warn("--scorer-model has no effect: no method here has its steps scored by it")
	}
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
