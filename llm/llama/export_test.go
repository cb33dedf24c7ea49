package llama

import (
	"context"

	"cure/llm"
	"cure/llm/internal/engine"
)

func NewGeneratorByPlan(ctx context.Context, path string, opts Options, plan Plan) (*Generator, error) {
	file, err := openChat(path, opts)
	if err != nil {
		return nil, err
	}
	m := &model{file: file}
	if err := m.load(ctx, plan, opts, opts.furnishChat); err != nil {
		return nil, err
	}
	return newGenerator(m)
}

func (g *Generator) Tokenize(text string) ([]int32, error) { return g.vocab.tokenize(text) }

func (e *Embedder) Tokenize(text string) ([]int32, error) {
	return e.decoder.weights.vocab.tokenize(text)
}

func (g *Generator) Spell(tokens []int32) (string, error) { return g.vocab.text(tokens) }

func (g *Generator) Prompt(messages []llm.Message) ([]int32, error) {
	p, err := g.format.Encode(llm.Request{Messages: messages})
	return p.Tokens, err
}

func (g *Generator) Grouped() bool { return g.model.replicas[0].decoders[0].grouped() }

func (g *Generator) Engine() *engine.Replicas { return g.engine }

// Decoder stops the engine, and returns its decoder for direct use.
func (g *Generator) Decoder() engine.Decoder {
	g.engine.Close()
	first := g.model.replicas[0].rungs[0]
	for slot := range first.Slots {
		first.Trim(engine.Slot(slot), 0)
	}
	return first
}

func (e *Embedder) Encode(text string) ([]int32, error) { return e.encode(text) }
