package report

import (
	"cmp"
	"maps"
	"slices"

	"cure/internal/badinput"
	"cure/internal/journal"
	"cure/llm"
)

// A Question is all that one run has on one question.
type Question struct {
	Dataset  string    `json:"dataset"`
	Run      string    `json:"run"`
	ID       string    `json:"id"`
	Text     string    `json:"question"`
	Gold     string    `json:"gold,omitempty"`
	Attempts []Attempt `json:"attempts"`
}

// An Attempt is one method's result in one trial.
type Attempt struct {
	Method  string `json:"method"`
	Trial   int    `json:"trial"`
	Answer  string `json:"answer,omitempty"`
	Correct *bool  `json:"correct,omitempty"`
	Error   string `json:"error,omitempty"`
	Tally
	// Neighbors are in the order of the conversations.
	Neighbors     []Neighbor     `json:"neighbors,omitempty"`
	Conversations []Conversation `json:"conversations,omitempty"`
}

// A Tally has a vote's answers, the winner first.
type Tally struct {
	Votes []Votes `json:"votes"`
	Drawn int     `json:"drawn"`
}

// Votes is how many samples gave an answer.
type Votes struct {
	Answer string `json:"answer"`
	Count  int    `json:"count"`
}

// A Neighbor is a question that was practiced on.
type Neighbor struct {
	ID           string   `json:"id"`
	Text         string   `json:"question,omitempty"`
	Similarity   *float32 `json:"similarity,omitempty"`
	Label        string   `json:"label,omitempty"`
	LabelCorrect *bool    `json:"label_correct,omitempty"`
	Tally
}

// A Conversation leads to one sample of the final vote.
type Conversation struct {
	Answer string   `json:"answer,omitempty"`
	Weight *float64 `json:"weight,omitempty"`
	Turns  []Turn   `json:"turns"`
}

// A Turn has the name of its part in the method, such as "reward".
type Turn struct {
	Part string `json:"part"`
	journal.Turn
}

// Question returns a question with all its conversations, from each run and data set that has its id.
func (r *Runs) Question(id string) (found []Question, _ error) {
	for _, s := range r.sets {
		stored := s.question(id)
		q := Question{Dataset: s.name, Run: s.label, ID: id, Text: asked(stored).Text(), Gold: stored.Gold}
		_, byID := s.attempts()
		for _, a := range byID[id] {
			shown := a.show()
			shown.Conversations = a.conversations()
			q.Attempts = append(q.Attempts, shown)
		}
		if q.Attempts != nil {
			found = append(found, q)
		}
	}
	if found == nil {
		s := r.sets[0]
		return nil, badinput.Errorf("no question with the id %q has been answered: give an id from answers.jsonl, such as %s", id, s.trials(s.series[0])[0].ID)
	}
	return found, nil
}

// An attempt is a result with its method.
type attempt struct {
	*result
	of *series
}

// attempts returns the questions that have results, in order, and each one's by method and trial.
func (s *set) attempts() (ids []string, byID map[string][]attempt) {
	byID = map[string][]attempt{}
	for _, m := range s.series {
		for _, r := range s.trials(m) {
			byID[r.ID] = append(byID[r.ID], attempt{r, m})
		}
	}
	return slices.SortedFunc(maps.Keys(byID), func(x, y string) int {
		return cmp.Or(cmp.Compare(s.question(x).Order, s.question(y).Order), cmp.Compare(x, y))
	}), byID
}

func (a attempt) show() Attempt {
	out := Attempt{Method: a.of.name, Trial: a.Trial, Answer: a.Vote.Answer, Correct: a.Correct, Error: a.Error, Tally: tallyOf(a.Vote)}
	for _, round := range a.Rounds {
		out.Neighbors = append(out.Neighbors, Neighbor{
			ID: round.Neighbor, Text: asked(a.from.archive.Question(cmp.Or(round.Pool, a.Data), round.Neighbor)).Text(),
			Similarity: round.Similarity, Label: round.Label.Answer, LabelCorrect: round.LabelCorrect, Tally: tallyOf(round.Label),
		})
	}
	return out
}

func tallyOf(v journal.Vote) Tally {
	t := Tally{Votes: []Votes{}, Drawn: len(v.Samples)}
	for _, answer := range slices.Sorted(maps.Keys(v.Counts)) {
		t.Votes = append(t.Votes, Votes{answer, v.Counts[answer]})
	}
	slices.SortStableFunc(t.Votes, func(a, b Votes) int {
		return cmp.Or(cmp.Compare(one(b.Answer == v.Answer), one(a.Answer == v.Answer)), cmp.Compare(b.Count, a.Count))
	})
	return t
}

func (r *result) conversations() (all []Conversation) {
	var parts []string
	for _, round := range r.Rounds {
		if parts = append(parts, "neighbor", "prediction"); len(round.Lessons) > 0 && round.Lessons[0].Refinement.Key != (journal.Key{}) {
			parts = append(parts, "reward", "reflection")
		}
	}
	parts = append(parts, "question", "answer")
	for _, sample := range r.Vote.Samples {
		c := Conversation{Answer: sample.Answer, Weight: sample.Weight}
		turns := r.from.archive.Conversation(sample)
		for i, t := range turns {
			part := string(t.Role)
			if at := len(parts) - (len(turns) - i); at >= 0 && (t.Role == llm.User || t.Role == llm.Assistant) {
				part = parts[at]
			}
			c.Turns = append(c.Turns, Turn{part, t})
		}
		all = append(all, c)
	}
	return all
}
