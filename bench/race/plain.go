package main

import (
	"context"

	"cure/internal/backend"
	"cure/internal/dataset"
	"cure/internal/localserver"
	"cure/models"
	"cure/pipeline"
	"cure/retrieval"
)

// The names under which Ollama is given the models.
const chatTag, embedTag = "race-chat", "race-embed"

// A plainJob is the paper's protocol: one question after another, each with
// all its conversations at once, and with every turn generated.
type plainJob struct {
	Workload workload
	// Server is the kind of backend at URL, or empty for the engine in this process.
	Server, URL string
	// Tokens is what a conversation may need. Context, if set, keeps Ollama from rounding that up.
	Tokens, Context int
}

type plainCommand struct{}

func (plainCommand) Run(ctx context.Context) error {
	return serve(func(job plainJob) (lap, error) { return job.run(ctx) })
}

func (job plainJob) open(ctx context.Context) (backend.Backend, error) {
	store, err := models.FromEnvironment()
	if err != nil {
		return nil, err
	}
	w := job.Workload
	c := backend.Config{Store: store, Options: w.options()}
	c.Chat, c.Embedding = backend.Place{Backend: backend.Llama, Model: w.Model}, backend.Place{Backend: backend.Llama, Model: w.EmbedModel}
	switch c.Context = job.Context; job.Server {
	case backend.OpenAI: // which has only the chat model
		c.Chat, c.Parallel = backend.Place{Backend: backend.OpenAI, URL: job.URL}, w.Samples
	case backend.Ollama:
		c.Chat, c.Embedding = backend.Place{Backend: backend.Ollama, URL: job.URL, Model: chatTag}, backend.Place{Backend: backend.Ollama, URL: job.URL, Model: embedTag}
		c.Parallel = w.Samples
	}
	return backend.Open(ctx, c)
}

func (job plainJob) run(ctx context.Context) (l lap, _ error) {
	w := job.Workload
	set, err := dataset.Read(dataset.Options{}, w.QuestionFile)
	if err != nil {
		return l, err
	}
	b, err := job.open(ctx)
	if err != nil {
		return l, err
	}
	neighbors, err := b.Search(ctx, retrieval.Search{Pool: set.Texts(), Queries: set.Texts(), K: 1, Instruction: retrieval.Instruction})
	if err != nil {
		return l, err
	}
	model, err := b.Start(ctx, job.Tokens)
	if err != nil {
		return l, err
	}
	defer model.Close()
	solver := pipeline.Solver{Generator: model, Sampling: w.sampling(), Samples: w.Samples, EarlyStop: pipeline.Never, System: w.System}
	for i, row := range set.Rows {
		result, err := solver.CURE(ctx, row.Question, []pipeline.Question{set.Rows[neighbors[i][0].Index].Question})
		if err != nil {
			return l, err
		}
		l.Generations += 2*len(result.Rounds[0].Lessons) + len(result.Vote.Samples)
	}
	prefilled, generated := model.Tokens()
	l.Prefilled, l.Generated, l.Notes = int(prefilled), int(generated), b.Describe().Deviations
	return l, nil
}

func (r *race) runPlain(ctx context.Context, job plainJob, server *localserver.Server) (lap, error) {
	job.Workload = r.workload
	return r.child(ctx, "plain", job, server)
}
