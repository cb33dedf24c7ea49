package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"cure/internal/journal"
	"cure/llm"
	"cure/pipeline"
)

// maxFailuresShown keeps a run in which everything fails from flooding the terminal.
const maxFailuresShown = 5

// answer returns an error for what ends the whole run: with the task finished,
// as a failure, if that is an outage. Any other error fails this task alone.
func (w *work) answer(ctx context.Context, p *part, arm journal.Arm, t task, m *meter) (finished, error) {
	l, near := m.newLedger(), w.neighbors(p, methodOf(arm), t)
	solver := w.solver(p, arm, t.trial, l)
	result, err := solver.Solve(ctx, methodOf(arm).Name, solverTask(t.row.Question, near, methodOf(arm)))
	if errors.Is(err, journal.ErrWrite) || errors.Is(err, llm.ErrUnusable) || errors.Is(err, llm.ErrUnsupported) || err != nil && ctx.Err() != nil {
		return finished{}, cmp.Or(ctx.Err(), err)
	}
	l.finish()
	w.sameness.observe(w.Job, t.row.Question, result)
	f := finished{task: t, tokens: l.tokens}
	f.record = recorder{solver, w.chat.digest, p.settings.Pool}.result(f, arm, near, result, err)
	f.answer = p.answer(f, solver, result.Vote)
	if err == nil || errors.Is(err, llm.ErrUnavailable) {
		return f, err
	}
	if n := w.failures.Add(1); n <= maxFailuresShown {
		w.Display.Warn(fmt.Sprintf("question %s failed: %v", t.row.ID, err))
	} else if n == maxFailuresShown+1 {
		w.Display.Warn("more questions failed: their errors are in " + AnswersFile)
	}
	return f, nil
}

func (w *work) solver(p *part, arm journal.Arm, trial int, l *ledger) *pipeline.Solver {
	s, judge := w.Solver, w.judging
	s.Samples, s.Trial, s.Match, s.System, s.Prompts = arm.Samples, trial, p.Match, p.settings.System, w.Prompts.Prompts
	s.Generator, s.Observe = l.of(w.chat), w.watch.observe
	// In this process, every reply has its probability, so a vote by
	// confidence can share the samples of a plain one.
	s.LogProb = s.Confidence && p.settings.Model.Server != ""
	judge.Generator = l.of(w.judge)
	if s.Scorer = judge; p.Shepherd {
		s.Scorer = pipeline.Shepherd{Generator: l.of(w.shepherd)}
	}
	return &s
}

// solverTask is all that a method learns. Only a labeled pool's gold answers are in it.
func solverTask(q pipeline.Question, near []neighbor, m pipeline.Method) pipeline.Task {
	t := pipeline.Task{Question: q}
	for _, n := range near {
		if t.Neighbors = append(t.Neighbors, n.Question); m.Neighbors == pipeline.Labeled {
			t.Labels = append(t.Labels, n.Gold)
		}
	}
	return t
}
