package report

import (
	"cmp"
	"maps"
	"slices"

	"cure/internal/journal"
)

// A browser is the data behind the page's list of questions. Each long text is
// in Texts once, and is named by its index there. page/browser.js has the same types.
type browser struct {
	Groups []browsedGroup `json:"groups"`
	Texts  []string       `json:"texts"`

	indexes map[string]int
	size    int // of Texts
}

type browsedGroup struct {
	Title     string             `json:"title"`
	Focus     string             `json:"focus"`
	Control   string             `json:"control,omitempty"`
	Questions []*browsedQuestion `json:"questions"`
}

type browsedQuestion struct {
	ID       string           `json:"id"`
	Text     int              `json:"text"`
	Gold     string           `json:"gold,omitempty"`
	Flags    []string         `json:"flags"`
	Dir      string           `json:"dir"`
	Attempts []browsedAttempt `json:"attempts"`

	results []attempt
}

type browsedAttempt struct {
	Attempt
	// Near has the text of each neighbor.
	Near  []int         `json:"near,omitempty"`
	Talks []browsedTalk `json:"talks,omitempty"`
}

type browsedTalk struct {
	Answer string        `json:"answer,omitempty"`
	Weight *float64      `json:"weight,omitempty"`
	Turns  []browsedTurn `json:"turns"`
}

type browsedTurn struct {
	Part     string `json:"part"`
	Text     int    `json:"text"`
	Thinking int    `json:"thinking,omitempty"`
	CutOff   bool   `json:"cut_off,omitempty"`
}

// turnSize is about what a browsedTurn takes in the page, without its text.
const turnSize = 40

func (b *browser) index(text string) int {
	i, ok := b.indexes[text]
	if !ok {
		i, b.Texts, b.size = len(b.Texts), append(b.Texts, text), b.size+len(text)
		b.indexes[text] = i
	}
	return i
}

// browse has every answer and vote, and conversations up to about so many
// bytes. It returns the number of questions whose conversations are all there.
func (r *Runs) browse(budget int) (b *browser, whole, all int) {
	b = &browser{Texts: []string{""}, indexes: map[string]int{"": 0}}
	var queue []*browsedQuestion
	for _, s := range r.sets {
		g := b.group(s)
		b.Groups, queue = append(b.Groups, g), append(queue, g.Questions...)
	}
	rank := func(q *browsedQuestion) int {
		has := func(flag string) bool { return slices.Contains(q.Flags, flag) }
		return 4*one(has("disputed")) + 2*one(has("fixed") || has("broken")) + one(has("wrong"))
	}
	slices.SortStableFunc(queue, func(x, y *browsedQuestion) int { return cmp.Compare(rank(y), rank(x)) })

	limit := b.size + budget
	for _, q := range queue {
		for i, a := range q.results {
			if b.size >= limit {
				return b, whole, len(queue)
			}
			for _, c := range a.conversations() {
				q.Attempts[i].Talks = append(q.Attempts[i].Talks, b.talk(c))
			}
		}
		whole++
	}
	return b, whole, len(queue)
}

func (b *browser) talk(c Conversation) browsedTalk {
	talk := browsedTalk{Answer: c.Answer, Weight: c.Weight, Turns: []browsedTurn{}}
	for _, t := range c.Turns {
		talk.Turns = append(talk.Turns, browsedTurn{t.Part, b.index(t.Content), b.index(t.Thinking), t.CutOff})
		b.size += turnSize
	}
	return talk
}

func (b *browser) group(s *set) browsedGroup {
	ids, byID := s.attempts()
	focus := s.focus()
	control := s.control(focus)
	g := browsedGroup{Title: s.name + " on " + s.label, Focus: focus.name}
	if control != nil {
		g.Control = control.name
	}
	for _, id := range ids {
		stored := s.question(id)
		q := &browsedQuestion{ID: id, Text: b.index(asked(stored).Text()), Gold: stored.Gold, Dir: byID[id][0].from.dir, results: byID[id]}
		for _, a := range q.results {
			shown := browsedAttempt{Attempt: a.show()}
			for i, n := range shown.Neighbors {
				shown.Near, shown.Neighbors[i].Text = append(shown.Near, b.index(n.Text)), ""
			}
			q.Attempts = append(q.Attempts, shown)
		}
		q.Flags, g.Questions = s.flags(q.results, focus, control), append(g.Questions, q)
	}
	return g
}

// flags says what the filters find in a question, going by the method in focus and its control.
func (s *set) flags(attempts []attempt, focus, control *series) []string {
	found, gain := map[string]bool{}, 0
	for _, a := range attempts {
		if found["failed"] = found["failed"] || a.Status == journal.Failed; a.of != focus || a.Status == journal.Failed {
			continue
		}
		found["wrong"] = found["wrong"] || a.Correct != nil && !*a.Correct
		found["disputed"] = found["disputed"] || lowAgreement(a.result)
		if control == nil {
			continue
		}
		if c := control.results[trial{a.ID, a.Trial}]; c != nil && c.Status != journal.Failed {
			if found["disputed"] = found["disputed"] || !s.sameAnswer(a.result, c); a.Correct != nil && c.Correct != nil {
				gain += one(*a.Correct) - one(*c.Correct)
			}
		}
	}
	found["fixed"], found["broken"] = gain > 0, gain < 0
	maps.DeleteFunc(found, func(_ string, has bool) bool { return !has })
	return append([]string{}, slices.Sorted(maps.Keys(found))...)
}
