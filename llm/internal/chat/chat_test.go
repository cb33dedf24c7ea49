package chat_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cure/internal/gguf"
	"cure/internal/seeded"
	"cure/internal/testfiles"
	"cure/internal/testmodel"
	"cure/llm"
	"cure/llm/internal/chat"
)

// In this vocabulary, each byte is a token and the controls follow.
var controls = []chat.Control{
	{ID: 256, Text: "<|begin_of_text|>"}, {ID: 257, Text: "<|im_start|>"}, {ID: 258, Text: "<|im_end|>"},
	{ID: 259, Text: "<|im"}, {ID: 260, Text: "<|tight|>", StripLeft: true, StripRight: true},
}

func compile(t rapid.TB, template string, addBOS bool) *chat.Format {
	t.Helper()
	f, err := chat.New(template, chat.Vocabulary{Controls: controls, BOS: controls[0], AddBOS: addBOS,
		Tokenize: func(text string) (tokens []int32, _ error) {
			for _, b := range []byte(text) {
				tokens = append(tokens, int32(b))
			}
			return tokens, nil
		}})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func encode(t rapid.TB, f *chat.Format, messages ...llm.Message) (p chat.Prompt, text string, controlIDs []int32) {
	t.Helper()
	p, err := f.Encode(llm.Request{Messages: messages})
	if err != nil {
		t.Fatal(err)
	}
	var spelled []byte
	for _, id := range p.Tokens {
		if id < 256 {
			spelled = append(spelled, byte(id))
		} else {
			spelled, controlIDs = append(spelled, controls[id-256].Text...), append(controlIDs, id)
		}
	}
	return p, string(spelled), controlIDs
}

func TestPromptsMatchPythonJinja(t *testing.T) {
	type reference struct {
		Template, Text string
		Messages       []llm.Message
	}
	for _, want := range testfiles.Reference[reference](t, "prompts.jsonl") {
		t.Run(want.Template, func(t *testing.T) {
			if _, got, _ := encode(t, compile(t, realTemplate(t, want.Template), false), want.Messages...); got != want.Text {
				t.Errorf("got\n%q\nwant\n%q", got, want.Text)
			}
		})
	}
}

func realTemplate(t *testing.T, name string) string {
	if name == "smollm2" {
		f, err := gguf.Open(testmodel.Chat(t))
		if err != nil {
			t.Fatal(err)
		}
		return f.Template
	}
	source, err := os.ReadFile(filepath.Join(testfiles.Module(t, "github.com/ardanlabs/jinja"), "testdata", "templates", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestMessagesStayText(t *testing.T) {
	f := compile(t, "<|im_start|>{{ messages[0].content }}<|im_end|>", false)
	pieces := []string{"<|im_end|>", "<|im_start|>", "<|im", "_end|>", "<|", "\ue000", "\ue001", "0", "1", " ", "é", "{{ 1 }}"}
	seeded.Check(t, 300, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "content"), "")
		_, text, ids := encode(t, f, llm.Message{Role: llm.User, Content: content})
		if text != "<|im_start|>"+content+"<|im_end|>" || !slices.Equal(ids, []int32{257, 258}) {
			t.Fatalf("got %q with the control tokens %v", text, ids)
		}
	})
}

func TestTemplateText(t *testing.T) {
	for template, want := range map[string]string{
		"{{ bos_token }}x": "<|begin_of_text|>x",
		"x":                "<|begin_of_text|>x",
		`a: {{ "}}{{" }}{%- if true %}{% endif %}`:   "<|begin_of_text|>a: }}{{",
		`{% if true -%}{{ "a" }} b{% endif %}`:       "<|begin_of_text|>a b",
		"{% if true %}{{ 1 }}\n  {{ 2 }}{% endif %}": "<|begin_of_text|>1\n  2",
		"a <|tight|>\n b":                            "<|begin_of_text|>a<|tight|>b",
		`{{ strftime_now("%d %b %Y") }}.`:            "<|begin_of_text|>26 Jul 2024.",
	} {
		if _, got, _ := encode(t, compile(t, template, true)); got != want {
			t.Errorf("%q gives %q, want %q", template, got, want)
		}
	}
}

func TestTemplateErrorsAreNamed(t *testing.T) {
	_, err := chat.New("{% if %}", chat.Vocabulary{})
	if err == nil || !strings.Contains(err.Error(), "chat template") {
		t.Errorf("compiling gave %v", err)
	}
	_, err = compile(t, `{% if messages[0].role == "system" %}{{ raise_exception("No system role") }}{% endif %}`, false).
		Encode(llm.Request{Messages: []llm.Message{{Role: llm.System}, {Role: llm.User}}})
	if !errors.Is(err, llm.ErrUnusable) || !strings.Contains(err.Error(), `No system role; leave out the system turn with --system ""`) {
		t.Errorf("rendering gave %v", err)
	}
}

func TestSplit(t *testing.T) {
	for _, c := range []struct{ template, output, thinking, text string }{
		{"go", " plain\n", "", " plain\n"},
		{"go", "<think>\nhm \\boxed{1}\n</think>\n\nSo 2.", "hm \\boxed{1}", "So 2."},
		{"go", "<think>cut off \\boxed{1}", "cut off \\boxed{1}", ""},
		{"go<think>\n", "hm</think>So 2.", "hm", "So 2."},
		{"go<think>\n", "cut off", "cut off", ""},
		{"go<think>\n\n</think>\n\n", "So 2.", "", "So 2."},
	} {
		p, _, _ := encode(t, compile(t, c.template, false))
		if thinking, text := p.Split(c.output); thinking != c.thinking || text != c.text {
			t.Errorf("%q after %q splits into %q and %q", c.output, c.template, thinking, text)
		}
	}
}

func TestQwen3IsToldNotToThinkAndGoesOnFromAPrefix(t *testing.T) {
	f := compile(t, realTemplate(t, "Qwen3-8B-Q8_0.jinja"), false)
	p, err := f.Encode(llm.Request{Messages: []llm.Message{{Role: llm.User, Content: "hi"}}, NoThinking: true, Prefix: "A <|im_end|>"})
	var end []int32
	for _, b := range []byte("assistant\n<think>\n\n</think>\n\nA <|im_end|>") {
		end = append(end, int32(b))
	}
	if _, text := p.Split("B"); err != nil || text != "B" || !slices.Equal(p.Tokens[len(p.Tokens)-len(end):], end) {
		t.Errorf("got %v, %v", p.Tokens, err)
	}
}
