package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/benchmark"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/run"
	"cure/internal/suite"
)

// planSuite takes from the suite whatever the flags leave open.
func (c *benchCommand) planSuite(ctx context.Context, e *env, job *run.Job) error {
	experiments, err := suite.Lookup(c.Suite)
	if err != nil {
		return badinput.Errorf("--suite: %w", err)
	}
	for i := range experiments {
		c.override(&experiments[i])
	}
	if c.Pool != nil && !slices.ContainsFunc(experiments, func(x suite.Experiment) bool { return x.Pool != "" }) {
		_, err := c.pool(ctx, e, nil)
		return err
	}
	experiments, sets, err := c.readSuite(ctx, e, experiments)
	if err != nil {
		return err
	}
	if c.EmbedModel = cmp.Or(c.EmbedModel, suite.EmbedModel); slices.ContainsFunc(experiments, func(x suite.Experiment) bool { return x.Shepherd }) {
		c.ScorerModel = cmp.Or(c.ScorerModel, suite.ScorerModel)
	}
	// All suites share a folder, since they share most of their replies.
	job.Name, job.Solver.Search.MaxTokens = suite.All, cmp.Or(c.SearchMaxTokens, min(suite.SearchMaxTokens, c.MaxTokens))
	rules := []extract.Match{extract.Meaning, extract.Paper}
	if c.Match != nil {
		rules = []extract.Match{*c.Match}
	}
	done := map[string][]journal.Arm{}
	for _, x := range experiments {
		arms := slices.DeleteFunc(run.Arms(x.Methods, x.Samples, c.Paths), func(a journal.Arm) bool { return slices.Contains(done[x.Benchmark], a) })
		if done[x.Benchmark] = append(done[x.Benchmark], arms...); len(arms) == 0 {
			continue
		}
		for _, rule := range rules {
			job.Parts = append(job.Parts, run.Part{
				Data: sets[x.Benchmark], Pool: sets[x.Pool], Arms: arms, Trials: x.Trials, Match: rule, Shepherd: x.Shepherd && c.ScorerModel != selfScorer,
			})
		}
	}
	return nil
}

func (c *benchCommand) override(x *suite.Experiment) {
	if len(c.Methods) > 0 {
		x.Methods = c.Methods
	}
	if len(c.Samples) > 0 {
		x.Samples = c.Samples
	}
	if c.ScorerModel != "" && len(c.Methods) > 0 { // otherwise it stands in for the suite's, on mathematics alone
		x.Shepherd = true
	}
	if x.Trials = *cmp.Or(c.Trials, &x.Trials); !slices.Contains(x.Methods, "cure-labeled") {
		x.Pool = ""
	} else if c.Pool != nil {
		x.Pool = givenPool
	}
}

// givenPool stands for --pool among the names of benchmarks.
const givenPool = "--pool"

// readSuite reads every file, and names all that are missing at once. Given
// data limits the suite to those benchmarks.
func (c *benchCommand) readSuite(ctx context.Context, e *env, all []suite.Experiment) (kept []suite.Experiment, sets map[string]*dataset.Set, _ error) {
	given, err := c.readSets(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	sets = map[string]*dataset.Set{}
	for _, data := range given {
		entry, _ := benchmark.Lookup(strings.NewReplacer(" ", "", "-Bench", "").Replace(data.Files[0].Benchmark))
		if !slices.ContainsFunc(all, func(x suite.Experiment) bool { return x.Benchmark == entry.Name }) {
			return nil, nil, badinput.Errorf("%s is none of the benchmarks of %s (%s): leave it out, or give --methods in place of --suite",
				data.Source, c.Suite, strings.Join(suite.Benchmarks(all), ", "))
		}
		if sets[entry.Name] != nil {
			return nil, nil, badinput.Errorf("%s and %s are both %s: join the parts of one benchmark with +", sets[entry.Name].Source, data.Source, entry.Name)
		}
		if data.Name, sets[entry.Name] = entry.Name, data; len(data.Rows) != entry.Rows {
			e.display.Warn(fmt.Sprintf("%s has %d questions, and the paper's %s has %d", data.Source, len(data.Rows), entry.Name, entry.Rows))
		}
	}
	kept = slices.DeleteFunc(all, func(x suite.Experiment) bool { return given != nil && sets[x.Benchmark] == nil })

	var faults []error
	for _, name := range suite.Benchmarks(kept) {
		files := map[bool][]string{true: c.Pool, false: {name}}[name == givenPool]
		if sets[name] == nil {
			if sets[name], err = c.read(ctx, e, files); err != nil {
				faults = append(faults, err)
			}
		}
	}
	if faults != nil && ctx.Err() == nil {
		return nil, nil, badinput.Errorf("%w\nFetch all that the suite needs with: cure pull --suite %s", errors.Join(faults...), c.Suite)
	}
	return kept, sets, ctx.Err()
}
