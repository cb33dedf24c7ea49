package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/run"
)

// folderFlags are the flags of the commands that write a run's folder.
type folderFlags struct {
	Limit  *int          `placeholder:"K" help:"Answer only the first K questions. Neighbors still come from all."`
	Trials *int          `placeholder:"T" help:"Answer each question so many times, with other seeds (default: 1)."`
	Pool   []string      `sep:"none" placeholder:"DATA" help:"Questions with known answers, for cure-labeled to practice on. Repeat it for several files."`
	Shard  journal.Shard `placeholder:"I/N" help:"Answer only the I-th of N parts, from 1. 'cure report' merges their folders."`
	Only   []string      `sep:"none" placeholder:"ID" help:"Answer only the question with this id, whichever its shard. Repeat it for several."`
	RunDir string        `placeholder:"DIR" help:"The run's folder (default: under runs/). The same command again resumes it."`
	DryRun bool          `help:"Only say how many generations are needed, and how long they will take."`
	jobFlags
}

func (f folderFlags) job(e *env) (run.Job, error) {
	job, err := f.jobFlags.job(e)
	job.Shard, job.Only = f.Shard, f.Only
	switch job.Dir, job.Limit = f.RunDir, *cmp.Or(f.Limit, new(0)); {
	case f.Limit != nil && *f.Limit < 1:
		return job, badinput.Errorf("--limit must be at least 1")
	case f.trials() < 1 || f.trials() > maxTrials:
		return job, badinput.Errorf("--trials must be from 1 to %d", maxTrials)
	}
	return job, err
}

func (f folderFlags) trials() int { return *cmp.Or(f.Trials, new(1)) }

// pool returns nil unless a pool was given.
func (f folderFlags) pool(ctx context.Context, e *env, methods []string) (*dataset.Set, error) {
	if f.Pool == nil {
		return nil, nil
	}
	if !slices.Contains(methods, "cure-labeled") {
		return nil, badinput.Errorf("--pool is only for cure-labeled; other methods practice on DATA itself, so add its files there and use --limit")
	}
	return f.read(ctx, e, f.Pool)
}

// execute runs a job whose parts are set, or says what that would take. The
// function show prints the outcome, also of a run that ends early.
func (f folderFlags) execute(ctx context.Context, e *env, job run.Job, show func(*run.Outcome) error) error {
	if err := job.CheckPools(); err != nil {
		return err
	}
	err := f.open(ctx, e, &job)
	if f.DryRun {
		return f.estimate(ctx, e, job, err)
	}
	if err != nil {
		return err
	}
	outcome, err := job.Run(ctx)
	if errors.Is(err, context.Canceled) {
		defer e.display.Line("Finished work is kept. To resume, run the same command again.")
	}
	if outcome == nil {
		return err
	}
	failed, planned := 0, 0
	for _, s := range outcome.Summary.Results {
		failed, planned = failed+s.Failed, planned+s.Planned
	}
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d questions failed; they are tried again on the next run in this folder", failed, planned)
	}
	return cmp.Or(err, show(outcome))
}

// estimate works without the models too, so that it can come before their download.
func (f folderFlags) estimate(ctx context.Context, e *env, job run.Job, missing error) error {
	if missing != nil && ctx.Err() == nil {
		e.display.Warn("the run could not start yet, so nothing stored is counted: " + missing.Error())
		job.Backend = backend.Absent(f.Model)
	}
	estimate, err := job.Estimate(ctx)
	if err != nil {
		return err
	}
	return e.print(estimate, func(p *page) {
		p.line("data\tmatch\tquestions\ttrials\tnew generations\tmethods")
		for _, part := range estimate.Parts {
			p.line("%s\t%s\t%d\t%d\t%s\t%s", part.Dataset, part.Match, part.Questions, part.Trials, describeRange(part.Needed), describeArms(part.Arms))
		}
		p.line("\nGenerations:\tabout %s to be made, %d stored", describeRange(estimate.Needed), estimate.Stored)
		if h := estimate.Hours; h != nil {
			hours := func(n float64) string { return progress.Duration(time.Duration(min(n, 1e6) * float64(time.Hour))) }
			p.line("Time:\tabout %s to %s (%.1f to %.1f hours), at the speed recorded for this model", hours(h[0]), hours(h[1]), h[0], h[1])
		} else {
			p.line("Time:\tunknown until this model has run; try --limit 5 first")
		}
		p.line("The lower figures are for samples that agree. Shared neighbors lower both; scores of steps are not counted.")
	})
}

func describeRange(r run.Range) string {
	if r.Fewest == r.Most {
		return fmt.Sprint(r.Most)
	}
	return fmt.Sprintf("%d to %d", r.Fewest, r.Most)
}

func describeArms(arms []journal.Arm) string {
	var names []string
	for _, a := range arms {
		if n := a.Size(); n > 1 {
			a.Method += fmt.Sprintf(" (%d)", n)
		}
		names = append(names, a.Method)
	}
	return strings.Join(names, ", ")
}
