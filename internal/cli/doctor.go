package cli

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/ollama/ollama/format"

	"cure/internal/backend"
	"cure/llm/llama"
	"cure/models"
)

type doctorCommand struct{}

// A checkup is what "cure doctor --json" prints.
type checkup struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	LlamaCPP string `json:"llama_cpp"`
	llama.System
	Home   string             `json:"home"`
	Models []fittedModel      `json:"models"`
	Served *backend.Inventory `json:"served,omitempty"`
}

type fittedModel struct {
	models.Model
	// Fits says that the weights are smaller than the memory of all devices.
	Fits bool `json:"fits"`
}

func (doctorCommand) Run(ctx context.Context, e *env) error {
	c := checkup{Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, System: llama.Describe(), Home: e.store.Home, Models: []fittedModel{}}
	if build, ok := debug.ReadBuildInfo(); ok {
		c.Version = build.Main.Version
		for _, dep := range build.Deps {
			if dep.Path == "github.com/ollama/ollama" {
				c.LlamaCPP = "built in, from Ollama " + dep.Version
			}
		}
	}
	for _, m := range e.listModels() {
		c.Models = append(c.Models, fittedModel{m, m.Size < c.Memory()})
	}
	var err error
	c.Served, err = e.inspect(ctx)
	return cmp.Or(e.print(c, c.describe), err)
}

func (c checkup) describe(p *page) {
	p.line("cure:\t%s, %s, %s", c.Version, c.Go, c.Platform)
	p.line("llama.cpp:\t%s", c.LlamaCPP)
	p.line("CPU features in use:\t%s", strings.Join(c.Features, " "))
	if !c.Tuned {
		p.line("Slow build:\tit does not use the CPU's vector instructions; build it with `make build`")
	}
	p.line("Threads:\t%d", c.Threads)
	gpu := false
	for _, d := range c.Devices {
		p.line("%s:\t%s, %s of memory", d.Name, d.Description, format.HumanBytes(d.Memory))
		gpu = gpu || d.GPU
	}
	if !gpu {
		p.line("GPU:\tnone in use")
	}
	p.line("CURE_HOME:\t%s", c.Home)
	if c.Served != nil {
		p.line("Server:\t%s", c.Served.Server)
		for _, m := range c.Served.Models {
			p.line("Served:\t%s", strings.TrimSuffix(m.Name+", "+describeServed(m), ", "))
		}
	} else if len(c.Models) == 0 {
		p.line("Models:\tnone; fetch the defaults with: cure pull %s %s", models.DefaultChat, models.DefaultEmbedding)
	}
	for _, m := range c.Models {
		fit := map[bool]string{true: "fits in memory", false: "too large for this machine"}[m.Fits]
		p.line("Model:\t%s, %s, %s", m.Name, format.HumanBytes(m.Size), fit)
	}
}
