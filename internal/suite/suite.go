// Package suite says which experiments make up each of the paper's tables and figures.
package suite

import (
	"fmt"
	"slices"
	"strings"
)

// The paper's embedding model, and its reward model for mathematics. The
// second has no GGUF from its makers, so it is found as a file of that name.
const (
	EmbedModel  = "qwen3-embedding-8b"
	ScorerModel = "math-shepherd-mistral-7b-prm"
)

// SearchMaxTokens is the paper's limit for a reply under best-of-n and mcts.
const SearchMaxTokens = 4096

// All names every table and figure.
const All = "paper"

// An Experiment is some methods on one benchmark.
type Experiment struct {
	Benchmark string
	// Pool is the labeled benchmark that a method practices on, if one does.
	Pool    string
	Methods []string
	Samples []int
	Trials  int
	// Shepherd says that any steps are scored by ScorerModel, and not by the chat model.
	Shepherd bool
}

const nine = "math500 amc gsm8k aime2024 aime2025 amo medqa medmcqa medxpertqa"

var ablations = "zero-shot cure cure-random cure-no-reward cure-no-vote"

// Table 1 also gets the control that the paper lacks. For the figures, the
// benchmarks are those that its text names.
var suites = []struct {
	name, benchmarks, methods string
	samples                   []int
}{
	{"table1", nine, "zero-shot cure vote-matched", nil},
	{"table2", nine, ablations, nil},
	{"table3", "gsm8k medqa", "zero-shot cure cure-labeled", nil},
	{"table4", "math500 amc medqa", "zero-shot cure best-of-n mcts", nil},
	{"table6", nine, ablations, nil},
	{"figure3", "amc medqa", "zero-shot cure", nil},
	{"figure4", "math500 medqa", "cure", []int{4, 8, 16}},
	{"figure5", "math500 medqa", "zero-shot cure cure-spurious", nil},
}

var trials = map[string]int{"aime2024": 32, "aime2025": 32, "amo": 8}

// Names lists the suites, and All.
func Names() (names []string) {
	for _, s := range suites {
		names = append(names, s.name)
	}
	return append(names, All)
}

// Lookup returns a suite's experiments, in order.
func Lookup(name string) (found []Experiment, _ error) {
	wanted := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	for _, s := range suites {
		if wanted != s.name && wanted != All {
			continue
		}
		for _, b := range strings.Fields(s.benchmarks) {
			e := Experiment{Benchmark: b, Methods: strings.Fields(s.methods), Samples: s.samples, Trials: max(trials[b], 1)}
			if e.Samples == nil {
				e.Samples = []int{8}
			}
			if slices.Contains(e.Methods, "cure-labeled") {
				e.Pool = b + "-train"
			}
			e.Shepherd = slices.Contains(e.Methods, "mcts") && !strings.HasPrefix(b, "med")
			found = append(found, e)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("there is no suite %q: give one of %s", name, strings.Join(Names(), ", "))
	}
	return found, nil
}

// Benchmarks returns all that some experiments read, each once.
func Benchmarks(experiments []Experiment) (names []string) {
	for _, e := range experiments {
		for _, name := range []string{e.Benchmark, e.Pool} {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
