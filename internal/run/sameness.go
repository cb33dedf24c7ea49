package run

import (
	"fmt"
	"slices"
	"sync"

	"cure/pipeline"
)

// enoughVotes is how many questions must get identical samples before a run
// is warned of it. An easy question can get them by chance.
const enoughVotes = 3

// A sameness warns, once, when the samples of a prompt never differ, which
// makes every vote unanimous and worthless.
type sameness struct {
	mu        sync.Mutex // guards the rest
	identical []string   // the questions whose samples were
	settled   bool       // some have differed, or the warning is out
}

// observe looks at a result's first vote, whose samples share one prompt.
func (s *sameness) observe(j Job, q pipeline.Question, result pipeline.Result) {
	samples := result.Vote.Samples
	if len(result.Rounds) > 0 {
		q, samples = result.Rounds[0].Neighbor, result.Rounds[0].Label.Samples
	}
	if len(samples) < 2 || samples[0].Steps != nil {
		return
	}
	first := samples[0].Reply
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settled = s.settled || slices.ContainsFunc(samples, func(other pipeline.Sample) bool {
		return other.Reply.Text != first.Text || other.Reply.Thinking != first.Thinking
	})
	if !s.settled && !slices.Contains(s.identical, q.ID) {
		if s.identical = append(s.identical, q.ID); len(s.identical) == enoughVotes {
			s.judge(j)
		}
	}
}

// judge needs mu, unless the run is over.
func (s *sameness) judge(j Job) {
	if s.settled || len(s.identical) == 0 {
		return
	}
	s.settled = true
	advice := "raise --temperature or --top-p"
	if server := j.Backend.Describe().Chat.Server; server != "" && j.Solver.Sampling.Temperature > 0 {
		advice = fmt.Sprintf("check that %s takes each request's seed and temperature and does not cache replies, or %s", server, advice)
	}
	j.Display.Warn("all samples of a question come back identical, so votes say nothing; " + advice)
}
