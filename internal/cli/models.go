package cli

import (
	"context"

	"github.com/ollama/ollama/format"

	"cure/internal/backend"
	"cure/internal/benchmark"
	"cure/models"
)

type modelsCommand struct{}

func (modelsCommand) Run(ctx context.Context, e *env) error {
	served, err := e.inspect(ctx)
	if err != nil {
		return err
	}
	listing := struct {
		Models     []models.Model     `json:"models"`
		Catalog    []models.Entry     `json:"catalog"`
		Benchmarks []storedBenchmark  `json:"benchmarks"`
		Served     *backend.Inventory `json:"served,omitempty"`
	}{Models: e.listModels(), Catalog: models.Catalog(), Served: served}
	for _, entry := range benchmark.Catalog() {
		path, _ := entry.Find(e.store.Home) // empty unless it is usable
		listing.Benchmarks = append(listing.Benchmarks, storedBenchmark{entry, path})
	}
	return e.print(listing, func(p *page) {
		if served != nil {
			p.line("On %s:", served.Server)
			for _, m := range served.Models {
				p.line("  %s\t%s", m.Name, describeServed(m))
			}
			p.line("")
		}
		if len(listing.Models) == 0 {
			p.line("No model is on this machine yet.")
		} else {
			p.line("On this machine:")
		}
		for _, m := range listing.Models {
			p.line("  %s\t%s\t%s\t%s", m.Name, role(m.Embedding), format.HumanBytes(m.Size), m.Path)
		}
		p.line("\nFor `cure pull`:")
		for _, c := range listing.Catalog {
			note := ""
			if c.Name == models.DefaultChat || c.Name == models.DefaultEmbedding {
				note = " (default)"
			}
			source := c.Repository
			if e.server.Backend == backend.Ollama {
				source = models.OllamaNames(c.Name)[0]
			}
			p.line("  %s\t%s%s\t%s\t%s", c.Name, role(c.Embedding), note, c.Quantization, source)
		}
		p.line("\nBenchmarks, for `cure pull` and then `cure run`:")
		for _, b := range listing.Benchmarks {
			p.line("  %s\t%d questions\t%s\t%s", b.Name, b.Rows, map[bool]string{true: "pulled", false: "-"}[b.Path != ""], b.Repository)
		}
	})
}

// listModels warns of the models that it leaves out.
func (e *env) listModels() []models.Model {
	found, faults := e.store.List()
	for _, err := range faults {
		e.display.Warn(err.Error())
	}
	return append([]models.Model{}, found...)
}

func role(embedding bool) string {
	if embedding {
		return "embedding"
	}
	return "chat"
}
