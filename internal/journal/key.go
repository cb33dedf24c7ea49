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

// keyOf hashes a line for each field that is set, so that a field added to
// llm.Request changes no existing key. Stored runs depend on this encoding.
func keyOf(model string, turns thread, s llm.Sampling, seed int32) Key {
	text := fmt.Appendf(nil, "cure request 1\nmodel %s\nmessages %x\n", model, turns)
	for _, field := range []struct {
		name  string
		value float64
	}{
		{"temperature", s.Temperature},
		{"top_p", s.TopP},
		{"max_tokens", float64(s.MaxTokens)},
		{"seed", float64(seed)},
	} {
		if field.value != 0 {
			text = fmt.Appendf(text, "%s %s\n", field.name, strconv.FormatFloat(field.value, 'f', -1, 64))
		}
	}
	sum := sha256.Sum256(text)
	return Key(sum[:len(Key{})])
}
