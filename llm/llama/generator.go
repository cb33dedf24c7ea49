package llama

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"cure/llm"
	"cure/llm/internal/chat"
	"cure/llm/internal/engine"
)

// A Generator is a loaded chat model. It decodes all requests in flight in
// one batch, and continues conversations from its KV cache.
type Generator struct {
	vocab  *vocabulary
	format *chat.Format
	model  *model
	engine *engine.Replicas

	closeOnce sync.Once
	mu        sync.RWMutex // read-locked while the vocabulary is in use
	closed    bool
}

// NewGenerator loads the chat model in a GGUF file.
func NewGenerator(ctx context.Context, path string, opts Options) (*Generator, error) {
	m, err := loadChat(ctx, path, opts, opts.wish())
	if err != nil {
		return nil, err
	}
	return newGenerator(m)
}

func newGenerator(m *model) (*Generator, error) {
	vocab := m.replicas[0].weights.vocab
	format, err := chat.New(m.file.Template, vocab.forChat())
	if err != nil {
		m.free()
		return nil, fmt.Errorf("%s: %w", m.file.Path(), err)
	}
	var engines []*engine.Engine
	for _, r := range m.replicas {
		engines = append(engines, engine.New(r.rungs...))
	}
	return &Generator{vocab: vocab, format: format, model: m, engine: engine.NewReplicas(engines...)}, nil
}

// Generate implements llm.Generator.
func (g *Generator) Generate(ctx context.Context, req llm.Request) (llm.Reply, error) {
	g.mu.RLock()
	defer g.mu.RUnlock()
	if g.closed {
		return llm.Reply{}, engine.ErrClosed
	}
	prompt, err := g.format.Encode(req)
	if err != nil {
		return llm.Reply{}, err
	}
	// Longer conversations go first, while their earlier turns are cached.
	order := engine.Request{Prompt: prompt.Tokens, Sampling: req.Sampling, Seed: req.Seed, Priority: len(req.Messages), Until: g.until(req.Until)}
	if req.Weigh != (llm.Words{}) {
		if order.For, order.Against, err = g.openings(req.Weigh); err != nil {
			return llm.Reply{}, err
		}
	}
	result, err := g.engine.Generate(ctx, order)
	if err != nil {
		return llm.Reply{}, err
	}
	spoken := result.Tokens
	if result.Stop == llm.StopEnd {
		spoken = spoken[:len(spoken)-1]
	}
	output, err := g.vocab.text(spoken)
	if err != nil {
		return llm.Reply{}, err
	}
	output, _ = chat.CutAfter(output, req.Until)
	thinking, text := prompt.Split(output)
	return llm.Reply{
		Text:            text,
		Thinking:        thinking,
		Stop:            result.Stop,
		PromptTokens:    len(prompt.Tokens),
		CachedTokens:    result.Cached,
		GeneratedTokens: len(result.Tokens),
		MeanLogProb:     result.MeanLogProb,
		MeanEntropy:     result.MeanEntropy,
		Share:           result.Share,
	}, nil
}

func (g *Generator) until(text string) func(engine.Token) bool {
	if text == "" {
		return nil
	}
	var reply []byte
	return func(t engine.Token) bool {
		reply, _ = g.vocab.spell(reply, t) // an error comes again when the reply is read
		_, reached := chat.CutAfter(string(reply), text)
		return reached
	}
}

// openings returns the tokens that spell each word, or else its first token.
func (g *Generator) openings(words llm.Words) (some, others []engine.Token, _ error) {
	var found [2][]engine.Token
	for i, word := range []string{words.For, words.Against} {
		for k, spelling := range slices.Backward(chat.Spellings(word)) {
			tokens, err := g.vocab.tokenize(spelling)
			if err != nil {
				return nil, nil, err
			}
			lastResort := k == 0 && found[i] == nil && len(tokens) > 0
			if (len(tokens) == 1 || lastResort) && !slices.Contains(found[i], tokens[0]) {
				found[i] = append(found[i], tokens[0])
			}
		}
	}
	if found[0] == nil || found[1] == nil || slices.ContainsFunc(found[0], func(t engine.Token) bool { return slices.Contains(found[1], t) }) {
		return nil, nil, fmt.Errorf("%w: %q and %q do not begin with different tokens", llm.ErrUnsupported, words.For, words.Against)
	}
	return found[0], found[1], nil
}

// Plan returns how the model was loaded.
func (g *Generator) Plan() Plan { return g.model.plan }

// Context returns the most tokens in one conversation.
func (g *Generator) Context() int { return g.model.plan.Context }

// Parallel returns the most replies generated at once.
func (g *Generator) Parallel() int { return g.model.plan.Parallel() }

// Tokens counts the prompt tokens evaluated and the tokens generated so far,
// unfinished replies included.
func (g *Generator) Tokens() (prefilled, generated int64) { return g.engine.Tokens() }

// Close fails the requests in flight and frees the model.
func (g *Generator) Close() {
	g.closeOnce.Do(func() {
		for _, r := range g.model.replicas {
			for _, d := range r.decoders {
				d.interrupt()
			}
		}
		g.engine.Close()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.closed = true
		g.model.free()
	})
}
