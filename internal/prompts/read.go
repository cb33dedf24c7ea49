package prompts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"cure/internal/badinput"
)

// placeholder also matches the argument of a LaTeX command, which is none.
var placeholder = regexp.MustCompile(`(\\[A-Za-z]+)?\{ *([A-Za-z_]{2,}) *\}`)

// Read reads a file of prompts, in TOML or JSON. Its errors are marked as bad input.
func Read(path string, warn func(string)) (Set, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Set{}, badinput.Errorf("--prompts: %w; start a file with: cure prompts > prompts.toml", err)
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	texts, err := parse(data)
	if err != nil {
		return Set{}, badinput.Errorf("%s%w; `cure prompts` prints the form", path, err)
	}
	var s Set
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		place := path + lineOf(data, name)
		e, text, err := check(name, texts[name])
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %s %w", place, name, err))
			continue
		}
		if e.needs == "question" && !strings.Contains(text, `\boxed`) {
			warn(fmt.Sprintf(`%s: %s does not ask for \boxed{}, so fewer answers may be found`, place, name))
		}
		if text != e.text(Set{}) {
			*e.in(&s) = text
		}
	}
	if yes := folded(s.Yes, defaults.Yes); yes == folded(s.No, defaults.No) {
		faults = append(faults, fmt.Errorf("%s: judge_yes and judge_no are both %q: give two different words", path, yes))
	}
	return s, badinput.Mark(errors.Join(faults...))
}

func folded(text, otherwise string) string {
	if text == "" {
		text = otherwise
	}
	return strings.ToLower(strings.TrimSpace(text))
}

// parse returns errors that follow a path.
func parse(data []byte) (texts map[string]any, _ error) {
	if !utf8.Valid(data) || bytes.Contains(data, []byte{0}) {
		return nil, errors.New(" is not text in UTF-8: save it as that")
	}
	var err error
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		err = json.Unmarshal(data, &texts)
	} else {
		err = toml.Unmarshal(data, &texts)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf(":%d: %w", 1+bytes.Count(data[:bad.Offset], []byte("\n")), err)
	}
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, fmt.Errorf(":%d: %s", bad.Position.Line, bad.Message)
	}
	if err == nil && len(texts) == 0 {
		err = errors.New("it has no prompts")
	}
	if err != nil {
		return nil, fmt.Errorf(": %w", err)
	}
	return texts, nil
}

func lineOf(data []byte, name string) string {
	at := regexp.MustCompile(`(?m)^[ \t]*["'\[]?` + regexp.QuoteMeta(name) + `\b`).FindIndex(data)
	if at == nil {
		return ""
	}
	return fmt.Sprint(":", 1+bytes.Count(data[:at[0]], []byte("\n")))
}

// check returns errors that follow a name.
func check(name string, value any) (entry, string, error) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name })
	if i < 0 {
		return entry{}, "", fmt.Errorf("is no prompt; the names are %s", strings.Join(slices.Sorted(maps.Keys(Set{}.Texts())), ", "))
	}
	e := entries[i]
	text, isText := value.(string)
	switch {
	case !isText:
		return e, "", errors.New("must be a text in quotes")
	case strings.TrimSpace(text) == "":
		return e, "", errors.New(`is empty: leave it out to keep the default, or give --system "" for no system line`)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return e, "", errors.New(`has a control character, as \boxed does within double quotes: use single quotes, or write \\boxed`)
	}
	known := strings.Fields(e.needs + " " + e.may)
	for _, m := range placeholder.FindAllStringSubmatch(text, -1) {
		ours := slices.Contains([]string{"question", "last_letter", "steps"}, m[2])
		if (m[1] == "" || ours) && (!slices.Contains(known, m[2]) || strings.Contains(m[0], " ")) {
			takes := map[bool]string{true: "none", false: "{" + strings.Join(known, "} and {") + "}"}[len(known) == 0]
			return e, "", fmt.Errorf("has the placeholder %s, and takes %s", strings.TrimPrefix(m[0], m[1]), takes)
		}
	}
	for _, needed := range strings.Fields(e.needs) {
		if !strings.Contains(text, "{"+needed+"}") {
			return e, "", fmt.Errorf("lacks {%s}: put it where the %s should stand", needed, needed)
		}
	}
	return e, text, nil
}
