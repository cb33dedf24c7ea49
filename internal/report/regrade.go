package report

import (
	"cmp"

	"cure/extract"
	"cure/internal/journal"
	"cure/pipeline"
)

func asked(q journal.Stored) pipeline.Question {
	return pipeline.Question{ID: q.ID, Kind: extract.Kind(q.Kind), Stem: q.Stem, Options: q.Options}
}

func (s *set) solver(trial int) *pipeline.Solver {
	return &pipeline.Solver{Match: cmp.Or(s.regraded, extract.Match(s.settings.Match)), Seed: s.settings.Seed, Trial: trial}
}

// regrade reads the stored final samples under another rule, and votes again.
// The rewards that led to them, and where each vote stopped, stay as they were.
func (s *set) regrade(match extract.Match) {
	s.regraded, s.shared["--match"] = match, string(match)+" (regraded from "+s.settings.Match+")"
	for _, m := range s.series {
		for _, r := range m.results {
			if r.Status != journal.Failed && !s.revote(r) {
				r.Status, r.Error, r.Correct, r.Vote = journal.Failed, "the journal has lost what is needed to grade it again", nil, journal.Vote{}
			}
		}
	}
}

// revote returns false if the question or one of its samples is lost.
func (s *set) revote(r *result) bool {
	stored, solver := s.question(r.ID), s.solver(r.Trial)
	rule, samples := solver.Rule(asked(stored)), make([]pipeline.Sample, len(r.Vote.Samples))
	for i, sample := range r.Vote.Samples {
		turns := r.from.archive.Conversation(sample)
		if stored.Stem == "" || len(turns) > 0 && turns[len(turns)-1].Role == journal.Lost {
			return false
		}
		if samples[i].Weight = *cmp.Or(sample.Weight, new(1.0)); len(turns) > 0 {
			last := turns[len(turns)-1]
			samples[i].Answer = rule.Answer(last.Content, !last.CutOff)
		}
		r.Vote.Samples[i].Answer = samples[i].Answer
	}
	vote := solver.Count(asked(stored), samples...)
	r.Vote.Answer, r.Vote.Counts, r.Status = vote.Answer, map[string]int{}, journal.Answered
	for _, c := range vote.Counts {
		r.Vote.Counts[c.Answer] = c.Votes
	}
	if vote.Answer == "" {
		r.Status = journal.Unanswered
	}
	if r.Correct != nil {
		r.Correct = new(rule.Equal(stored.Gold, vote.Answer))
	}
	return true
}
