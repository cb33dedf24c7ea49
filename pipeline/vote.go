package pipeline

import (
	"cmp"
	"context"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat/distuv"
)

// likelyEnough is the confidence in the leader at which a Likely vote ends.
const likelyEnough = 0.95

// A Vote is the majority of some samples.
type Vote struct {
	// Answer is the winner, or empty if no sample had an answer.
	Answer string
	// Counts has the winner first, then the other answers by falling weight.
	Counts []Count
	// Samples are those that the vote needed, by index from 0.
	Samples []Sample
}

// A Count is the number of samples whose answers equal one answer, which is
// spelled as in the first of them.
type Count struct {
	Answer string
	Votes  int
	// Weight adds up theirs.
	Weight float64
}

// A sampler produces the sample with a given index.
type sampler func(ctx context.Context, i int) (Sample, error)

// vote draws samples of answers to q, as many at once as are sure to be
// needed. It counts by index, so the order in which they finish is of no account.
func (s *Solver) vote(ctx context.Context, q Question, draw sampler) (Vote, error) {
	var v Vote
	for n := s.needed(v); n > 0; n = s.needed(v) {
		wave, err := together(ctx, n, func(ctx context.Context, i int) (Sample, error) { return draw(ctx, len(v.Samples)+i) })
		if err != nil {
			return Vote{}, err
		}
		for _, sample := range wave {
			if s.Confidence {
				sample.Weight = math.Exp(sample.Reply.MeanLogProb)
			}
			s.add(&v, q, sample)
		}
	}
	s.settle(&v, q)
	return v, nil
}

// Count votes on samples that are already drawn, by their Answer and Weight.
func (s *Solver) Count(q Question, samples ...Sample) Vote {
	var v Vote
	for _, sample := range samples {
		s.add(&v, q, sample)
	}
	s.settle(&v, q)
	return v
}

// together runs n calls at once, and returns their results in order.
func together[T any](ctx context.Context, n int, call func(ctx context.Context, i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	group, ctx := errgroup.WithContext(ctx)
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = call(ctx, i)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, nil
}

// FirstWave returns the number of samples that a vote begins with.
func (s *Solver) FirstWave() int { return s.needed(Vote{}) }

// needed returns the fewest further samples that could end the vote: it ends
// soonest if they all agree with the leader.
func (s *Solver) needed(v Vote) int {
	left := s.Samples - len(v.Samples)
	if s.EarlyStop == Never || s.Confidence {
		return left
	}
	var first, second int
	for _, c := range v.Counts {
		first, second = max(first, c.Votes), max(second, min(first, c.Votes))
	}
	for more := range left {
		if lead := first + more; lead > second+left-more || s.EarlyStop == Likely && likely(lead, second) {
			return more
		}
	}
	return left
}

// likely is the rule of Adaptive-Consistency: with a uniform prior, the leader
// is probably the likelier of the two answers.
func likely(first, second int) bool {
	return distuv.Binomial{N: float64(first + second + 1), P: 0.5}.CDF(float64(first)) >= likelyEnough
}

func (s *Solver) add(v *Vote, q Question, sample Sample) {
	v.Samples = append(v.Samples, sample)
	if sample.Answer == "" {
		return
	}
	i := slices.IndexFunc(v.Counts, func(c Count) bool { return s.Rule(q).Equal(c.Answer, sample.Answer) })
	if i < 0 {
		i, v.Counts = len(v.Counts), append(v.Counts, Count{Answer: sample.Answer})
	}
	v.Counts[i].Votes++
	v.Counts[i].Weight += sample.Weight
}

// settle picks the winner, at random if several answers lead.
func (s *Solver) settle(v *Vote, q Question) {
	if len(v.Counts) == 0 {
		return
	}
	slices.SortStableFunc(v.Counts, func(a, b Count) int { return cmp.Compare(b.Weight, a.Weight) })
	tied := 1
	for tied < len(v.Counts) && v.Counts[tied].Weight == v.Counts[0].Weight {
		tied++
	}
	winner := int(s.seed(q, stageTie, 0)) % tied
	v.Counts[0], v.Counts[winner] = v.Counts[winner], v.Counts[0]
	v.Answer = v.Counts[0].Answer
}
