package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"cure/extract"
	"cure/internal/badinput"
	"cure/internal/dataset"
	"cure/internal/run"
	"cure/llm"
	"cure/pipeline"
)

type askCommand struct {
	Question      string   `arg:"" help:"The question. If it starts with a minus sign, put it last, after --."`
	Pool          []string `sep:"none" placeholder:"DATA" help:"A file of questions to practice on, a benchmark's name, or sample. Repeat it for several."`
	Method        string   `default:"cure" predictor:"method" help:"The method, from those of bench but vote-matched."`
	Option        []string `sep:"none" placeholder:"TEXT" help:"An option of a multiple-choice question. Repeat it for each, from A on."`
	Conversations bool     `help:"Also print each conversation in full."`
	jobFlags
}

// An explanation is what "cure ask --json" prints.
type explanation struct {
	Question      string           `json:"question"`
	Answer        *string          `json:"answer"`
	Votes         map[string]int   `json:"votes"`
	Drawn         int              `json:"drawn"`
	Neighbors     []explainedRound `json:"neighbors"`
	Conversations [][]llm.Message  `json:"conversations"`
}

type explainedRound struct {
	ID          string         `json:"id"`
	Question    string         `json:"question"`
	Similarity  *float32       `json:"similarity"`
	PseudoLabel *string        `json:"pseudo_label"`
	Votes       map[string]int `json:"votes"`
	// Rewards says, for each conversation that went on, whether it was told "correct".
	Rewards []bool `json:"rewards"`
}

func (c *askCommand) Run(ctx context.Context, e *env) error {
	q := pipeline.Question{Stem: strings.TrimSpace(c.Question), Options: c.Option}
	switch n := len(c.Option); {
	case q.Stem == "":
		return badinput.Errorf(`the question is empty: put it in quotes, as in cure ask "What is 2 + 3?" --pool sample`)
	case n == 1 || n > 26 || slices.Contains(c.Option, ""):
		return badinput.Errorf("give --option from 2 to 26 times, each with a text, or not at all")
	case n > 0:
		q.Kind = extract.Choice
	case c.Kind == string(extract.Choice):
		return badinput.Errorf("--kind choice needs the question's options: give --option for each")
	default:
		q.Kind = cmp.Or(extract.Kind(c.Kind), dataset.OpenKind(q.Stem, ""))
	}
	job, err := c.plan(ctx, e, q)
	if err != nil {
		return err
	}
	result, similarities, err := job.Ask(ctx, q)
	if err != nil {
		return err
	}
	x := explain(q, result, similarities)
	return e.print(x, func(p *page) {
		if c.Conversations {
			describeConversations(p, x.Conversations)
		}
		describeResult(p, result, similarities)
	})
}

func (c *askCommand) plan(ctx context.Context, e *env, q pipeline.Question) (run.Job, error) {
	if err := c.checkSingle(c.Method); err != nil {
		return run.Job{}, err
	}
	job, err := c.job(e)
	if err != nil {
		return job, err
	}
	pool := &dataset.Set{System: pipeline.SystemGeneral}
	if m, _ := pipeline.Lookup(c.Method); c.Pool == nil && m.Neighbors != pipeline.None {
		return job, badinput.Errorf("%s practices on other questions: give their file as --pool, as in --pool sample", c.Method)
	}
	if c.Pool != nil {
		if pool, err = c.read(ctx, e, c.Pool); err != nil {
			return job, err
		}
	}
	job.Parts = []run.Part{c.part(pool, pool, []string{c.Method}, 1)}
	if err := job.CheckPools(q.Text()); err != nil {
		return job, err
	}
	err = c.open(ctx, e, &job)
	return job, err
}

func explain(q pipeline.Question, result pipeline.Result, similarities []*float32) explanation {
	x := explanation{Question: q.Text(), Answer: run.Optional(result.Vote.Answer), Votes: run.Counts(result.Vote), Drawn: len(result.Vote.Samples), Neighbors: []explainedRound{}}
	for i, r := range slices.Backward(result.Rounds) {
		round := explainedRound{ID: r.Neighbor.ID, Question: r.Neighbor.Text(), Similarity: similarities[i],
			PseudoLabel: run.Optional(r.Label.Answer), Votes: run.Counts(r.Label)}
		for _, l := range r.Lessons {
			round.Rewards = append(round.Rewards, l.Praised)
		}
		x.Neighbors = append(x.Neighbors, round)
	}
	for _, s := range result.Vote.Samples {
		x.Conversations = append(x.Conversations, s.Conversation())
	}
	return x
}

func describeConversations(p *page, conversations [][]llm.Message) {
	for i, turns := range conversations {
		p.line("=== Conversation %d\n", i+1)
		for _, m := range turns {
			p.line("[%s]\n%s\n", m.Role, strings.ReplaceAll(m.Content, "\t", "    "))
		}
	}
}

func describeResult(p *page, result pipeline.Result, similarities []*float32) {
	for i, r := range result.Rounds {
		how := "chosen at random"
		if similarities[i] != nil {
			how = fmt.Sprintf("similarity %.2f", *similarities[i])
		}
		p.line("Neighbor:\t%s (id %s, %s)", cell(r.Neighbor.Text(), 400), r.Neighbor.ID, how)
		if r.Label.Samples != nil {
			p.line("Pseudo-label:\t%s", describeVote(r.Label))
		} else if r.Label.Answer != "" {
			p.line("True label:\t%s", cell(r.Label.Answer, 400))
		}
		p.line("")
		p.line("conversation\tprediction\twas told\ton reflection")
		for k, l := range r.Lessons {
			told, reflection := map[bool]string{true: "correct", false: "wrong"}[l.Praised], describeSample(l.Refinement)
			if l.Refinement.Request.Messages == nil {
				told, reflection = "-", "-"
			}
			p.line("%d\t%s\t%s\t%s", k+1, describeSample(l.Prediction), told, reflection)
		}
		p.line("")
	}
	var candidates []string
	for _, s := range result.Vote.Samples {
		candidates = append(candidates, describeSample(s))
	}
	p.line("Candidates:\t%s", strings.Join(candidates, " | "))
	p.line("Answer:\t%s", describeVote(result.Vote))
}

func describeVote(v pipeline.Vote) string {
	if v.Answer == "" {
		return fmt.Sprintf("none: no answer in %d drawn", len(v.Samples))
	}
	tie := ""
	if len(v.Counts) > 1 && v.Counts[1].Weight == v.Counts[0].Weight {
		tie = ", a tie broken at random"
	}
	return fmt.Sprintf("%s (%d of %d drawn%s)", cell(v.Answer, 400), v.Counts[0].Votes, len(v.Samples), tie)
}

func describeSample(s pipeline.Sample) string {
	missing := "(no answer)"
	if s.Reply.Stop == llm.StopLength {
		missing = "(cut off)"
	}
	return cell(cmp.Or(s.Answer, missing), 24)
}
