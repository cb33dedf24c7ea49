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

// Settings describe one Part.
type Settings struct {
	// Format, Invocation and Started are filled in by Begin. Invocations count from 1.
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
	Dataset string `json:"dataset"`
	Data    string `json:"data"`
	// Questions counts those that were to be answered, by each of Arms in each of Trials.
	Questions int    `json:"questions"`
	Arms      []Arm  `json:"methods"`
	Trials    int    `json:"trials"`
	Neighbors int    `json:"neighbors"`
	EarlyStop string `json:"early_stop"`
	Match     string `json:"match"`
	System    string `json:"system"`

	// The rest is missing where it is the default, or where no method uses it.

	// Shard and Only choose among the Questions.
	Shard Shard    `json:"shard,omitzero"`
	Only  []string `json:"only,omitempty"`

	Vote  string `json:"vote,omitempty"`
	Think string `json:"think,omitempty"`
	// Prompts has those that differ from the defaults, by their names in a file of prompts.
	Prompts map[string]string `json:"prompts,omitempty"`
	// Pool is the digest of the labeled questions that neighbors come from.
	Pool            string `json:"pool,omitempty"`
	Scorer          string `json:"scorer,omitempty"`
	Tree            string `json:"tree,omitempty"`
	SearchMaxTokens int    `json:"search_max_tokens,omitempty"`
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
	Search
	ID    string     `json:"id"`
	Found []Neighbor `json:"found"`
}

// A Search says what neighbors depend on: the digests of the data, of any
// other pool and of the embedding model, and any other instruction for that.
type Search struct {
	Data        string `json:"data"`
	EmbedModel  string `json:"embed_model"`
	Pool        string `json:"pool,omitempty"`
	Instruction string `json:"instruction,omitempty"`
}

// A Neighbor is a question of the pool.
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
	// Partial marks a step, whose earlier steps are left out, or a score, whose turns are.
	Partial bool `json:"partial,omitempty"`
	// Seconds is its share of the time that the model was at work.
	Seconds float64 `json:"seconds"`
}
