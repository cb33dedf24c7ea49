package backend_test

import (
	"strings"
	"sync"
	"testing"

	"cure/internal/backend"
	"cure/internal/fakeserver"
	"cure/models"
)

type warnings struct {
	mu    sync.Mutex
	lines []string
}

func (w *warnings) add(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lines = append(w.lines, line)
}

func (w *warnings) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.lines, "\n")
}

func tryOpen(t *testing.T, c backend.Config, w *warnings) (backend.Backend, error) {
	c.Store, c.Warn = &models.Store{Home: t.TempDir()}, w.add
	return backend.Open(t.Context(), c)
}

func open(t *testing.T, c backend.Config, w *warnings) backend.Backend {
	t.Helper()
	b, err := tryOpen(t, c, w)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func start(t *testing.T, b backend.Backend) backend.Generator {
	t.Helper()
	g, err := b.Start(t.Context(), 5000)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

var servers = []string{backend.Ollama, backend.OpenAI}

func on(kind string, s *fakeserver.Server) backend.Config {
	return backend.Config{
		Chat:      backend.Place{Backend: kind, URL: s.URL, Model: fakeserver.Chat},
		Embedding: backend.Place{Backend: kind, URL: s.URL, Model: fakeserver.Embedding},
		Attempts:  2,
	}
}
