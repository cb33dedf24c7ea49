package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cure/internal/badinput"
	"cure/llm"
)

// An Archive is a journal that is open for reading. It takes no lock, so a
// run may be adding to the file. Replies stay on the disk.
type Archive struct {
	path        string
	file        *file
	questions   map[questionID]Stored
	neighbors   map[neighborsID][]Neighbor
	generations map[Key]archived
	// whole counts the generations that are not partial, and total adds them up.
	whole int
	total Cost
}

// A Stored question knows its place among the others.
type Stored struct {
	Question
	Order int
}

// A Cost is what one generation took.
type Cost struct {
	PromptTokens, GeneratedTokens int
	Seconds                       float64
}

type archived struct {
	at   span
	cost Cost
}

// Read opens the journal in a run's folder, and shows visit, in order, each
// settings record without a result and each result with its settings. If there
// is no journal, the error wraps fs.ErrNotExist.
func Read(dir string, warn func(string), visit func(*Settings, *Result)) (*Archive, error) {
	a := &Archive{
		path:      filepath.Join(dir, FileName),
		questions: map[questionID]Stored{}, neighbors: map[neighborsID][]Neighbor{}, generations: map[Key]archived{},
	}
	f, err := os.Open(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is not a run's folder (%w): give one that `cure run` or `cure bench` has written", dir, err)
	}
	if err != nil {
		return nil, badinput.Mark(err)
	}
	a.file = &file{f: f}
	settings := map[int]*Settings{}
	err = a.file.load(a.path, "skipped", warn, func(at span, r *record) error {
		switch {
		case r.Settings != nil:
			settings[r.Settings.Invocation] = r.Settings
			visit(r.Settings, nil)
		case r.Question != nil:
			a.questions[questionID{r.Question.Data, r.Question.ID}] = Stored{*r.Question, len(a.questions)}
		case r.Neighbors != nil:
			a.neighbors[neighborsID{r.Neighbors.Search, r.Neighbors.ID}] = r.Neighbors.Found
		case r.Generation != nil:
			g := r.Generation
			a.generations[g.Key] = archived{at, Cost{g.Reply.PromptTokens, g.Reply.GeneratedTokens, g.Seconds}}
			if !g.Partial {
				a.whole, a.total.GeneratedTokens, a.total.Seconds = a.whole+1, a.total.GeneratedTokens+g.Reply.GeneratedTokens, a.total.Seconds+g.Seconds
			}
		case r.Result != nil && settings[r.Result.Invocation] != nil:
			visit(settings[r.Result.Invocation], r.Result)
		}
		return nil
	})
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return a, nil
}

// Close releases the file.
func (a *Archive) Close() { _ = a.file.f.Close() }

// Question returns a row of the data with that digest. One whose record is lost has only its id.
func (a *Archive) Question(data, id string) Stored {
	q := a.questions[questionID{data, id}]
	q.ID = id
	return q
}

// IDs returns those of the data's first questions, or of all if limit is 0.
func (a *Archive) IDs(data string, limit int) (ids []string) {
	for id := range a.questions {
		if id.data == data {
			ids = append(ids, id.id)
		}
	}
	slices.SortFunc(ids, func(x, y string) int { return cmp.Compare(a.Question(data, x).Order, a.Question(data, y).Order) })
	return ids[:min(cmp.Or(limit, len(ids)), len(ids))]
}

// Neighbors returns what a search has found for a question.
func (a *Archive) Neighbors(search Search, id string) []Neighbor {
	return a.neighbors[neighborsID{search, id}]
}

// Cost returns what a generation took, and whether it is there.
func (a *Archive) Cost(key Key) (Cost, bool) {
	g, ok := a.generations[key]
	return g.cost, ok
}

// Mean returns the tokens and the seconds of an average reply, or zeros.
func (a *Archive) Mean() (tokens, seconds float64) {
	n := float64(max(a.whole, 1))
	return float64(a.total.GeneratedTokens) / n, a.total.Seconds / n
}

// generation returns nil for one that is lost.
func (a *Archive) generation(key Key) *generation {
	if g, ok := a.generations[key]; ok {
		return a.file.read(g.at)
	}
	return nil
}

// Reply returns a generation's reply, and whether it is there.
func (a *Archive) Reply(key Key) (llm.Reply, bool) {
	if g := a.generation(key); g != nil {
		return g.Reply, true
	}
	return llm.Reply{}, false
}

// A Turn is a message, with what else is known of a generated one.
type Turn struct {
	llm.Message
	Thinking string `json:"thinking,omitempty"`
	CutOff   bool   `json:"cut_off,omitempty"`
}

// Lost is the role of a Turn that stands for all that a damaged journal no longer has.
const Lost llm.Role = "lost"

var lostTurn = Turn{Message: llm.Message{Role: Lost, Content: "The journal is damaged here. The run's command generates this again."}}

// Conversation returns all turns up to and including a sample.
func (a *Archive) Conversation(s Sample) (turns []Turn) {
	if len(s.Steps) > 0 {
		return a.joined(s)
	}
	for key := s.Key; key != (Key{}) && len(turns) <= 3*len(a.generations); {
		g := a.generation(key)
		if g == nil {
			turns = append(turns, lostTurn)
			break
		}
		turns = append(turns, Turn{llm.Message{Role: llm.Assistant, Content: g.Reply.Text}, g.Reply.Thinking, g.Reply.Stop == llm.StopLength})
		for _, m := range slices.Backward(g.Turns) {
			turns = append(turns, Turn{Message: m})
		}
		key = g.Parent
	}
	slices.Reverse(turns)
	return turns
}

// joined puts the steps of a search together as one reply.
func (a *Archive) joined(s Sample) []Turn {
	var steps []string
	for _, key := range s.Steps {
		reply, ok := a.Reply(key)
		if !ok {
			return []Turn{lostTurn}
		}
		steps = append(steps, strings.TrimSpace(reply.Text))
	}
	turns := a.Conversation(Sample{Key: s.Steps[0]})
	last := &turns[len(turns)-1]
	last.Content, last.CutOff = strings.Join(steps, "\n\n"), s.CutOff
	return turns
}
