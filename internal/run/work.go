package run

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"cure/internal/dataset"
	"cure/internal/journal"
	"cure/llm"
	"cure/pipeline"
)

// A work is a Job with its models.
type work struct {
	Job
	model                 engine
	chat, judge, shepherd source
	judging               pipeline.Judge
	replayed              func() int // replies that an earlier command paid for
	close                 func()

	watch    watch
	sameness sameness
	failures atomic.Int64
	asked    atomic.Int64 // requests that have passed the journal, and wait for a model
}

// An engine is the chat model as the scheduling and the progress see it.
type engine interface {
	Parallel() int
	Tokens() (prefilled, generated int64)
}

// A source is a model with the digest that goes into its keys.
type source struct {
	llm.Generator
	digest string
}

func (j Job) newWork(judging pipeline.Judge) *work {
	d := j.Backend.Describe()
	return &work{
		Job: j, judging: judging, replayed: func() int { return 0 }, watch: watch{job: j},
		chat: source{digest: d.Chat.Digest}, judge: source{digest: d.Chat.Digest}, shepherd: source{digest: d.Scorer.Digest},
	}
}

// remember puts a journal before the models.
func (w *work) remember(book *journal.Journal) {
	w.chat.Generator = book.Wrap(counted{w.chat.Generator, &w.asked})
	w.judge.Generator = book.WrapScorer(counted{w.judge.Generator, &w.asked}, w.judge.digest)
	w.shepherd.Generator = book.WrapScorer(counted{w.shepherd.Generator, &w.asked}, w.shepherd.digest)
	w.replayed = func() int { return book.Usage().Replayed }
}

// conclude gives the warnings for which a short run had too few replies.
func (w *work) conclude() {
	w.watch.judge()
	w.sameness.judge(w.Job)
}

// A task is a question in one trial.
type task struct {
	index int // of its row
	row   *dataset.Row
	trial int
}

func (p *part) tasks() (all []task) {
	for trial := range p.Trials {
		for _, i := range p.chosen {
			all = append(all, task{i, &p.rows[i], trial + 1})
		}
	}
	return all
}

// isMatched reports whether a vote is to be given the arm's cost.
func (p *part) isMatched(arm journal.Arm) bool {
	return arm.Method == journal.CURE && slices.Contains(p.Arms, journal.Arm{Method: journal.VoteMatched, Matches: arm.Samples})
}

// A finished task has an answer, none, or an error.
type finished struct {
	task
	answer Answer
	record journal.Result
	tokens map[journal.Key]int // of each generation that it needed
}

// answerPart returns the answers that were finished, by question, method and trial.
func (w *work) answerPart(ctx context.Context, p *part) (answers []Answer, err error) {
	cure := map[int][]finished{}
	for _, arm := range p.Arms {
		var done []finished
		if arm.Method == journal.VoteMatched {
			done, err = w.match(ctx, p, arm, cure[arm.Matches])
		} else {
			done, err = w.answerAll(ctx, p, arm, p.tasks(), true)
		}
		if p.isMatched(arm) {
			cure[arm.Samples] = done
		}
		for _, f := range done {
			answers = append(answers, f.answer)
		}
		if err != nil {
			break
		}
	}
	slices.SortStableFunc(answers, func(a, b Answer) int { return cmp.Or(cmp.Compare(a.index, b.index), a.Compare(b.Arm)) })
	return answers, err
}

func (w *work) neighbors(p *part, m pipeline.Method, t task) []neighbor {
	switch m.Neighbors {
	case pipeline.None:
		return nil
	case pipeline.Random:
		return draw(p.distinct, t.row, w.Neighbors, w.Solver.Seed, t.trial)
	}
	return p.found[m.Neighbors][t.index]
}
