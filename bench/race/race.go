package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"cure/models"
)

type race struct {
	workload
	Cure    string   `default:"./cure" help:"The binary that is timed."`
	Peers   []string `default:"ollama,plain,tuned" enum:"ollama,plain,tuned,llama-server,none" help:"Whom it races, besides the ceiling."`
	Ceiling bool     `default:"true" negatable:"" help:"Whether the ceiling runs."`
	Tuned   []string `sep:" " default:"OLLAMA_FLASH_ATTENTION=1" help:"The environment of the tuned Ollama, besides an OLLAMA_NUM_PARALLEL of N."`
	Rounds  int      `default:"1" help:"How often each peer runs."`

	store *models.Store
	dir   string
}

// A lap is one contestant's run over the workload.
type lap struct {
	Seconds                           float64
	Generations, Prefilled, Generated int
	// Memory is the peak of the resident bytes of all its processes.
	Memory int64
	Notes  []string
}

// The contestants.
const (
	cure        = "cure"
	ceiling     = "ceiling"
	ollama      = "ollama"
	tuned       = "tuned"
	plain       = "plain"
	llamaServer = "llama-server"
)

// order has cure run before and after every round of its peers, so that a
// machine whose speed drifts favours neither.
func (r *race) order() []string {
	order := []string{cure, ceiling}
	for range r.Rounds {
		order = slices.Concat(order, r.Peers, []string{cure, ceiling})
	}
	return slices.DeleteFunc(order, func(name string) bool { return name == "none" || name == ceiling && !r.Ceiling })
}

func (r *race) Run(ctx context.Context) (err error) {
	order := r.order()
	for name, program := range map[string]string{ollama: "ollama", tuned: "ollama", llamaServer: "llama-server"} {
		if _, err := exec.LookPath(program); err != nil && slices.Contains(order, name) {
			return fmt.Errorf("%w: install it, or race without it with PEERS=plain", err)
		}
	}
	if r.store, err = models.FromEnvironment(); err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp("", "race"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(r.dir) }()
	if err := r.prepare(ctx, r.store, r.dir); err != nil {
		return err
	}

	laps := map[string][]lap{}
	var last shape // of cure's latest lap
	for i, name := range order {
		var l lap
		switch name {
		case cure:
			l, last, err = r.runCure(ctx)
		case ceiling:
			l, err = r.runCeiling(ctx, last)
		case plain:
			l, err = r.runPlain(ctx, plainJob{Tokens: last.Bound}, nil)
		case llamaServer:
			l, err = r.runLlamaServer(ctx, plainJob{Tokens: last.Bound})
		case ollama:
			l, err = r.runOllama(ctx, plainJob{Tokens: last.Bound}, nil)
		case tuned:
			l, err = r.runOllama(ctx, plainJob{Tokens: last.Bound, Context: last.Bound}, append([]string{fmt.Sprint("OLLAMA_NUM_PARALLEL=", r.Samples)}, r.Tuned...))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", title(name), err)
		}
		laps[name] = append(laps[name], l)
		fmt.Fprintf(os.Stderr, "%d/%d %s: %.1f s\n", i+1, len(order), title(name), l.Seconds)
	}
	_, err = fmt.Print(r.table(laps), "\n", strings.Join(notes(laps), "\n"), "\n")
	return err
}
