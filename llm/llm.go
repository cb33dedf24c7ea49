// Package llm defines what a method needs from a language model: replies to
// conversations and embeddings of texts. It has no cgo; backends live in its
// subpackages.
package llm

import (
	"context"
	"errors"
)

// A Generator continues conversations.
type Generator interface {
	// Generate blocks until one reply is complete. It is safe for concurrent
	// use, and a backend batches the calls that are in flight together.
	Generate(context.Context, Request) (Reply, error)
}

// An Embedder turns texts into vectors.
type Embedder interface {
	// Embed returns one vector of unit length per text, in order.
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// ErrTooLong is wrapped by the error for a conversation that outgrows the
// model's context. No turn is ever dropped to make one fit.
var ErrTooLong = errors.New("conversation too long")

// ErrUnusable is wrapped by an error that the model would give for other
// requests too, such as for damaged weights.
var ErrUnusable = errors.New("the model cannot be used")

// ErrUnsupported is wrapped by the error for a field of a Request that the
// backend or the model cannot honor. No field is ever ignored.
var ErrUnsupported = errors.New("not supported")

// A Role says who wrote a Message.
type Role string

// The roles of a conversation.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	// Plain marks the one message of a text that is continued as it stands,
	// without a chat template. Servers do not support it.
	Plain Role = "plain"
)

// A Message is one turn. In this process its content is plain text even where
// it spells one of the model's control tokens; a server may read those as tokens.
type Message struct {
	Role    Role   `json:"role"`
	Content string `json:"content"`
}

// Sampling says how a reply is drawn: temperature first, then top-p, with no
// top-k and no penalty.
type Sampling struct {
	// Temperature divides the logits. Zero always takes the likeliest token.
	Temperature float64 `json:"temperature"`
	// TopP keeps the fewest tokens whose probabilities reach it. It is above
	// 0 and at most 1.
	TopP float64 `json:"top_p"`
	// MaxTokens ends the reply after that many tokens. It is at least 1.
	MaxTokens int `json:"max_tokens"`
}

// Validate reports the first setting that is out of range.
func (s Sampling) Validate() error {
	switch {
	case !(s.Temperature >= 0 && s.Temperature <= 100):
		return errors.New("temperature must be from 0 to 100")
	case !(s.TopP > 0 && s.TopP <= 1):
		return errors.New("top-p must be above 0 and at most 1")
	case s.MaxTokens < 1 || s.MaxTokens > 1<<24:
		return errors.New("max-tokens must be from 1 to 16777216")
	}
	return nil
}

// A Request asks for the assistant's next turn.
type Request struct {
	// Messages is the whole conversation so far.
	Messages []Message
	Sampling
	// Seed starts this reply's own random stream.
	Seed int32

	// NoThinking has a thinking model reply without a thinking block.
	NoThinking bool
	// Prefix is the beginning of the assistant's turn. The reply goes on from
	// it, and does not repeat it.
	Prefix string
	// Until ends the reply where it first has that text after something other
	// than white space. The reply includes it.
	Until string
	// LogProb asks for Reply.MeanLogProb, which a server gives only on request.
	LogProb bool
	// Weigh asks for Reply.Share.
	Weigh Words
}

// Words are two ways in which a reply may begin, such as "yes" and "no". Each
// counts in lower case and capitalized, with and without a space before it.
type Words struct{ For, Against string }

// A Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	StopEnd    Stop = "end"    // the model finished its turn
	StopLength Stop = "length" // the reply was cut off at MaxTokens
	StopUntil  Stop = "until"  // the reply reached the request's Until
)

// A Reply is one generated turn.
type Reply struct {
	// Text is the visible reply, the only part that votes or enters history.
	// It is empty if the reply was cut off in mid-thought.
	Text string `json:"text"`
	// Thinking is a thinking model's reasoning.
	Thinking string `json:"thinking,omitempty"`
	Stop     Stop   `json:"stop"`

	// PromptTokens counts the whole conversation, CachedTokens the part of
	// it that did not have to be computed again, if the backend says.
	PromptTokens int `json:"prompt_tokens"`
	CachedTokens int `json:"cached_tokens"`
	// GeneratedTokens includes thinking and the token that ends the turn.
	GeneratedTokens int `json:"generated_tokens"`

	// MeanLogProb and MeanEntropy are averages over the generated tokens, in
	// nats, of the model's distribution before temperature and top-p. A
	// server gives no MeanEntropy.
	MeanLogProb float64 `json:"mean_logprob,omitzero"`
	MeanEntropy float64 `json:"mean_entropy,omitzero"`
	// Share is the probability of Weigh.For as the first token, over that of
	// both words together.
	Share float64 `json:"share,omitzero"`
}
