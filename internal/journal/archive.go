package journal

import (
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
	CutOff                        bool
}

type archived struct {
	at   span
	cost Cost
}

// Read opens the journal in a run's folder, and shows visit each result in
// order, with its settings. If there is none, the error wraps fs.ErrNotExist.
func Read(dir string, warn func(string), visit func(*Settings, Result)) (*Archive, error) {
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
		case r.Question != nil:
			a.questions[questionID{r.Question.Data, r.Question.ID}] = Stored{*r.Question, len(a.questions)}
		case r.Neighbors != nil:
			a.neighbors[neighborsID{r.Neighbors.Search, r.Neighbors.ID}] = r.Neighbors.Found
		case r.Generation != nil:
			g := r.Generation
			a.generations[g.Key] = archived{at, Cost{g.Reply.PromptTokens, g.Reply.GeneratedTokens, g.Seconds, g.Reply.Stop == llm.StopLength}}
		case r.Result != nil && settings[r.Result.Invocation] != nil:
			visit(settings[r.Result.Invocation], *r.Result)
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

// Neighbors returns what a search has found for a question.
func (a *Archive) Neighbors(search Search, id string) []Neighbor {
	return a.neighbors[neighborsID{search, id}]
}

// Cost returns what a generation took, and whether it is there.
func (a *Archive) Cost(key Key) (Cost, bool) {
	g, ok := a.generations[key]
	return g.cost, ok
}

func (a *Archive) generation(key Key) (*generation, error) {
	g, ok := a.generations[key]
	if !ok {
		return nil, fmt.Errorf("%s has lost a reply: run its command again", a.path)
	}
	r, err := a.file.read(g.at)
	if err != nil || r.Generation == nil {
		return nil, fmt.Errorf("%s was changed while in use: run the same command again", a.path)
	}
	return r.Generation, nil
}

// Reply returns a generation's reply.
func (a *Archive) Reply(key Key) (llm.Reply, error) {
	g, err := a.generation(key)
	if err != nil {
		return llm.Reply{}, err
	}
	return g.Reply, nil
}

// A Turn is a message, with what else is known of a generated one.
type Turn struct {
	llm.Message
	Thinking string `json:"thinking,omitempty"`
	CutOff   bool   `json:"cut_off,omitempty"`
}

// Conversation returns all turns up to and including a sample.
func (a *Archive) Conversation(s Sample) ([]Turn, error) {
	if len(s.Steps) > 0 {
		return a.joined(s)
	}
	var turns []Turn
	for key, depth := s.Key, 0; key != (Key{}) && depth <= len(a.generations); depth++ {
		g, err := a.generation(key)
		if err != nil {
			return nil, err
		}
		turns = append(turns, Turn{llm.Message{Role: llm.Assistant, Content: g.Reply.Text}, g.Reply.Thinking, g.Reply.Stop == llm.StopLength})
		for _, m := range slices.Backward(g.Turns) {
			turns = append(turns, Turn{Message: m})
		}
		key = g.Parent
	}
	slices.Reverse(turns)
	return turns, nil
}

// joined puts the steps of a search together as one reply.
func (a *Archive) joined(s Sample) ([]Turn, error) {
	turns, err := a.Conversation(Sample{Key: s.Steps[0]})
	if err != nil {
		return nil, err
	}
	var steps []string
	for _, key := range s.Steps {
		reply, err := a.Reply(key)
		if err != nil {
			return nil, err
		}
		steps = append(steps, strings.TrimSpace(reply.Text))
	}
	last := &turns[len(turns)-1]
	last.Content, last.CutOff = strings.Join(steps, "\n\n"), s.CutOff
	return turns, nil
}
