package journal

import "time"

// A Part is the work of one command on one data set under one rule of
// matching. It has a settings record of its own.
type Part struct {
	journal  *Journal
	settings Settings
	wordings map[wording]bool // of its data
}

// Begin stores the settings of a part. Those that must be the same throughout
// a journal are taken from Open's.
func (j *Journal) Begin(s Settings) (*Part, error) {
	j.invocations++
	s.Format, s.Invocation, s.Started = format, j.invocations, time.Now().UTC().Truncate(time.Second)
	s.Backend, s.Model, s.Seed, s.Sampling = j.settings.Backend, j.settings.Model, j.settings.Seed, j.settings.Sampling
	_, err := j.file.append(record{Settings: &s})
	return &Part{j, s, map[wording]bool{}}, err
}

// Invocation returns the number of the part's settings record.
func (p *Part) Invocation() int { return p.settings.Invocation }

// AddQuestions stores those questions that are not stored yet.
func (p *Part) AddQuestions(questions []Question) error {
	var records []record
	for _, q := range questions {
		id, text := questionID{q.Data, q.ID}, q.wording()
		if p.wordings[text] = true; p.journal.questions[id] != text {
			records, p.journal.questions[id] = append(records, record{Question: &q}), text
		}
	}
	_, err := p.journal.file.append(records...)
	return err
}

// Neighbors returns what the same search has found for a question before.
func (p *Part) Neighbors(search Search, id string) []Neighbor {
	return p.journal.neighbors[neighborsID{search, id}]
}

// AddNeighbors stores what a search has found.
func (p *Part) AddNeighbors(found []Neighbors) error {
	records := make([]record, len(found))
	for i, n := range found {
		records[i].Neighbors, p.journal.neighbors[neighborsID{n.Search, n.ID}] = &n, n.Found
	}
	_, err := p.journal.file.append(records...)
	return err
}

// AddResult stores a finished question. It is safe for concurrent use.
func (p *Part) AddResult(r Result) error {
	r.Invocation, r.Data = p.settings.Invocation, p.settings.Data
	_, err := p.journal.file.append(record{Result: &r})
	return err
}

type questionID struct{ data, id string }

type neighborsID struct {
	search Search
	id     string
}
