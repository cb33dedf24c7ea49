package pipeline

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"cure/extract"
)

// A Vote is the majority of some samples.
type Vote struct {
	// Answer is the winner, or empty if no sample had an answer.
	Answer string
	// Counts has the winner first, then the other answers by falling count.
	Counts []Count
	// Samples are those that the vote needed, by index from 0.
	Samples []Sample
}

// A Count is the number of samples whose answers equal one answer, which is
// spelled as in the first of them.
type Count struct {
	Answer string
	Votes  int
}

// A sampler produces the sample with a given index.
type sampler func(ctx context.Context, i int) (Sample, error)

// vote draws samples of answers to q, as many at once as are sure to be
// needed. It counts by index, so the order in which they finish is of no account.
func (s *Solver) vote(ctx context.Context, q Question, draw sampler) (Vote, error) {
	var v Vote
	for n := s.needed(v); n > 0; n = s.needed(v) {
		wave := make([]Sample, n)
		group, ctx := errgroup.WithContext(ctx)
		for i := range wave {
			group.Go(func() (err error) {
				wave[i], err = draw(ctx, len(v.Samples)+i)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return Vote{}, err
		}
		for _, sample := range wave {
			v.add(sample, s.Rule(q))
		}
	}
	v.settle(int(s.seed(q, stageTie, 0)))
	return v, nil
}

// needed returns the fewest further samples that could decide the vote.
func (s *Solver) needed(v Vote) int {
	left := s.Samples - len(v.Samples)
	if s.EarlyStop == Never {
		return left
	}
	var first, second int
	for _, c := range v.Counts {
		first, second = max(first, c.Votes), max(second, min(first, c.Votes))
	}
	if first > second+left {
		return 0
	}
	// If m more agree with the leader, it is safe once first+m > second+left-m.
	return min(left, (second+left-first)/2+1)
}

func (v *Vote) add(s Sample, rule extract.Rule) {
	v.Samples = append(v.Samples, s)
	if s.Answer == "" {
		return
	}
	for i, c := range v.Counts {
		if rule.Equal(c.Answer, s.Answer) {
			v.Counts[i].Votes++
			return
		}
	}
	v.Counts = append(v.Counts, Count{Answer: s.Answer, Votes: 1})
}

// settle picks the winner, using a random number if several answers lead.
func (v *Vote) settle(random int) {
	if len(v.Counts) == 0 {
		return
	}
	slices.SortStableFunc(v.Counts, func(a, b Count) int { return cmp.Compare(b.Votes, a.Votes) })
	tied := 1
	for tied < len(v.Counts) && v.Counts[tied].Votes == v.Counts[0].Votes {
		tied++
	}
	v.Counts[0], v.Counts[random%tied] = v.Counts[random%tied], v.Counts[0]
	v.Answer = v.Counts[0].Answer
}
