package journal

import (
	"time"

	"cure/llm"
)

// format is the version of the records below. Adding a field or a type of
// record does not raise it.
const format = 1

// A record is one line of the file. Just one of its fields is set.
type record struct {
	Settings   *Settings   `json:"settings,omitempty"`
	Question   *Question   `json:"question,omitempty"`
	Neighbors  *Neighbors  `json:"neighbors,omitempty"`
	Generation *generation `json:"generation,omitempty"`
	Result     *Result     `json:"result,omitempty"`
}

// Settings describe one invocation.
type Settings struct {
	// Format, Invocation and Started are filled in by Open. Invocations count from 1.
	Format     int       `json:"format"`
	Invocation int       `json:"invocation"`
	Started    time.Time `json:"started"`

	// These four must be the same throughout a journal.
	Backend  string       `json:"backend"`
	Model    Model        `json:"model"`
	Seed     int64        `json:"seed"`
	Sampling llm.Sampling `json:"sampling"`

	// Deviations say where the backend cannot run the model as the paper did.
	Deviations   []string `json:"deviations,omitempty"`
	EmbedBackend string   `json:"embed_backend"`
	EmbedModel   Model    `json:"embed_model"`
	// Dataset is the data's name, and Data the digest of its questions.
	Dataset   string `json:"dataset"`
	Data      string `json:"data"`
	Method    string `json:"method"`
	Samples   int    `json:"n"`
	Neighbors int    `json:"neighbors"`
	EarlyStop string `json:"early_stop"`
	Match     string `json:"match"`
	System    string `json:"system"`
}

// A Model is identified by its digest. The rest is for people.
type Model struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Server says which program runs it where, unless that is this process.
	Server string `json:"server,omitempty"`
}

// A Question is a row of the data.
type Question struct {
	Data    string   `json:"data"`
	ID      string   `json:"id"`
	Kind    string   `json:"kind"`
	Stem    string   `json:"question"`
	Options []string `json:"options,omitempty"`
	Gold    string   `json:"gold,omitempty"`
	// Ungradable marks a gold that only a reader can judge.
	Ungradable bool `json:"ungradable,omitempty"`
}

// Neighbors are what an embedding model found for a question, most similar first.
type Neighbors struct {
	Data       string     `json:"data"`
	EmbedModel string     `json:"embed_model"`
	ID         string     `json:"id"`
	Found      []Neighbor `json:"found"`
}

// A Neighbor is another question of the same data.
type Neighbor struct {
	ID         string  `json:"id"`
	Similarity float32 `json:"similarity"`
}

// A generation is one reply. Its request's messages are the parent's, then
// the parent's reply, then Turns.
type generation struct {
	Key    Key           `json:"key"`
	Parent Key           `json:"parent,omitzero"`
	Turns  []llm.Message `json:"turns"`
	Seed   int32         `json:"seed"`
	Reply  llm.Reply     `json:"reply"`
	// Seconds is its share of the time that the model was at work.
	Seconds float64 `json:"seconds"`
}

// A Result is a finished question.
type Result struct {
	// Invocation is filled in by AddResult.
	Invocation int    `json:"invocation"`
	Data       string `json:"data"`
	ID         string `json:"id"`
	Method     string `json:"method"`
	Samples    int    `json:"n"`
	Trial      int    `json:"trial"`
	Status     string `json:"status"`
	Error      string `json:"error,omitempty"`
	// Correct is missing for a question without a gradable gold, and for one that failed.
	Correct *bool   `json:"correct,omitempty"`
	Rounds  []Round `json:"rounds,omitempty"`
	Vote    Vote    `json:"vote,omitzero"`
}

// A Round is the practice on one neighbor.
type Round struct {
	Neighbor string   `json:"neighbor"`
	Label    Vote     `json:"label"`
	Lessons  []Lesson `json:"lessons"`
}

// A Lesson is one conversation's part in a Round.
type Lesson struct {
	Prediction Sample `json:"prediction"`
	Agreed     bool   `json:"agreed"`
	Refinement Sample `json:"refinement"`
}

// A Vote has the samples that it needed, in order.
type Vote struct {
	Answer  string         `json:"answer,omitempty"`
	Counts  map[string]int `json:"counts"`
	Samples []Sample       `json:"samples"`
}

// A Sample is a generation and the answer that was read from it.
type Sample struct {
	Key    Key    `json:"key"`
	Answer string `json:"answer,omitempty"`
}
