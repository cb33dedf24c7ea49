package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/internal/progress"
	"cure/internal/report"
	"cure/internal/run"
)

// formatFlags choose how a comparison is printed.
type formatFlags struct {
	Markdown bool `help:"Write the tables as Markdown."`
	CSV      bool `help:"Write a row of CSV for each method."`
}

func (f formatFlags) checkFormat(e *env) error {
	if f.Markdown && f.CSV || e.json && (f.Markdown || f.CSV) {
		return badinput.Errorf("give one of --json, --markdown and --csv; `cure report` prints the others afterwards")
	}
	return nil
}

// show prints the value as JSON, or else the report, if there is one.
func (f formatFlags) show(e *env, value any, r *report.Report) error {
	if e.json || r == nil {
		return e.print(value, func(*page) {})
	}
	text := r.Text
	if f.Markdown {
		text = r.Markdown
	} else if f.CSV {
		text = r.CSV
	}
	_, err := io.WriteString(e.stdout, progress.Printable(text()))
	return err
}

type reportCommand struct {
	Dirs     []string       `arg:"" name:"dir" help:"Folders of runs, finished or not."`
	Match    *extract.Match `placeholder:"RULE" enum:"meaning,paper" help:"Grade the stored answers again under this rule: meaning or paper."`
	Question *string        `placeholder:"ID" help:"Print one question with all its conversations, in place of the report."`
	HTML     string         `placeholder:"FILE" help:"Where the page goes (default: report.html in the run's folder, or here for several)."`
	HTMLSize int            `default:"10" placeholder:"MB" help:"How many megabytes of conversations the page holds (default: 10)."`
	Answers  string         `placeholder:"FILE" help:"Also write all results, such as those of merged shards, to a .jsonl file like answers.jsonl."`
	formatFlags
}

func (c *reportCommand) Run(ctx context.Context, e *env) error {
	if err := c.checkFormat(e); err != nil {
		return err
	}
	if c.HTMLSize < 0 || c.HTMLSize > 400 {
		return badinput.Errorf("--html-size must be from 0 to 400")
	}
	if ext := strings.ToLower(filepath.Ext(c.HTML)); c.HTML != "" && ext != ".html" && ext != ".htm" {
		return badinput.Errorf("--html %s: give a name that ends in .html", c.HTML)
	}
	if c.Answers != "" && (filepath.Ext(c.Answers) != ".jsonl" || filepath.Base(c.Answers) == journal.FileName) {
		return badinput.Errorf("--answers %s: give a name that ends in .jsonl, other than a journal's", c.Answers)
	}
	return interruptibly(ctx, func() error { return c.write(e) })
}

func (c *reportCommand) write(e *env) error {
	runs, err := report.Load(c.Dirs, report.Options{Match: *cmp.Or(c.Match, new(extract.Match)), Warn: e.display.Warn})
	if err != nil {
		return err
	}
	defer runs.Close()
	if c.Question != nil {
		found, err := runs.Question(*c.Question)
		if err != nil {
			return err
		}
		return e.print(found, func(p *page) { describeQuestions(p, found) })
	}
	r := runs.Analyze()
	if err := c.show(e, r, r); err != nil {
		return err
	}
	path := c.page()
	if err := runs.WriteHTML(path, r, c.HTMLSize*1e6); err != nil {
		return fmt.Errorf("cannot write %s (%w): choose another place with --html", path, err)
	}
	if e.display.Line("Report: " + path); c.Answers != "" {
		if err := run.WriteAnswers(c.Answers, runs.Rows()); err != nil {
			return fmt.Errorf("cannot write %s (%w): choose another place with --answers", c.Answers, err)
		}
	}
	if missing := runs.Missing(); missing != "" {
		return errors.New("the run is incomplete. " + missing)
	}
	return nil
}

// page leaves a run's own page alone, unless this is a report on just that run as it was graded.
func (c *reportCommand) page() string {
	name := run.ReportFile
	if c.Match != nil {
		name = "report-" + string(*c.Match) + ".html"
	}
	if info, err := os.Stat(c.Dirs[0]); len(c.Dirs) == 1 && err == nil && info.IsDir() {
		name = filepath.Join(c.Dirs[0], name)
	}
	return cmp.Or(c.HTML, name)
}

func describeQuestions(p *page, questions []report.Question) {
	block := func(text string) string { return strings.ReplaceAll(text, "\t", "    ") }
	for _, q := range questions {
		p.line("#### Question %s of %s on %s\n\n%s\n\nGold: %s\n", q.ID, q.Dataset, q.Run, block(q.Text), cmp.Or(block(q.Gold), "none"))
		for _, a := range q.Attempts {
			if a.Error != "" {
				p.line("### %s, trial %d: failed: %s\n", a.Method, a.Trial, a.Error)
				continue
			}
			p.line("### %s, trial %d: %s\n", a.Method, a.Trial, describeTally(a.Answer, a.Correct, a.Tally))
			for _, n := range a.Neighbors {
				p.line("Neighbor %s, label: %s\n", n.ID, describeTally(n.Label, n.LabelCorrect, n.Tally))
			}
			for i, c := range a.Conversations {
				p.line("=== Conversation %d: %s\n", i+1, cell(cmp.Or(c.Answer, "no answer"), 400))
				for _, t := range c.Turns {
					if t.Thinking != "" {
						p.line("[thinking]\n%s\n", block(t.Thinking))
					}
					p.line("[%s%s]\n%s\n", t.Part, map[bool]string{true: ", cut off"}[t.CutOff], block(t.Content))
				}
			}
		}
	}
}

func describeTally(answer string, correct *bool, t report.Tally) string {
	text := cell(cmp.Or(answer, "none"), 400)
	if correct != nil {
		text += map[bool]string{true: ", right", false: ", wrong"}[*correct]
	}
	var votes []string
	for _, v := range t.Votes {
		votes = append(votes, fmt.Sprintf("%d for %s", v.Count, cell(v.Answer, 60)))
	}
	return fmt.Sprintf("%s (%s)", text, strings.Join(append(votes, fmt.Sprintf("%d drawn", t.Drawn)), ", "))
}
