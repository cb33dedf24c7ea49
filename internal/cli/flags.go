package cli

import (
	"cmp"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/prompts"
	"cure/internal/run"
	"cure/llm"
	"cure/pipeline"
)

const (
	maxNeighbors   = 64
	maxTrials      = 1024
	defaultSamples = 8
)

// jobFlags are the flags of every command that answers questions.
type jobFlags struct {
	modelFlags

	Samples     []int          `group:"Method" short:"n" placeholder:"N" help:"Conversations that may vote (default: 8). bench takes several, as in 4,8,16."`
	Neighbors   int            `group:"Method" default:"1" help:"Similar questions to practice on."`
	Vote        string         `group:"Method" default:"majority" enum:"majority,confidence" help:"Count each sample once, or weight it by its probability."`
	EarlyStop   string         `group:"Method" default:"decided" enum:"decided,likely,never" help:"End a vote once it is decided, once it is likely (which may change an answer), or never."`
	Match       *extract.Match `group:"Method" placeholder:"RULE" enum:"meaning,paper" help:"${match} The default is meaning."`
	System      *string        `group:"Method" placeholder:"TEXT" help:"The system turn; empty for none. The default suits the data and the model."`
	Prompts     string         `group:"Method" placeholder:"FILE" help:"Other wording for any template or reward line. 'cure prompts' prints the form."`
	Think       string         `group:"Method" default:"auto" enum:"auto,on,off" help:"Whether a thinking model thinks: auto, on or off."`
	Temperature float64        `group:"Method" default:"0.6" help:"Sampling temperature, applied before top-p."`
	TopP        float64        `group:"Method" default:"0.8" help:"Share of the probability to sample from."`
	MaxTokens   int            `group:"Method" default:"8192" help:"Most tokens in one reply."`
	Seed        int64          `group:"Method" default:"0" help:"Seed for all samples and tie-breaks."`

	Width           int `group:"Search" default:"4" help:"Next steps that mcts samples."`
	Depth           int `group:"Search" default:"10" help:"Most steps in a reply under mcts."`
	Paths           int `group:"Search" default:"1" help:"Replies that mcts votes on."`
	SearchMaxTokens int `group:"Search" placeholder:"N" help:"Most tokens in a reply under best-of-n and mcts (default: --max-tokens)."`

	dataFlags
}

// job checks the flags, and returns a job without parts or a backend.
func (f jobFlags) job(e *env) (job run.Job, err error) {
	job = run.Job{Neighbors: f.Neighbors, System: f.System, Home: e.store.Home, Display: e.display, Solver: pipeline.Solver{
		Sampling:  llm.Sampling{Temperature: f.Temperature, TopP: f.TopP, MaxTokens: f.MaxTokens},
		EarlyStop: pipeline.EarlyStop(f.EarlyStop), Confidence: f.Vote == "confidence", Seed: f.Seed,
		Search: pipeline.Search{Width: f.Width, Depth: f.Depth, Paths: f.Paths, MaxTokens: f.SearchMaxTokens},
	}}
	switch {
	case f.Neighbors < 1 || f.Neighbors > maxNeighbors:
		return job, badinput.Errorf("--neighbors must be from 1 to %d", maxNeighbors)
	case min(f.Width, f.Depth, f.Paths) < 1 || max(f.Width, f.Depth, f.Paths) > pipeline.MaxSamples:
		return job, badinput.Errorf("--width, --depth and --paths must be from 1 to %d", pipeline.MaxSamples)
	case f.SearchMaxTokens != 0 && (llm.Sampling{TopP: 1, MaxTokens: f.SearchMaxTokens}).Validate() != nil:
		return job, badinput.Errorf("--search-max-tokens must be in the range of --max-tokens")
	}
	for _, job.Solver.Samples = range f.samples() {
		if err := job.Solver.Validate(); err != nil {
			return job, badinput.Errorf("--%w", err)
		}
	}
	if _, err := f.config(e); err != nil || f.Prompts == "" {
		return job, err
	}
	job.Prompts, err = prompts.Read(f.Prompts, e.display.Warn)
	return job, err
}

func (f jobFlags) samples() []int {
	if len(f.Samples) == 0 {
		return []int{defaultSamples}
	}
	return f.Samples
}

func methodNames() (names []string) {
	for _, m := range pipeline.Methods() {
		if names = append(names, m.Name); m.Name == "vote" {
			names = append(names, journal.VoteMatched)
		}
	}
	return names
}

func checkMethods(flag string, names ...string) error {
	for _, name := range names {
		if !slices.Contains(methodNames(), name) {
			return badinput.Errorf("%s: there is no method %q; the methods are %s", flag, name, strings.Join(methodNames(), ", "))
		}
	}
	return nil
}

// checkSingle is for the commands that take one method with one number of samples.
func (f jobFlags) checkSingle(method string) error {
	if method == journal.VoteMatched || strings.Contains(method, ",") || len(f.Samples) > 1 {
		return badinput.Errorf("several methods, several values of -n and vote-matched are for comparisons: use `cure bench`")
	}
	return checkMethods("--method", method)
}

func (f jobFlags) part(data, pool *dataset.Set, methods []string, trials int) run.Part {
	return run.Part{
		Data: data, Pool: pool, Arms: run.Arms(methods, f.samples(), f.Paths), Trials: trials,
		Match: *cmp.Or(f.Match, new(extract.Meaning)), Shepherd: f.ScorerModel != "" && f.ScorerModel != selfScorer,
	}
}
