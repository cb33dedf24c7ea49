package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/benchmark"
	"cure/internal/hub"
	"cure/internal/suite"
	"cure/models"
)

type pullCommand struct {
	Names []string `arg:"" optional:"" name:"name" predictor:"model" help:"A model or benchmark from 'cure models', OWNER/REPOSITORY on Hugging Face, a GGUF file in one, or a safetensors folder. A suffix such as :q4_0 picks the quantization."`
	Suite string   `placeholder:"NAME" help:"Also all that this suite of bench reads, with the default chat model unless a name is given."`
}

// A storedBenchmark has a path if it is on this machine.
type storedBenchmark struct {
	benchmark.Entry
	Path string `json:"path,omitempty"`
}

func (c *pullCommand) Run(ctx context.Context, e *env) error {
	names, err := c.names(e)
	if err != nil {
		return err
	}
	var all []any
	for _, name := range names {
		pulled, path, err := e.pull(ctx, name)
		if errors.Is(err, models.ErrName) {
			return badinput.Mark(err)
		}
		if errors.Is(err, context.Canceled) {
			e.display.Line("The same command resumes the download.")
		}
		if err != nil {
			return err
		}
		if all = append(all, pulled); !e.json {
			if _, err := fmt.Fprintln(e.stdout, path); err != nil {
				return err
			}
		}
	}
	return e.print(all, func(*page) {})
}

func (c *pullCommand) names(e *env) ([]string, error) {
	if c.Suite == "" && len(c.Names) == 0 {
		return nil, badinput.Errorf("give a name from `cure models`, or a --suite")
	}
	if c.Suite == "" {
		return c.Names, nil
	}
	experiments, err := suite.Lookup(c.Suite)
	if err != nil {
		return nil, badinput.Errorf("--suite: %w", err)
	}
	if slices.ContainsFunc(experiments, func(x suite.Experiment) bool { return x.Shepherd }) {
		e.display.Line(fmt.Sprintf("note: this suite also needs a GGUF of peiyi9979/%s, which its makers do not offer: save one as %s.gguf in %s, or run it with --scorer-model self",
			suite.ScorerModel, suite.ScorerModel, filepath.Join(e.store.Home, "models")))
	}
	names := slices.Concat(c.Names, suite.Benchmarks(experiments))
	if e.server.Backend == backend.OpenAI {
		return names, nil // its models are the server's
	}
	if names = append(names, suite.EmbedModel); len(c.Names) == 0 {
		names = append(names, models.DefaultChat)
	}
	return names, nil
}

func (e *env) pull(ctx context.Context, name string) (pulled any, path string, err error) {
	if entry, ok := benchmark.Lookup(name); ok {
		path, err = entry.Pull(ctx, hub.Client{Endpoint: e.store.Endpoint, Token: e.store.Token, Progress: e.showBytes}, e.store.Home)
		return storedBenchmark{entry, path}, path, err
	}
	c, err := e.config()
	if err != nil {
		return nil, "", err
	}
	if c.Chat.Backend != backend.Llama {
		m, err := e.pullOnServer(ctx, c, name)
		return m, m.Name, err
	}
	m, err := e.store.Pull(ctx, name)
	return m, m.Path, err
}

// pullOnServer shows progress once the server begins a download.
func (e *env) pullOnServer(ctx context.Context, c backend.Config, name string) (backend.Served, error) {
	var done atomic.Int64
	var end func()
	m, err := backend.Pull(ctx, c, name, func(now, total int64) {
		if done.Store(now); end == nil && total > 0 {
			end = e.showBytes("Downloading "+name+" on the server", total, func() int64 { return min(done.Load(), total) })
		}
	})
	if end != nil {
		end()
	}
	return m, err
}
