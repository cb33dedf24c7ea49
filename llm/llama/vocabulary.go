package llama

// #include "guard.h"
import "C"

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"cure/llm"
	"cure/llm/internal/chat"
)

const (
	// maxText is the most bytes tokenized at once, far beyond any context.
	maxText = 64 << 20
	// maxUnbroken is the most characters without a word's end that llama.cpp
	// is given. Its regular expressions recurse once per character, and
	// overflow the stack on long runs.
	maxUnbroken = 2000
)

// A vocabulary is a model's tokenizer. It is safe for concurrent use.
type vocabulary struct {
	c    *C.struct_llama_vocab
	kind C.enum_llama_vocab_type
	// ends has an entry per token: whether it ends a reply.
	ends     []bool
	controls []chat.Control
}

func newVocabulary(c *C.struct_llama_vocab) *vocabulary {
	v := &vocabulary{c: c, kind: C.llama_vocab_type(c)}
	if v.kind == C.LLAMA_VOCAB_TYPE_NONE {
		return v
	}
	v.ends = make([]bool, C.llama_vocab_n_tokens(c))
	for id := range C.int32_t(len(v.ends)) {
		v.ends[id] = bool(C.llama_vocab_is_eog(c, id))
		if C.llama_vocab_get_attr(c, id)&(C.LLAMA_TOKEN_ATTR_CONTROL|C.LLAMA_TOKEN_ATTR_UNKNOWN) != 0 {
			v.controls = append(v.controls, v.control(id))
		}
	}
	return v
}

func (v *vocabulary) size() int { return len(v.ends) }

// control describes a token. It is zero for an id outside the vocabulary,
// which is how a model says that it has no such token.
func (v *vocabulary) control(id C.int32_t) chat.Control {
	if id < 0 || int(id) >= v.size() {
		return chat.Control{}
	}
	attr := C.llama_vocab_get_attr(v.c, id)
	return chat.Control{
		ID:         int32(id),
		Text:       C.GoString(C.llama_vocab_get_text(v.c, id)),
		StripLeft:  attr&C.LLAMA_TOKEN_ATTR_LSTRIP != 0,
		StripRight: attr&C.LLAMA_TOKEN_ATTR_RSTRIP != 0,
	}
}

func (v *vocabulary) forChat() chat.Vocabulary {
	bos := v.control(C.llama_vocab_bos(v.c))
	return chat.Vocabulary{
		Controls: v.controls,
		BOS:      bos,
		EOS:      v.control(C.llama_vocab_eos(v.c)),
		AddBOS:   bool(C.llama_vocab_get_add_bos(v.c)) && bos.Text != "",
		Tokenize: v.tokenize,
	}
}

// frame returns the tokens that go before and after a text to be embedded.
func (v *vocabulary) frame(architecture string) (before, after []int32) {
	if v.kind == C.LLAMA_VOCAB_TYPE_WPM {
		return ids(v.control(C.llama_vocab_bos(v.c))), ids(v.control(C.llama_vocab_sep(v.c)))
	}
	if C.llama_vocab_get_add_bos(v.c) {
		before = ids(v.control(C.llama_vocab_bos(v.c)))
	}
	if C.llama_vocab_get_add_eos(v.c) {
		after = ids(v.control(C.llama_vocab_eos(v.c)))
	}
	// Qwen3-Embedding pools this token, whichever one its file asks for.
	for _, c := range v.controls {
		if architecture == "qwen3" && c.Text == "<|endoftext|>" {
			after = ids(c)
		}
	}
	return before, after
}

func ids(c chat.Control) []int32 {
	if c.Text == "" {
		return nil
	}
	return []int32{c.ID}
}

// tokenize encodes plain text, in which no control token is recognized.
func (v *vocabulary) tokenize(text string) ([]int32, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("%w: it has %d bytes", llm.ErrTooLong, len(text))
	}
	var tokens []int32
	for piece := range v.pieces(strings.ToValidUTF8(text, "\ufffd")) {
		buf := make([]int32, len(piece)+2)
		for {
			var report C.guard_report
			n := C.guard_tokenize(v.c, (*C.char)(unsafe.Pointer(unsafe.StringData(piece))), C.int32_t(len(piece)),
				(*C.int32_t)(&buf[0]), C.int32_t(len(buf)), &report)
			if report.broken {
				return nil, fmt.Errorf("the model's tokenizer cannot read this text: %w", reason(&report))
			}
			if n >= 0 {
				tokens = append(tokens, buf[:n]...)
				break
			}
			buf = make([]int32, -n)
		}
	}
	return tokens, nil
}

// pieces cuts text wherever maxUnbroken requires it. No character is lost,
// but the token at such a cut may be spelled as two.
func (v *vocabulary) pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		from, run, inWord := 0, 0, false
		for i, r := range text {
			if r == ' ' && inWord {
				run = 0
			}
			inWord = !unicode.IsSpace(r)
			if run++; run > maxUnbroken && v.kind == C.LLAMA_VOCAB_TYPE_BPE {
				if !yield(text[from:i]) {
					return
				}
				from, run = i, 1
			}
		}
		if from < len(text) {
			yield(text[from:])
		}
	}
}

// text spells tokens out. A character that they leave unfinished becomes U+FFFD.
func (v *vocabulary) text(tokens []int32) (_ string, err error) {
	var out []byte
	for _, t := range tokens {
		if out, err = v.spell(out, t); err != nil {
			return "", err
		}
	}
	return strings.ToValidUTF8(string(out), "\ufffd"), nil
}

// spell appends a token's bytes, which may be part of a character.
func (v *vocabulary) spell(out []byte, token int32) ([]byte, error) {
	for room := 64; ; {
		var report C.guard_report
		out = slices.Grow(out, room)
		n := int(C.guard_piece(v.c, C.int32_t(token), (*C.char)(unsafe.Pointer(&out[:len(out)+1][len(out)])), C.int32_t(room), &report))
		if report.broken {
			return out, fmt.Errorf("the model's tokenizer cannot spell token %d: %w", token, reason(&report))
		}
		if n >= 0 {
			return out[:len(out)+n], nil
		}
		room = -n
	}
}
