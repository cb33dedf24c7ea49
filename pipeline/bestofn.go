package pipeline

import (
	"cmp"
	"context"
)

// bestOfN weights each step-by-step sample's vote by its lowest step score.
func bestOfN(ctx context.Context, s *Solver, t Task) (Result, error) {
	limited := *s
	limited.Sampling.MaxTokens = cmp.Or(s.Search.MaxTokens, s.Sampling.MaxTokens)
	samples, err := together(ctx, s.Samples, func(ctx context.Context, i int) (Sample, error) {
		sample, err := limited.reason(t.Question)(ctx, i)
		if err != nil || sample.Answer == "" {
			return sample, err
		}
		// In order, so that each request finds the steps before it cached.
		steps, lowest := splitSteps(sample.Reply.Text), 1.0
		for n := range steps {
			score, err := s.Scorer.Score(ctx, t.Question, steps[:n+1])
			if err != nil {
				return Sample{}, err
			}
			lowest = min(lowest, score)
		}
		sample.Weight = lowest
		return sample, nil
	})
	return Result{Vote: s.Count(t.Question, samples...)}, err
}
