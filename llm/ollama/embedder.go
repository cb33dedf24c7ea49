package ollama

import (
	"context"

	"github.com/ollama/ollama/api"

	"cure/llm/internal/remote"
)

// An Embedder is an embedding model on the server. It implements
// llm.Embedder, and has the methods Shortened and Close as a llama.Embedder does.
type Embedder struct{ *remote.Embedder }

// Embedder returns an embedding model, which Ollama loads at the first request.
func (s *Server) Embedder(m Model, opts Options) Embedder {
	return Embedder{remote.NewEmbedder(s.client, func(ctx context.Context, texts []string) ([][]float32, error) {
		r, err := s.api.Embed(ctx, &api.EmbedRequest{Model: m.Name, Input: texts, Truncate: new(false), Options: opts.load(m)})
		if err != nil {
			return nil, err
		}
		return r.Embeddings, nil
	})}
}
