// Package backend gives a run its two models, each in this process or on a
// server. They are used one after the other, so they need not fit in memory together.
package backend

import (
	"cmp"
	"context"
	"errors"
	"time"

	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
	"cure/retrieval"
)

// A Backend is where a chat model and an embedding model run.
type Backend interface {
	Describe() Description
	// Search runs a search with the embedding model. Its instruction is left
	// out if the model takes none.
	Search(context.Context, retrieval.Search) ([][]retrieval.Neighbor, error)
	// Start readies the chat model for conversations of up to so many tokens.
	Start(ctx context.Context, tokens int) (Generator, error)
	// StartScorer does the same for the reward model, which takes llm.Plain texts.
	StartScorer(ctx context.Context, tokens int) (Generator, error)
	// Supports tells, before Start, whether the chat model can honor the
	// optional fields of a request. If not, the error wraps llm.ErrUnsupported.
	Supports(ctx context.Context, req llm.Request, tokens int) error
}

// A Description is known before any model is loaded.
type Description struct {
	// Name is the chat model's kind of backend, and EmbedName the embedding model's.
	Name, EmbedName string
	// Embedding and Scorer are zero unless they were asked for.
	Chat, Embedding, Scorer journal.Model
	// Thinks says that the chat model reasons in a thinking block.
	Thinks bool
	// Deviations say where the chat model is not run as in the paper.
	Deviations []string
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

// The kinds of backend.
const (
	Llama  = "llama"
	Ollama = "ollama"
	OpenAI = "openai"
)

// A Place says which model runs where.
type Place struct {
	// Backend is one of the kinds above. An empty URL is the environment's.
	Backend, URL string
	// An empty Model is the default one, or else an OpenAI-style server's only one.
	Model string
}

// A Config is what Open needs. Zero chooses each default.
type Config struct {
	// An Embedding without a Backend is not needed.
	Chat, Embedding Place
	// Scorer, if set, names a reward model, which runs in this process.
	Scorer string
	Store  *models.Store
	// Options apply as far as each backend has them. Warn must be set.
	llama.Options
	// Note, if set, is told how each model in this process was loaded.
	Note func(string)
	// Timeout and Attempts are those of an llm.Endpoint.
	Timeout  time.Duration
	Attempts int
}

// A chatModel has been found, and is of the right kind.
type chatModel struct {
	journal.Model
	thinks     bool
	deviations []string
	// supports is nil if only a request can tell.
	supports func(llm.Request) error
	start    func(ctx context.Context, tokens int) (Generator, error)
}

// A host is this process or a server.
type host interface {
	chat(ctx context.Context, name string) (chatModel, error)
	// embedding is told the chat model's name if that has the same host.
	embedding(ctx context.Context, name, beside string) (embeddingModel, error)
}

func (c Config) connect(ctx context.Context, p Place) (host, error) {
	switch p.Backend {
	case Ollama:
		return c.connectOllama(ctx, p.URL)
	case OpenAI:
		return c.connectOpenAI(ctx, p.URL)
	}
	return c.local(), c.Device.Check()
}

func (c Config) local() local { return local{c.Store, c.Options, c.Note} }

// Open finds both models, and checks that they are of the right kinds.
func Open(ctx context.Context, c Config) (Backend, error) {
	b, err := open(ctx, c)
	return b, blame(err)
}

// blame marks an error as bad input, unless it is a server's failure.
func blame(err error) error {
	if errors.Is(err, llm.ErrUnavailable) {
		return err
	}
	return badinput.Mark(err)
}

func open(ctx context.Context, c Config) (Backend, error) {
	b := &pair{config: c}
	var scorerErr error
	if c.Scorer != "" { // first, so that the chat model leaves it room
		b.scorer, c.Reserve, scorerErr = c.local().scorer(ctx, c.Scorer)
	}
	chatHost, err := c.connect(ctx, c.Chat)
	if err != nil {
		return nil, err
	}
	var chatErr error
	b.chat, chatErr = chatHost.chat(ctx, c.Chat.Model)

	embeddingHost, beside := chatHost, b.chat.Name
	if c.Embedding.Backend != c.Chat.Backend || c.Embedding.URL != c.Chat.URL {
		beside = ""
		embeddingHost, err = c.connect(ctx, c.Embedding)
	}
	if err == nil && c.Embedding.Backend != "" && (chatErr == nil || c.Embedding.Backend != OpenAI) {
		b.embedding, err = embeddingHost.embedding(ctx, c.Embedding.Model, beside)
	}
	if err := errors.Join(chatErr, err, scorerErr); err != nil {
		return nil, err
	}
	return b, nil
}

type pair struct {
	config       Config
	chat, scorer chatModel
	embedding    embeddingModel
}

func (b *pair) Describe() Description {
	return Description{
		Name: b.config.Chat.Backend, EmbedName: b.config.Embedding.Backend,
		Chat: b.chat.Model, Embedding: b.embedding.Model, Scorer: b.scorer.Model, Thinks: b.chat.thinks, Deviations: b.chat.deviations,
	}
}

func (b *pair) Start(ctx context.Context, tokens int) (Generator, error) {
	return b.chat.start(ctx, tokens)
}

func (b *pair) StartScorer(ctx context.Context, tokens int) (Generator, error) {
	return b.scorer.start(ctx, tokens)
}

func (b *pair) Supports(ctx context.Context, req llm.Request, tokens int) error {
	if b.chat.supports != nil {
		return b.chat.supports(req)
	}
	g, err := b.Start(ctx, tokens)
	if err != nil {
		return err
	}
	defer g.Close()
	// Enough tokens to get past the opening of a thinking block.
	req.Messages, req.Sampling = []llm.Message{{Role: llm.User, Content: "Count to ten."}}, llm.Sampling{TopP: 1, MaxTokens: 8}
	_, err = g.Generate(ctx, req)
	return err
}

// Absent stands for a backend that could not be opened. It can only be described.
func Absent(chat string) Backend {
	return &pair{chat: chatModel{Model: journal.Model{Name: cmp.Or(chat, models.DefaultChat)}}}
}
