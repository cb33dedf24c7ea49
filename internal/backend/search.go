package backend

import (
	"context"
	"fmt"
	"path/filepath"

	"cure/internal/embedcache"
	"cure/internal/journal"
	"cure/llm"
	"cure/retrieval"
)

// An embeddingModel has been found, and is of the right kind as far as can be told.
type embeddingModel struct {
	journal.Model
	takesInstruction bool
	start            func(context.Context) (embedder, error)
}

type embedder interface {
	llm.Embedder
	Shortened() int
	Close()
}

// lazily starts its model only when a text is not in the cache.
type lazily struct {
	model   embeddingModel
	started embedder
}

func (l *lazily) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if l.started == nil {
		e, err := l.model.start(ctx)
		if err != nil {
			return nil, err
		}
		l.started = e
	}
	return l.started.Embed(ctx, texts)
}

func (b *pair) Search(ctx context.Context, search retrieval.Search) ([][]retrieval.Neighbor, error) {
	m := b.embedding
	if !m.takesInstruction {
		if search.Instruction != "" && search.Instruction != retrieval.Instruction {
			b.config.Warn(m.Name + " takes no instruction, so the one in --prompts has no effect")
		}
		search.Instruction = ""
	}
	// A server's name for a model says too little for its vectors to hold on another.
	model := &lazily{model: m}
	cache := embedcache.Open(filepath.Join(b.config.Store.Home, "embeddings"), m.Digest+" "+m.Server, model, b.config.Warn)
	defer cache.Close()
	neighbors, err := search.Run(ctx, cache)
	if model.started != nil {
		b.warnOfShortened(model.started)
		model.started.Close()
	}
	if err != nil {
		return nil, fmt.Errorf("finding neighbors with %s: %w", m.Name, err)
	}
	return neighbors, nil
}

func (b *pair) warnOfShortened(e embedder) {
	limit := "part of a long text"
	if known, ok := e.(interface{ Limit() int }); ok {
		limit = fmt.Sprintf("%d tokens", known.Limit())
	}
	if n := e.Shortened(); n > 0 {
		b.config.Warn(fmt.Sprintf("%s reads only %s, so neighbors were chosen by the beginning of %d longer texts; the chat model gets every question whole",
			b.embedding.Name, limit, n))
	}
}
