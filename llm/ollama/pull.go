package ollama

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ollama/ollama/api"

	"cure/llm/internal/remote"
)

// Pull has the server download a model from its registry, and tells progress
// how many of the bytes known so far have arrived.
func (s *Server) Pull(ctx context.Context, name string, progress func(done, total int64)) error {
	if isCloud(name) {
		return cloudError(name)
	}
	defer s.client.HTTP.CloseIdleConnections()
	return s.client.Do(ctx, func(ctx context.Context, _ func()) error {
		layers, whole := map[string]api.ProgressResponse{}, false
		err := s.api.Pull(ctx, &api.PullRequest{Model: name}, func(p api.ProgressResponse) error {
			s.client.Heard() // checking a large download is silent for minutes, so this is no reply
			layers[p.Digest], whole = p, p.Status == "success"
			var done, total int64
			for _, layer := range layers {
				done, total = done+layer.Completed, total+layer.Total
			}
			progress(done, total)
			return nil
		})
		switch {
		case err != nil && strings.Contains(err.Error(), "file does not exist"):
			return remote.Final(fmt.Errorf("%w: Ollama's registry has no %s; check the name and the quantization", ErrNotFound, name))
		case err == nil && !whole:
			return errors.New("the download broke off")
		}
		return err
	})
}
