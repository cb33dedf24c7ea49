package remote

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"cure/llm/internal/vector"
)

// An Embedder gets embeddings from a server.
type Embedder struct {
	client    *Client
	send      func(context.Context, []string) ([][]float32, error)
	shortened atomic.Int64
}

// NewEmbedder returns an embedder whose every attempt is a call of send.
func NewEmbedder(c *Client, send func(ctx context.Context, texts []string) ([][]float32, error)) *Embedder {
	return &Embedder{client: c, send: send}
}

// Embed implements llm.Embedder. One text that is too long fails a whole
// request, so such a request is halved until that text stands alone.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	vectors, err := e.embed(ctx, texts)
	switch {
	case !Overflows(err):
		return vectors, err
	case len(texts) == 1:
		return e.embedBeginning(ctx, []rune(texts[0]), err)
	}
	first, err := e.Embed(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	second, err := e.Embed(ctx, texts[len(texts)/2:])
	if err != nil {
		return nil, err
	}
	return append(first, second...), nil
}

func (e *Embedder) embedBeginning(ctx context.Context, text []rune, err error) (vectors [][]float32, _ error) {
	const shortest = 16
	for Overflows(err) && len(text) > shortest {
		text = text[:len(text)*4/5]
		vectors, err = e.embed(ctx, []string{string(text)})
	}
	if err == nil {
		e.shortened.Add(1)
	}
	return vectors, err
}

func (e *Embedder) embed(ctx context.Context, texts []string) (vectors [][]float32, _ error) {
	err := e.client.Do(ctx, func(ctx context.Context, _ func()) error {
		raw, err := e.send(ctx, texts)
		if err != nil {
			return err
		}
		if len(raw) != len(texts) {
			return fmt.Errorf("%d embeddings came for %d texts", len(raw), len(texts))
		}
		for i := range raw {
			if raw[i] = vector.Unit(raw[i]); raw[i] == nil || len(raw[i]) != len(raw[0]) {
				return errors.New("an embedding is empty, all zeros, or of another length than the others")
			}
		}
		vectors = raw
		return nil
	})
	return vectors, err
}

// Shortened counts the texts so far that the server refused as too long, and
// that were embedded by their beginning.
func (e *Embedder) Shortened() int { return int(e.shortened.Load()) }

// Close ends the connections that are not in use.
func (e *Embedder) Close() { e.client.HTTP.CloseIdleConnections() }
