package run

import (
	"bytes"
	"slices"

	"cure/internal/journal"
	"cure/llm"
	"cure/pipeline"
)

// A recorder puts a result in the journal's terms, with keys in place of text.
type recorder struct {
	solver *pipeline.Solver
	// The digests of the chat model, and of any labeled pool.
	model, pool string
}

func (c recorder) result(f finished, arm journal.Arm, near []neighbor, result pipeline.Result, failure error) journal.Result {
	r := journal.Result{ID: f.row.ID, Arm: arm, Trial: f.trial, Status: journal.Answered}
	if failure != nil {
		r.Status, r.Error = journal.Failed, failure.Error()
		for _, n := range slices.Backward(near) {
			r.Rounds = append(r.Rounds, journal.Round{Neighbor: n.ID, Similarity: n.similarity})
		}
		return r
	}
	if r.Vote = c.vote(result.Vote); r.Vote.Answer == "" {
		r.Status = journal.Unanswered
	}
	if f.row.Gold != "" && !f.row.Ungradable {
		r.Correct = new(c.solver.Rule(f.row.Question).Equal(f.row.Gold, r.Vote.Answer))
	}
	for i, round := range result.Rounds {
		stored := c.round(round, near[len(near)-1-i])
		if methodOf(arm).Neighbors == pipeline.Labeled {
			stored.Pool = c.pool
		}
		r.Rounds = append(r.Rounds, stored)
	}
	named := r.Needs()
	for key := range f.tokens {
		if !named[key] {
			r.Others = append(r.Others, key)
		}
	}
	slices.SortFunc(r.Others, func(a, b journal.Key) int { return bytes.Compare(a[:], b[:]) })
	return r
}

func (c recorder) round(round pipeline.Round, near neighbor) journal.Round {
	rule := c.solver.Rule(near.Question)
	stored := journal.Round{Neighbor: near.ID, Similarity: near.similarity, Label: c.vote(round.Label)}
	if len(round.Label.Samples) > 0 && near.Gold != "" && !near.Ungradable {
		stored.LabelCorrect = new(rule.Equal(near.Gold, round.Label.Answer))
	}
	for _, l := range round.Lessons {
		stored.Lessons = append(stored.Lessons, journal.Lesson{
			Prediction: c.sample(l.Prediction), Agreed: l.Agreed, Refinement: c.sample(l.Refinement),
			Changed: l.Refinement.Answer != "" && !rule.Equal(l.Prediction.Answer, l.Refinement.Answer),
		})
	}
	return stored
}

func (c recorder) vote(v pipeline.Vote) journal.Vote {
	stored := journal.Vote{Answer: v.Answer, Counts: Counts(v)}
	for _, s := range v.Samples {
		stored.Samples = append(stored.Samples, c.sample(s))
	}
	return stored
}

func (c recorder) sample(s pipeline.Sample) journal.Sample {
	if s.Request.Messages == nil {
		return journal.Sample{}
	}
	stored := journal.Sample{Answer: s.Answer, CutOff: s.Reply.Stop == llm.StopLength}
	if s.Weight != 1 {
		stored.Weight = new(s.Weight)
	}
	for _, step := range s.Steps {
		stored.Steps = append(stored.Steps, journal.KeyOf(c.model, step.Request))
	}
	if s.Steps == nil {
		stored.Key = journal.KeyOf(c.model, s.Request)
	}
	return stored
}
