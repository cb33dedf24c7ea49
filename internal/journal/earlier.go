package journal

import (
	"crypto/sha256"
	"fmt"
)

// A wording identifies a question's text, whatever its id, its gold and its data.
type wording [8]byte

func (q Question) wording() wording {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", q.Stem, q.Options))
	return wording(sum[:len(wording{})])
}

// anySize stands for the latest number of samples that a method was run with.
const anySize = -1

type answerID struct {
	question      wording
	method, match string
	size, trial   int
}

// A history has the latest answers of earlier commands.
type history struct {
	answers map[answerID]string
	// wordings has the latest text under each id of each data set, by the set's name.
	wordings map[questionID]wording
	matches  map[int]string // the rule of each invocation
	latest   Settings
}

func newHistory() history {
	return history{answers: map[answerID]string{}, wordings: map[questionID]wording{}, matches: map[int]string{}}
}

func (h *history) add(r *record, questions map[questionID]wording) {
	switch {
	case r.Settings != nil:
		h.latest, h.matches[r.Settings.Invocation] = *r.Settings, r.Settings.Match
	case r.Question != nil && r.Question.Data == h.latest.Data:
		h.wordings[questionID{h.latest.Dataset, r.Question.ID}] = r.Question.wording()
	case r.Result != nil && r.Result.Status != Failed:
		result := r.Result
		for _, size := range []int{result.Size(), anySize} {
			h.answers[answerID{questions[questionID{result.Data, result.ID}], result.Method, h.matches[result.Invocation], size, result.Trial}] = result.Vote.Answer
		}
	}
}

// Earlier returns the answer that an earlier command got for a question, by
// the same method and if possible with as many samples. A question is known by
// its text, or by its id if that had a text which is now gone.
func (p *Part) Earlier(id string, arm Arm, trial int) (answer string, found bool) {
	h := &p.journal.history
	candidates := []wording{p.journal.questions[questionID{p.settings.Data, id}]}
	if old, ok := h.wordings[questionID{p.settings.Dataset, id}]; ok && !p.wordings[old] {
		candidates = append(candidates, old)
	}
	for _, question := range candidates {
		for _, size := range []int{arm.Size(), anySize} {
			if answer, found = h.answers[answerID{question, arm.Method, p.settings.Match, size, trial}]; found {
				return answer, true
			}
		}
	}
	return "", false
}
