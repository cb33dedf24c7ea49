package openai

import (
	"context"
	"errors"

	"cure/llm/internal/remote"
)

// An Embedder is an embedding model on the server. It implements
// llm.Embedder, and has the methods Shortened and Close as a llama.Embedder does.
type Embedder struct{ *remote.Embedder }

// Embedder returns an embedding model.
func (s *Server) Embedder(m Model) Embedder {
	return Embedder{remote.NewEmbedder(s.client, func(ctx context.Context, texts []string) ([][]float32, error) {
		var list struct {
			Data []struct {
				Index     int
				Embedding []float32
			}
		}
		if err := s.call(ctx, "embeddings", map[string]any{"model": m.Name, "input": texts, "encoding_format": "float"}, &list); err != nil {
			return nil, err
		}
		vectors := make([][]float32, len(list.Data))
		if len(vectors) != len(texts) {
			return vectors, nil // the caller says how many are missing
		}
		for _, item := range list.Data {
			if item.Index < 0 || item.Index >= len(vectors) || vectors[item.Index] != nil {
				return nil, errors.New("the embeddings are not numbered as the texts are")
			}
			vectors[item.Index] = item.Embedding
		}
		return vectors, nil
	})}
}
