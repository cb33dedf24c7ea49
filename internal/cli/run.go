package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/run"
)

// maxListed is the most answers that are printed as well as written.
const maxListed = 20

type runCommand struct {
	Data   []string `arg:"" help:"JSON Lines files of questions, read as one set; or 'sample' for four built-in ones."`
	Limit  *int     `placeholder:"K" help:"Answer only the first K questions. Neighbors still come from all."`
	RunDir string   `placeholder:"DIR" help:"The run's folder (default: under runs/). The same command again resumes it."`
	jobFlags
}

func (c *runCommand) Run(ctx context.Context, e *env) error {
	limit := 0
	if c.Limit != nil {
		if limit = *c.Limit; limit < 1 {
			return badinput.Errorf("--limit must be at least 1")
		}
	}
	job, err := c.job(ctx, e, c.Data)
	if err != nil {
		return err
	}
	outcome, err := job.Run(ctx, c.RunDir, limit)
	if outcome == nil {
		return err
	}
	score := outcome.Summary.Results[0]
	if 2*score.CutOff > score.Drawn {
		e.display.Warn(fmt.Sprintf("%d of the %d final replies were cut off at %d tokens, and such a reply seldom has an answer: raise --max-tokens",
			score.CutOff, score.Drawn, c.MaxTokens))
	}
	if err == nil && score.Failed > 0 {
		err = fmt.Errorf("%d of %d questions failed; they are tried again on the next run in this folder", score.Failed, outcome.Summary.Questions)
	}
	return cmp.Or(err, e.print(outcome.Summary, func(p *page) {
		listAnswers(p, outcome.Answers)
		describeSummary(p, outcome.Summary)
	}))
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
		if a.Correct != nil {
			gold += map[bool]string{true: " (right)", false: " (wrong)"}[*a.Correct]
		}
		p.line("%s\t%s\t%s\t%s", cell(a.ID, 24), cell(answer, 24), votes, gold)
	}
	p.line("")
}

func describeSummary(p *page, s run.Summary) {
	score := s.Results[0]
	p.line("Questions:\t%d answered, %d without an answer, %d failed", score.Answered, score.Unanswered, score.Failed)
	if left := s.Questions - score.Answered - score.Unanswered - score.Failed; left > 0 {
		p.line("Unfinished:\t%d; the same command carries on", left)
	}
	if s.Accuracy != nil {
		p.line("Accuracy:\t%.1f%% (%d of %d)", 100**s.Accuracy, score.Correct, score.Graded)
	}
	p.line("Replies:\t%d new in %s, %d reused from the journal", s.Generations,
		progress.Duration(time.Duration(s.Seconds*float64(time.Second))), s.Reused)
	p.line("Tokens:\t%d generated; %d in prompts, of which %d were cached", s.GeneratedTokens, s.PromptTokens, s.CachedTokens)
	p.line("Answers:\t%s", filepath.Join(s.Dir, run.AnswersFile))
	p.line("Conversations:\t%s", filepath.Join(s.Dir, journal.FileName))
}
