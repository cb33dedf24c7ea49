package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"cure/internal/progress"
	"cure/internal/run"
)

// maxListed is the most answers that are printed as well as written.
const maxListed = 20

type runCommand struct {
	Data   []string `arg:"" help:"${data}"`
	Method string   `default:"cure" predictor:"method" help:"The method, from those of bench but vote-matched."`
	Output string   `short:"o" placeholder:"FILE" help:"Also write the rows with their answers to a .csv, .xlsx or .jsonl file."`
	folderFlags
}

func (c *runCommand) Run(ctx context.Context, e *env) error {
	if err := c.checkSingle(c.Method); err != nil {
		return err
	}
	job, err := c.job(e)
	if err != nil {
		return err
	}
	data, err := c.read(ctx, e, c.Data)
	if err != nil {
		return err
	}
	pool, err := c.pool(ctx, e, []string{c.Method})
	if err != nil {
		return err
	}
	job.Output, job.Parts = c.Output, []run.Part{c.part(data, pool, []string{c.Method}, c.trials())}
	return c.execute(ctx, e, job, func(o *run.Outcome) error {
		return e.print(o.Summary, func(p *page) {
			listAnswers(p, o.Answers)
			describeSummary(p, o.Summary, c.Output)
		})
	})
}

func listAnswers(p *page, answers []run.Answer) {
	if len(answers) == 0 || len(answers) > maxListed {
		return
	}
	p.line("id\tanswer\tvotes\tgold")
	for _, a := range answers {
		answer, votes, gold := "("+string(a.Status)+")", "-", "-"
		if a.Answer != nil {
			answer, votes = *a.Answer, fmt.Sprintf("%d of %d drawn", a.Votes[*a.Answer], a.Drawn)
		}
		if a.Gold != nil {
			gold = cell(*a.Gold, 24)
		}
		if a.Ungradable {
			gold += " (not gradable)"
		}
		if a.Correct != nil {
			gold += map[bool]string{true: " (right)", false: " (wrong)"}[*a.Correct]
		}
		p.line("%s\t%s\t%s\t%s", cell(a.ID, 24), cell(answer, 24), votes, gold)
	}
	p.line("")
}

func describeSummary(p *page, s run.Summary, output string) {
	score := s.Results[0]
	p.line("Questions:\t%d answered, %d without an answer, %d failed", score.Answered, score.Unanswered, score.Failed)
	if left := score.Planned - score.Answered - score.Unanswered - score.Failed; left > 0 {
		p.line("Unfinished:\t%d; the same command carries on", left)
	}
	if s.Accuracy != nil {
		p.line("Accuracy:\t%.1f%% (%d of %d)", 100**s.Accuracy, score.Correct, score.Graded)
	}
	describeUngradable(p, score.Ungradable)
	if score.Review > 0 {
		p.line("To review:\t%d, flagged in the column cure_review", score.Review)
	}
	p.line("Replies:\t%s", describeReplies(s))
	cached := ""
	if s.CachedTokens > 0 { // not every server says
		cached = fmt.Sprintf(", of which %d were cached", s.CachedTokens)
	}
	p.line("Tokens:\t%d generated; %d in prompts%s", s.GeneratedTokens, s.PromptTokens, cached)
	p.line("Answers:\t%s", filepath.Join(s.Dir, run.AnswersFile))
	p.line("With your columns:\t%s", cmp.Or(output, filepath.Join(s.Dir, run.SheetFile)))
	if s.Report != nil {
		p.line("Conversations:\t%s", filepath.Join(s.Dir, run.ReportFile))
	}
}

func describeReplies(s run.Summary) string {
	text := fmt.Sprintf("%d new in %s, %d reused from the journal", s.Generations, progress.Duration(time.Duration(s.Seconds*float64(time.Second))), s.Reused)
	if s.Earlier > 0 {
		text += fmt.Sprintf("; %d of %d earlier answers changed", s.Changed, s.Earlier)
	}
	return text
}
