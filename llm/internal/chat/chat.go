// Package chat turns a conversation into tokens with a model's own Jinja
// template, and splits a reply into thinking and text.
package chat

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/ardanlabs/jinja"

	"cure/llm"
)

// A Vocabulary is what a Format needs to know of a tokenizer.
type Vocabulary struct {
	// Controls are the tokens that only the template may produce.
	Controls []Control
	// BOS and EOS are the tokens that the template calls bos_token and
	// eos_token. A model without one has the zero value.
	BOS, EOS Control
	// AddBOS says that every prompt starts with BOS.
	AddBOS bool
	// Tokenize encodes plain text. It adds no token and finds no control token.
	Tokenize func(text string) ([]int32, error)
}

// A Format is a compiled chat template. It is safe for concurrent use.
type Format struct {
	template *jinja.Template
	vocab    Vocabulary
	controls *controls
}

// A Prompt is a conversation, ready for the assistant's turn.
type Prompt struct {
	Tokens []int32
	// thinking is true if the template has opened a thinking block.
	thinking bool
}

// New compiles a chat template.
func New(source string, vocab Vocabulary) (f *Format, err error) {
	defer explain(&err)
	template, err := jinja.Compile(separateTags(source))
	if err != nil {
		return nil, err
	}
	return &Format{template: template, vocab: vocab, controls: newControls(vocab.Controls)}, nil
}

// Encode renders and tokenizes a request's conversation and prefix. Whatever
// they spell, it never becomes a control token.
func (f *Format) Encode(req llm.Request) (Prompt, error) {
	messages := req.Messages
	text, err := f.render(messages, req.NoThinking)
	if err != nil {
		if len(messages) > 1 && messages[0].Role == llm.System {
			if _, without := f.render(messages[1:], req.NoThinking); without == nil {
				err = fmt.Errorf(`%w; leave out the system turn with --system ""`, err)
			}
		}
		return Prompt{}, fmt.Errorf("%w: %w", llm.ErrUnusable, err)
	}
	p := Prompt{thinking: strings.HasSuffix(strings.TrimSpace(text), thinkOpen)}
	if p.thinking && (req.NoThinking || req.Prefix != "") {
		return Prompt{}, fmt.Errorf("%w: the model's template always opens a thinking block", llm.ErrUnsupported)
	}
	text += f.controls.escape.Replace(req.Prefix)
	for text != "" {
		plain, control, rest := f.controls.cut(text)
		if control.StripLeft {
			plain = strings.TrimRightFunc(plain, unicode.IsSpace)
		}
		if control.StripRight {
			rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		}
		if plain != "" {
			tokens, err := f.vocab.Tokenize(f.controls.unescape.Replace(plain))
			if err != nil {
				return Prompt{}, err
			}
			p.Tokens = append(p.Tokens, tokens...)
		}
		if control.Text != "" {
			p.Tokens = append(p.Tokens, control.ID)
		}
		text = rest
	}
	if f.vocab.AddBOS && (len(p.Tokens) == 0 || p.Tokens[0] != f.vocab.BOS.ID) {
		p.Tokens = append([]int32{f.vocab.BOS.ID}, p.Tokens...)
	}
	return p, nil
}

// render returns the prompt's text, with the messages' control tokens escaped.
func (f *Format) render(messages []llm.Message, noThinking bool) (text string, err error) {
	defer explain(&err)
	if len(messages) == 1 && messages[0].Role == llm.Plain {
		return f.controls.escape.Replace(messages[0].Content), nil
	}
	turns := make([]any, len(messages))
	for i, m := range messages {
		turns[i] = map[string]any{"role": string(m.Role), "content": f.controls.escape.Replace(m.Content)}
	}
	values := map[string]jinja.Value{
		"messages":              jinja.FromGoValue(turns),
		"add_generation_prompt": jinja.NewBool(true),
		"bos_token":             jinja.NewString(f.vocab.BOS.Text),
		"eos_token":             jinja.NewString(f.vocab.EOS.Text),
		"tools":                 jinja.None(),
		"strftime_now":          jinja.NewCallable("strftime_now", fixedDate),
	}
	if noThinking {
		values["enable_thinking"] = jinja.NewBool(false)
	}
	return f.template.RenderValues(values)
}

// fixedDate stands in for the clock, so that a prompt is the same on any day.
// The date is the one that Llama 3.1's template falls back on.
func fixedDate(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
	if len(args) == 0 {
		return jinja.Undefined(), fmt.Errorf("strftime_now needs a format")
	}
	return jinja.NewString(strings.NewReplacer(
		"%Y", "2024", "%y", "24", "%m", "07", "%b", "Jul", "%B", "July", "%d", "26", "%-d", "26",
		"%a", "Fri", "%A", "Friday", "%H", "00", "%M", "00", "%S", "00", "%%", "%",
	).Replace(args[0].AsString())), nil
}

// explain names the template in an error. A template comes from a model file,
// so a panic in its interpreter is bad input like any other.
func explain(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
	if *err != nil {
		*err = fmt.Errorf("its chat template: %w", *err)
	}
}
