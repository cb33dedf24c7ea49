package cli

import (
	"context"
	"os"

	"cure/extract"
	"cure/internal/dataset"
	"cure/internal/run"
)

type gradeCommand struct {
	File  string        `arg:"" help:"A file whose rows have a gold and a response, and may have a kind: math, choice or text."`
	Match extract.Match `default:"meaning" enum:"meaning,paper" help:"${match}"`
}

// A verdict is a line of "cure grade --json".
type verdict struct {
	Answer *string `json:"answer"`
	// Correct is nil without gold.
	Correct *bool `json:"correct"`
}

func (c *gradeCommand) Run(ctx context.Context, e *env) error {
	var responses []dataset.Response
	var warnings []string
	if err := interruptibly(ctx, func() (err error) {
		responses, warnings, err = dataset.ReadResponses(c.File, dataset.Options{Home: e.store.Home, Stdin: os.Stdin})
		return err
	}); err != nil {
		return err
	}
	for _, w := range warnings {
		e.display.Warn(w)
	}
	verdicts := make([]verdict, len(responses))
	for i, r := range responses {
		if err := ctx.Err(); err != nil {
			return err
		}
		r.Rule.Match = c.Match
		answer := r.Rule.Answer(r.Text, r.Finished)
		if verdicts[i].Answer = run.Optional(answer); r.Gold != "" {
			verdicts[i].Correct = new(r.Rule.Equal(r.Gold, answer))
		}
	}
	if !e.json {
		return e.print(nil, func(p *page) { describeVerdicts(p, responses, verdicts) })
	}
	return e.printLines(len(verdicts), func(i int) any { return verdicts[i] })
}

func describeVerdicts(p *page, responses []dataset.Response, verdicts []verdict) {
	var graded, wrong, unanswered int
	for i, v := range verdicts {
		answer := "(none)"
		if v.Answer == nil {
			unanswered++
		} else {
			answer = *v.Answer
		}
		if v.Correct == nil {
			continue
		}
		if graded++; *v.Correct {
			continue
		}
		if wrong++; wrong == 1 {
			p.line("wrong at\tanswer\tgold")
		}
		if wrong <= maxListed {
			p.line("%s\t%s\t%s", responses[i].Place, cell(answer, 32), cell(responses[i].Gold, 32))
		}
	}
	if wrong > maxListed {
		p.line("and %d more; --json gives every row", wrong-maxListed)
	}
	if wrong > 0 {
		p.line("")
	}
	p.line("Responses:\t%d, of which %d have no answer and %d no gold", len(verdicts), unanswered, len(verdicts)-graded)
	p.line("Accuracy:\t%.1f%% (%d of %d)", 100*float64(graded-wrong)/float64(graded), graded-wrong, graded)
}
