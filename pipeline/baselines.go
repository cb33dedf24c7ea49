package pipeline

import (
	"cmp"
	"context"
)

// zeroShot is the paper's baseline: one sample that is asked only for the answer.
func zeroShot(ctx context.Context, s *Solver, t Task) (Result, error) {
	prompt := s.Prompts.fill(cmp.Or(s.Prompts.AnswerOnly, defaults.AnswerOnly), t.Question)
	sample, err := s.say(ctx, s.start(), prompt, t.Question, stageAnswerOnly, 0)
	return Result{Vote: s.Count(t.Question, sample)}, err
}

// chainOfThought is the first of the samples that selfConsistency votes on.
func chainOfThought(ctx context.Context, s *Solver, t Task) (Result, error) {
	sample, err := s.reason(t.Question)(ctx, 0)
	return Result{Vote: s.Count(t.Question, sample)}, err
}

// selfConsistency is plain voting.
func selfConsistency(ctx context.Context, s *Solver, t Task) (Result, error) {
	vote, err := s.vote(ctx, t.Question, s.reason(t.Question))
	return Result{Vote: vote}, err
}

// reason draws step-by-step answers. They are the very requests that CURE
// makes when q is a neighbor.
func (s *Solver) reason(q Question) sampler {
	return func(ctx context.Context, i int) (Sample, error) {
		return s.say(ctx, s.start(), s.Prompts.stepByStep(q), q, stageSample, i)
	}
}
