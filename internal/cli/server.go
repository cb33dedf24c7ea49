package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ollama/ollama/format"

	"cure/internal/backend"
	"cure/internal/badinput"
)

const maxRetries = 1000

// serverFlags say where models run, for every command that concerns them.
type serverFlags struct {
	Backend string        `group:"Server" default:"llama" enum:"llama,ollama,openai" help:"Where models run: llama (in this process), ollama, or openai (vLLM, SGLang, llama-server)."`
	URL     string        `group:"Server" help:"The server's address (default: OLLAMA_HOST or this machine for ollama, OPENAI_BASE_URL for openai)."`
	Timeout time.Duration `group:"Server" default:"2m" help:"Longest pause within a reply. Its first token may take five times as long."`
	Retries int           `group:"Server" default:"8" help:"How often a request that fails is sent again."`
}

// config returns the part of a backend's settings that these flags decide.
func (e *env) config() (backend.Config, error) {
	f := e.server
	c := backend.Config{Chat: backend.Place{Backend: f.Backend, URL: f.URL}, Store: e.store, Timeout: f.Timeout, Attempts: f.Retries + 1}
	c.Warn, c.Note = e.display.Warn, e.display.Line
	switch {
	case f.Backend == backend.Llama && f.URL != "":
		return c, badinput.Errorf("--url names a server: add --backend ollama or --backend openai")
	case f.Timeout < time.Millisecond || f.Timeout > 24*time.Hour:
		return c, badinput.Errorf("--timeout must be from 1ms to 24h")
	case f.Retries < 0 || f.Retries > maxRetries:
		return c, badinput.Errorf("--retries must be from 0 to %d", maxRetries)
	}
	return c, nil
}

// inspect returns nil unless the flags name a server.
func (e *env) inspect(ctx context.Context) (*backend.Inventory, error) {
	c, err := e.config()
	if err != nil {
		return nil, err
	}
	return backend.Inspect(ctx, c)
}

func describeServed(m backend.Served) string {
	var details []string
	if m.Size > 0 {
		details = append(details, format.HumanBytes(m.Size))
	}
	if m.Quantization != "" {
		details = append(details, m.Quantization)
	}
	if m.Context > 0 {
		details = append(details, fmt.Sprintf("context of %d tokens", m.Context))
	}
	return strings.Join(details, ", ")
}
