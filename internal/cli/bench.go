package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/internal/run"
)

var defaultMethods = []string{"cot", "vote", journal.CURE, journal.VoteMatched}

type benchCommand struct {
	Data    []string `arg:"" optional:"" help:"Data sets, each a file, a benchmark's name, or files joined by +. With --suite, the benchmarks to keep to."`
	Methods []string `aliases:"method" placeholder:"METHOD" predictor:"method" help:"The methods to compare (default: cot,vote,cure,vote-matched): ${methods}."`
	Suite   string   `placeholder:"NAME" help:"One of the paper's experiments, under both rules of --match: ${suites}."`
	formatFlags
	folderFlags
}

func (c *benchCommand) Run(ctx context.Context, e *env) error {
	if err := c.checkFormat(e); err != nil {
		return err
	}
	if err := checkMethods("--methods", c.Methods...); err != nil {
		return err
	}
	if slices.Contains(c.Methods, journal.VoteMatched) && !slices.Contains(c.Methods, journal.CURE) {
		e.display.Line("note: cure runs too, since vote-matched takes its cost from it")
		c.Methods = append(c.Methods, journal.CURE)
	}
	job, err := c.job(e)
	if err != nil {
		return err
	}
	plan := c.planData
	if c.Suite != "" {
		plan = c.planSuite
	}
	if err := plan(ctx, e, &job); err != nil {
		return err
	}
	return c.execute(ctx, e, job, func(o *run.Outcome) error {
		s := o.Summary
		if e.display.Line("Replies: " + describeReplies(s)); s.Report != nil {
			e.display.Line("Report: " + filepath.Join(s.Dir, run.ReportFile))
		} else if len(o.Answers) > 0 {
			e.display.Line("For a report on what is finished: cure report " + s.Dir)
		}
		return c.show(e, s, s.Report)
	})
}

func (c *benchCommand) planData(ctx context.Context, e *env, job *run.Job) error {
	if len(c.Data) == 0 {
		return badinput.Errorf("give the questions to compare on, as in `cure bench sample`, or a --suite")
	}
	methods := c.Methods
	if len(methods) == 0 {
		methods = defaultMethods
	}
	sets, err := c.readSets(ctx, e)
	if err != nil {
		return err
	}
	pool, err := c.pool(ctx, e, methods)
	for _, data := range sets {
		job.Parts = append(job.Parts, c.part(data, pool, methods, c.trials()))
	}
	return err
}

// readSets reads each argument as a data set with a name of its own.
func (c *benchCommand) readSets(ctx context.Context, e *env) (sets []*dataset.Set, _ error) {
	for _, arg := range c.Data {
		files := []string{arg}
		if _, err := os.Stat(arg); err != nil {
			files = strings.Split(arg, "+")
		}
		data, err := c.read(ctx, e, files)
		if err != nil {
			return nil, err
		}
		for n, name := 2, data.Name; slices.ContainsFunc(sets, func(s *dataset.Set) bool { return s.Name == data.Name }); n++ {
			data.Name = fmt.Sprintf("%s-%d", name, n)
		}
		sets = append(sets, data)
	}
	return sets, nil
}
