package journal

import (
	"cmp"
	"slices"
)

// A Result is a finished question.
type Result struct {
	// Invocation and Data are filled in by AddResult.
	Invocation int    `json:"invocation"`
	Data       string `json:"data"`
	ID         string `json:"id"`
	Arm
	Trial  int    `json:"trial"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Correct is missing for a question without a gradable gold, and for one that failed.
	Correct *bool   `json:"correct,omitempty"`
	Rounds  []Round `json:"rounds,omitempty"`
	Vote    Vote    `json:"vote,omitzero"`
	// Others are the generations that it needed besides its samples: scores,
	// and steps that a search passed over.
	Others []Key `json:"others,omitempty"`
}

// The statuses of a Result. A question on which the model gave no answer is
// done; one that failed is not.
const (
	Answered   = "answered"
	Unanswered = "unanswered"
	Failed     = "failed"
)

// An Arm is a method with its number of samples.
type Arm struct {
	Method  string `json:"method"`
	Samples int    `json:"n"`
	// Matches, for VoteMatched, is the Samples of the CURE whose cost it has.
	Matches int `json:"matches,omitempty"`
}

// Size returns the -n that an arm was run with.
func (a Arm) Size() int { return cmp.Or(a.Matches, a.Samples) }

// Compare orders arms as results are listed: the plain methods, then CURE, then its ablations.
func (a Arm) Compare(b Arm) int {
	rank := func(a Arm) uint {
		return uint(slices.Index([]string{"zero-shot", "cot", "vote", VoteMatched, "best-of-n", "mcts", CURE}, a.Method)) // -1 comes last
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Method, b.Method), cmp.Compare(a.Size(), b.Size()))
}

// The two methods that a verdict compares.
const (
	CURE        = "cure"
	VoteMatched = "vote-matched"
)

// A Round is the practice on one neighbor.
type Round struct {
	// Neighbor is an id in the data with the digest Pool, or else in the result's own.
	Neighbor string `json:"neighbor"`
	Pool     string `json:"pool,omitempty"`
	// Similarity is missing for a random neighbor.
	Similarity *float32 `json:"similarity,omitempty"`
	Label      Vote     `json:"label"`
	// LabelCorrect is missing unless a pseudo-label was voted for a neighbor with a gradable gold.
	LabelCorrect *bool    `json:"label_correct,omitempty"`
	Lessons      []Lesson `json:"lessons"`
}

// A Lesson is one conversation's part in a Round.
type Lesson struct {
	Prediction Sample `json:"prediction"`
	Agreed     bool   `json:"agreed"`
	Refinement Sample `json:"refinement,omitzero"`
	// Changed says that the refinement has an answer, and not the prediction's.
	Changed bool `json:"changed,omitempty"`
}

// A Vote has the samples that it needed, in order.
type Vote struct {
	Answer  string         `json:"answer,omitempty"`
	Counts  map[string]int `json:"counts"`
	Samples []Sample       `json:"samples"`
}

// A Sample is a generation, or the Steps that a search joined, and the answer
// that was read from it.
type Sample struct {
	Key    Key    `json:"key,omitzero"`
	Steps  []Key  `json:"steps,omitempty"`
	Answer string `json:"answer,omitempty"`
	// Weight is missing if it is 1.
	Weight *float64 `json:"weight,omitempty"`
	CutOff bool     `json:"cut_off,omitempty"`
}

// Needs returns the generations that a result needed.
func (r Result) Needs() map[Key]bool {
	keys := map[Key]bool{}
	add := func(samples ...Sample) {
		for _, s := range samples {
			keys[s.Key] = true
			for _, step := range s.Steps {
				keys[step] = true
			}
		}
	}
	add(Sample{Steps: r.Others})
	add(r.Vote.Samples...)
	for _, round := range r.Rounds {
		add(round.Label.Samples...)
		for _, l := range round.Lessons {
			add(l.Prediction, l.Refinement)
		}
	}
	delete(keys, Key{})
	return keys
}
