package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/ollama/ollama/format"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/llm"
	"cure/llm/llama"
	"cure/models"
)

type doctorCommand struct {
	Model     string `placeholder:"NAME" predictor:"model" help:"Also show how this chat model would be loaded, without loading it."`
	MaxTokens int    `default:"8192" help:"Most tokens in one reply, for that plan."`
	resourceFlags
}

// A checkup is what "cure doctor --json" prints.
type checkup struct {
	Version  string   `json:"version"`
	Commit   string   `json:"commit"`
	Go       string   `json:"go"`
	Platform string   `json:"platform"`
	LlamaCPP string   `json:"llama_cpp"`
	Backends []string `json:"backends"`
	llama.System
	// Config is where the config file is, or would be.
	Config string             `json:"config"`
	Plan   *llama.Plan        `json:"plan,omitempty"`
	Home   string             `json:"home"`
	Models []fittedModel      `json:"models"`
	Served *backend.Inventory `json:"served,omitempty"`

	hasConfig bool
}

type fittedModel struct {
	models.Model
	// Fits says that the weights are smaller than the memory of all devices.
	Fits bool `json:"fits"`
}

func (d doctorCommand) Run(ctx context.Context, e *env) error {
	c := checkup{Commit: commit(), Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH, System: llama.Describe(), Home: e.store.Home, Models: []fittedModel{}}
	c.LlamaCPP, c.Backends, c.Config, c.hasConfig = llama.Version(), llama.Backends(), e.file.Path, e.file.Exists
	if build, ok := debug.ReadBuildInfo(); ok {
		c.Version = build.Main.Version
	}
	for _, m := range e.listModels() {
		c.Models = append(c.Models, fittedModel{m, m.Size < c.Memory()})
	}
	var err, planErr error
	c.Served, err = e.inspect(ctx)
	c.Plan, planErr = d.plan(ctx, e)
	return cmp.Or(e.print(c, c.describe), err, badinput.Mark(planErr))
}

// plan is for the three replies of a conversation of CURE, on questions of ordinary length.
func (d doctorCommand) plan(ctx context.Context, e *env) (*llama.Plan, error) {
	const replies, prompts = 3, 2048
	opts := d.options(e)
	switch err := cmp.Or(opts.Validate(), llm.Sampling{TopP: 1, MaxTokens: d.MaxTokens}.Validate()); {
	case e.server.Backend != backend.Llama:
		if d.Model != "" {
			e.display.Warn("--model has no plan on a server, which sizes its own")
		}
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("--%w", err)
	case d.Model == "":
		return nil, d.Device.Check()
	}
	m, err := e.store.Find(ctx, d.Model)
	if err != nil {
		return nil, err
	}
	plan, err := llama.Fit(m.Path, backend.Expecting(opts, replies*d.MaxTokens+prompts))
	if err != nil {
		return nil, err
	}
	for _, warning := range plan.Warnings {
		e.display.Warn(warning)
	}
	return &plan, nil
}

func (c checkup) describe(p *page) {
	p.line("cure:\t%s, %s, %s", c.Commit, c.Go, c.Platform)
	p.line("llama.cpp:\t%s", c.LlamaCPP)
	p.line("Backends:\t%s", strings.Join(c.Backends, ", "))
	p.line("CPU features in use:\t%s", strings.Join(c.Features, " "))
	if !c.Tuned {
		p.line("Slow build:\tit does not use the CPU's vector instructions; build it with `make build`")
	}
	p.line("Threads:\t%d", c.Threads)
	gpu := false
	for _, d := range c.Devices {
		free := map[bool]string{true: ", " + format.HumanBytes(d.Free) + " free"}[d.GPU]
		p.line("%s:\t%s, %s of memory%s", d.Name, d.Description, format.HumanBytes(d.Memory), free)
		gpu = gpu || d.GPU
	}
	if !gpu {
		p.line("GPU:\tnone in use: %s", cmp.Or(c.GPUProblem, "`make cuda` builds for NVIDIA's"))
	} else if c.GPUProblem != "" {
		p.line("GPU:\t%s", c.GPUProblem)
	}
	p.line("Config file:\t%s%s", c.Config, map[bool]string{false: " (not there)"}[c.hasConfig])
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
	if c.Plan != nil {
		p.line("Plan:\t%s", c.Plan)
	}
}
