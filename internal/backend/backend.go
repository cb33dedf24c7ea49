// Package backend gives a run its two models, one after the other, so that
// they need not fit in memory together.
package backend

import (
	"context"

	"cure/internal/journal"
	"cure/llm"
	"cure/retrieval"
)

// A Backend is a place where a chat model and an embedding model can run.
type Backend interface {
	Describe() Description
	// Search runs a search with the embedding model, and its instruction if it takes one.
	Search(context.Context, retrieval.Search) ([][]retrieval.Neighbor, error)
	// Start readies the chat model for conversations of up to so many tokens.
	Start(ctx context.Context, tokens int) (Generator, error)
}

// A Description is known before any model is loaded.
type Description struct {
	Name            string
	Chat, Embedding journal.Model
	// Thinks says that the chat model reasons in a thinking block.
	Thinks bool
}

// A Generator is a started chat model.
type Generator interface {
	llm.Generator
	// Parallel returns the most replies that it generates at once.
	Parallel() int
	// Tokens counts the prompt tokens evaluated and the tokens generated so far.
	Tokens() (prefilled, generated int64)
	Close()
}
