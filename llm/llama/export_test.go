package llama

import (
	"cure/llm"
	"cure/llm/internal/engine"
)

func (g *Generator) Tokenize(text string) ([]int32, error) { return g.vocab.tokenize(text) }

func (e *Embedder) Tokenize(text string) ([]int32, error) {
	return e.decoder.weights.vocab.tokenize(text)
}

func (g *Generator) Spell(tokens []int32) (string, error) { return g.vocab.text(tokens) }

func (g *Generator) Prompt(messages []llm.Message) ([]int32, error) {
	p, err := g.format.Encode(llm.Request{Messages: messages})
	return p.Tokens, err
}

func (g *Generator) Grouped() bool { return g.decoder.grouped() }

func (g *Generator) Engine() *engine.Engine { return g.engine }

// Decoder stops the engine, and returns its decoder for direct use.
func (g *Generator) Decoder() engine.Decoder {
	g.engine.Close()
	g.decoder.clear()
	return g.decoder.arranged(g.limits)
}

func (e *Embedder) Encode(text string) ([]int32, error) { return e.encode(text) }
