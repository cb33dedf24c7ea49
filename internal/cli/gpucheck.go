package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ollama/ollama/format"

	"cure/internal/badinput"
	"cure/internal/gpucheck"
	"cure/llm/llama"
)

type gpuCheckCommand struct {
	Device llama.Target `default:"auto" enum:"auto,cpu,cuda" help:"${device}"`
	Small  bool         `help:"Time a small model, and not one of 8 GB in the shape of Qwen2.5-7B."`
	Tokens int          `placeholder:"TOKENS" help:"Tokens in each sequence that is timed (default: 1024 on a GPU, 8 on a CPU)."`
}

// A deviceReport is what "cure gpu-check --json" prints.
type deviceReport struct {
	Version string `json:"version"`
	// GPU is false if only the CPU's half was run.
	GPU    bool                 `json:"gpu"`
	Logits []gpucheck.Agreement `json:"logits"`
	Speeds *gpucheck.Speeds     `json:"speeds"`
}

func (c gpuCheckCommand) Run(ctx context.Context, e *env) error {
	const deepest = 16384
	if c.Tokens < 0 || c.Tokens > deepest {
		return badinput.Errorf("--tokens must be from 1 to %d", deepest)
	}
	if err := c.Device.Check(); err != nil {
		return badinput.Mark(err)
	}
	dir, err := os.MkdirTemp("", "cure-gpu-check")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	r := deviceReport{Version: version(), GPU: c.Device != llama.CPU && slices.ContainsFunc(llama.Describe().Devices, func(d llama.Device) bool { return d.GPU })}
	end := e.display.Start("Comparing logits", nil)
	r.Logits, err = gpucheck.Logits(ctx, dir, c.Device, e.display.Warn)
	if end(); err != nil {
		return err
	}
	if slices.ContainsFunc(r.Logits, func(a gpucheck.Agreement) bool { return !a.Passed }) {
		return cmp.Or(e.print(r, r.describe), errors.New("the logits are wrong: do not trust this build on this device, and use --device cpu or a server"))
	}
	shape := map[bool]gpucheck.Shape{false: gpucheck.Large, true: gpucheck.Small}[c.Small]
	end = e.display.Start("Timing the shape of "+shape.Name, nil)
	r.Speeds, err = gpucheck.Measure(ctx, dir, shape, c.Tokens, c.Device, e.display.Warn)
	end()
	return cmp.Or(e.print(r, r.describe), err)
}

func (r deviceReport) describe(p *page) {
	p.line("%s", r.Version)
	if !r.GPU {
		p.line("No GPU was checked: all below ran on the CPU.")
	}
	p.line("\nLogits\tfrom the CPU's plain attention\tplan")
	for _, a := range r.Logits {
		distance := "not numbers"
		if a.Distance != nil {
			distance = fmt.Sprintf("%.4f", *a.Distance)
		}
		p.line("%s\t%s, %s %g\t%s", a.Case, distance, map[bool]string{true: "within", false: "NOT WITHIN"}[a.Passed], a.Limit, a.Plan)
	}
	s := r.Speeds
	if s == nil {
		return
	}
	p.line("\nTokens a second on %s, in the shape of %s at Q8_0, at a depth of %d", s.Device, s.Shape, s.Depth)
	p.line("sequences\tunified\tstreams\tceiling at %s/s", format.HumanBytes(int64(s.Bandwidth)))
	for i, n := range s.Sequences {
		ceiling := "unknown"
		if s.Bandwidth > 0 {
			ceiling = fmt.Sprintf("%.1f", s.Ceiling[i])
		}
		p.line("%d\t%.1f\t%.1f\t%s", n, s.Unified[i], s.Streams[i], ceiling)
	}
	for _, plan := range s.Plans {
		p.line("Plan: %s", plan)
	}
}
