package run

import (
	"cure/internal/journal"
	"cure/pipeline"
)

// record puts a result in the journal's terms, with keys in place of text.
func (f *folder) record(a Answer, result pipeline.Result) journal.Result {
	r := journal.Result{ID: a.ID, Method: a.Method, Samples: a.Samples, Trial: a.Trial, Status: string(a.Status), Error: a.Error, Correct: a.Correct}
	if a.Status == Failed {
		return r
	}
	r.Vote = f.recordVote(result.Vote)
	for _, round := range result.Rounds {
		stored := journal.Round{Neighbor: round.Neighbor.ID, Label: f.recordVote(round.Label)}
		for _, l := range round.Lessons {
			stored.Lessons = append(stored.Lessons, journal.Lesson{
				Prediction: f.recordSample(l.Prediction), Agreed: l.Agreed, Refinement: f.recordSample(l.Refinement),
			})
		}
		r.Rounds = append(r.Rounds, stored)
	}
	return r
}

func (f *folder) recordVote(v pipeline.Vote) journal.Vote {
	stored := journal.Vote{Answer: v.Answer, Counts: Counts(v)}
	for _, s := range v.Samples {
		stored.Samples = append(stored.Samples, f.recordSample(s))
	}
	return stored
}

func (f *folder) recordSample(s pipeline.Sample) journal.Sample {
	return journal.Sample{Key: f.journal.Key(s.Request), Answer: s.Answer}
}
