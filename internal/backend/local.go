package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cure/internal/badinput"
	"cure/internal/gguf"
	"cure/internal/journal"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
	"cure/retrieval"
)

type local struct {
	description     Description
	chat, embedding *gguf.File
	opts            llama.Options
}

// Local returns the in-process backend, once it has found both models on disk
// and of the right kinds. opts.Warn must be set.
func Local(ctx context.Context, store *models.Store, chatName, embeddingName string, opts llama.Options) (Backend, error) {
	b := &local{description: Description{Name: "llama"}, opts: opts}
	var chatErr, embeddingErr error
	b.description.Chat, b.chat, chatErr = find(ctx, store, chatName, (*gguf.File).CheckChat)
	b.description.Embedding, b.embedding, embeddingErr = find(ctx, store, embeddingName, (*gguf.File).CheckEmbedding)
	if err := errors.Join(opts.Validate(), chatErr, embeddingErr); err != nil {
		return nil, badinput.Mark(err)
	}
	b.description.Thinks = b.chat.Thinks()
	return b, nil
}

func find(ctx context.Context, store *models.Store, name string, check func(*gguf.File) error) (journal.Model, *gguf.File, error) {
	m, err := store.Find(ctx, name)
	if err != nil {
		return journal.Model{}, nil, err
	}
	file, err := gguf.Open(m.Path)
	if err != nil {
		return journal.Model{}, nil, err
	}
	return journal.Model{Name: m.Name, Digest: m.Digest}, file, check(file)
}

func (b *local) Describe() Description { return b.description }

func (b *local) Search(ctx context.Context, search retrieval.Search) ([][]retrieval.Neighbor, error) {
	embedder, err := llama.NewEmbedder(ctx, b.embedding.Path(), b.opts)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	defer embedder.Close()
	if embedder.TakesInstruction() {
		search.Instruction = retrieval.Instruction
	}
	neighbors, err := search.Run(ctx, embedder)
	if n := embedder.Shortened(); n > 0 && err == nil {
		b.opts.Warn(fmt.Sprintf("%s reads only %d tokens, so neighbors were chosen by the beginning of %d longer texts; the chat model gets every question whole",
			b.description.Embedding.Name, embedder.Limit(), n))
	}
	return neighbors, err
}

func (b *local) Start(ctx context.Context, tokens int) (Generator, error) {
	opts := b.opts
	if opts.Context > b.chat.Context {
		opts.Warn(fmt.Sprintf("--ctx %d is lowered to the %d tokens that %s was trained on", opts.Context, b.chat.Context, b.description.Chat.Name))
	}
	if opts.Context == 0 {
		opts.Context = b.fit(min(tokens, b.chat.Context, cmp.Or(opts.CacheTokens, tokens)))
	}
	g, err := llama.NewGenerator(ctx, b.chat.Path(), opts)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	advice := "lower --max-tokens or --neighbors, shorten the question, or use a model with a longer context"
	if g.Context() < b.chat.Context {
		advice = fmt.Sprintf("raise --ctx and any --cache-tokens (the model takes %d), or lower --max-tokens", b.chat.Context)
	}
	return advised{g, b.description.Chat.Name, advice}, nil
}

// fit lowers an estimated context to what memory has room for, so that a
// question that is too long fails alone.
func (b *local) fit(tokens int) int {
	const least = 1024 // below this, the model itself is too large
	room := int((llama.Describe().Memory()*3/4 - b.chat.Size) / max(b.chat.CacheBytes, 1))
	if room >= tokens || room < least {
		return tokens
	}
	b.opts.Warn(fmt.Sprintf("memory has room for conversations of %d tokens; a question that needs more will fail", room))
	return room
}

// advised adds to errors what the user can do about them.
type advised struct {
	*llama.Generator
	name, advice string
}

func (g advised) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := g.Generator.Generate(ctx, req)
	if errors.Is(err, llm.ErrTooLong) {
		err = fmt.Errorf("%w; %s", err, g.advice)
	}
	if errors.Is(err, llm.ErrUnusable) {
		err = badinput.Errorf("%s: %w", g.name, err)
	}
	return reply, err
}
