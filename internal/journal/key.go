package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"

	"cure/llm"
)

// A Key identifies a request to a model. It is written in hexadecimal.
type Key [16]byte

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Key) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(k)) {
		return fmt.Errorf("%q is not a key", text)
	}
	_, err := hex.Decode(k[:], text)
	return err
}

// A thread identifies the turns of a conversation. The zero thread has none.
type thread [16]byte

func (t thread) then(turns ...llm.Message) thread {
	for _, m := range turns {
		sum := sha256.Sum256(fmt.Appendf(t[:len(t):len(t)], "%s\x00%s", m.Role, m.Content))
		t = thread(sum[:len(t)])
	}
	return t
}

func (t thread) thenReply(r llm.Reply) thread {
	return t.then(llm.Message{Role: llm.Assistant, Content: r.Text})
}

// KeyOf returns the key of a request to the model with that digest. It hashes
// a line for each field that is set, so that a field added to llm.Request
// changes no existing key. Stored runs depend on this encoding.
func KeyOf(model string, req llm.Request) Key {
	text := fmt.Appendf(nil, "cure request 1\nmodel %s\nmessages %x\n", model, thread{}.then(req.Messages...))
	for _, field := range []struct {
		name  string
		value float64
	}{
		{"temperature", req.Temperature},
		{"top_p", req.TopP},
		{"max_tokens", float64(req.MaxTokens)},
		{"seed", float64(req.Seed)},
	} {
		if field.value != 0 {
			text = fmt.Appendf(text, "%s %s\n", field.name, strconv.FormatFloat(field.value, 'f', -1, 64))
		}
	}
	set := map[bool]string{true: "true"}
	for _, field := range [][2]string{
		{"no_thinking", set[req.NoThinking]}, {"prefix", req.Prefix}, {"until", req.Until},
		{"logprob", set[req.LogProb]}, {"for", req.Weigh.For}, {"against", req.Weigh.Against},
	} {
		if field[1] != "" {
			text = fmt.Appendf(text, "%s %d %s\n", field[0], len(field[1]), field[1])
		}
	}
	sum := sha256.Sum256(text)
	return Key(sum[:len(Key{})])
}
