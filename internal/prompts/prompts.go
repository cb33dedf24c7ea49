// Package prompts reads and writes the file that replaces a run's wording.
package prompts

import (
	"cmp"
	"fmt"
	"strings"

	"cure/pipeline"
	"cure/retrieval"
)

// A Set is all the wording of a run. An empty text is the default one.
type Set struct {
	pipeline.Prompts
	// Instruction goes before a query, for an embedding model that takes one.
	Instruction string

	math, medical, general string
}

// An entry is one text of the file.
type entry struct {
	name, about string
	in          func(*Set) *string
	// needs and may list the placeholders that it must and can have.
	needs, may string
}

var entries = []entry{
	{"system_math", "The system line for a mathematics benchmark.", func(s *Set) *string { return &s.math }, "", ""},
	{"system_medical", "The system line for a medical benchmark.", func(s *Set) *string { return &s.medical }, "", ""},
	{"system_general", "The system line for any other data.", func(s *Set) *string { return &s.general }, "", ""},
	{"step_by_step", "A question without options.", func(s *Set) *string { return &s.StepByStep }, "question", ""},
	{"step_by_step_options", "A question with up to nine options.", func(s *Set) *string { return &s.FewOptions }, "question", "last_letter"},
	{"step_by_step_many_options", "A question with ten or more.", func(s *Set) *string { return &s.ManyOptions }, "question", "last_letter"},
	{"answer_only", "Any question under zero-shot.", func(s *Set) *string { return &s.AnswerOnly }, "question", ""},
	{"options_label", "What comes between a question and its options.", func(s *Set) *string { return &s.OptionsLabel }, "", ""},
	{"reward_correct", "The reward line for a prediction that equals the label.", func(s *Set) *string { return &s.Correct }, "", ""},
	{"reward_wrong", "The reward line for any other.", func(s *Set) *string { return &s.Wrong }, "", ""},
	{"retrieval_instruction", "What goes before a query, for an embedding model that takes an instruction.", func(s *Set) *string { return &s.Instruction }, "", ""},
	{"judge", "Asks the chat model about steps, for best-of-n and mcts.", func(s *Set) *string { return &s.Judge }, "question steps", ""},
	{"judge_yes", "The word whose probability is the score.", func(s *Set) *string { return &s.Yes }, "", ""},
	{"judge_no", "The word that it is weighed against.", func(s *Set) *string { return &s.No }, "", ""},
	{"judge_number", "Takes the place of judge on a backend without probabilities.", func(s *Set) *string { return &s.JudgeNumber }, "question steps", ""},
}

var defaults = Set{pipeline.DefaultPrompts(), retrieval.Instruction, pipeline.SystemMath, pipeline.SystemMedical, pipeline.SystemGeneral}

func (e entry) text(s Set) string { return cmp.Or(*e.in(&s), *e.in(&defaults)) }

// System returns the wording of one of pipeline's system lines.
func (s Set) System(line string) string {
	return cmp.Or(map[string]string{pipeline.SystemMath: s.math, pipeline.SystemMedical: s.medical, pipeline.SystemGeneral: s.general}[line], line)
}

// Texts returns every text by its name.
func (s Set) Texts() map[string]string {
	all := map[string]string{}
	for _, e := range entries {
		all[e.name] = e.text(s)
	}
	return all
}

// Changed returns the texts that are not the default ones, by name.
func (s Set) Changed() map[string]string {
	changed := map[string]string{}
	for _, e := range entries {
		if text := *e.in(&s); text != "" {
			changed[e.name] = text
		}
	}
	return changed
}

// Longest returns the bytes in the longest text.
func (s Set) Longest() (size int) {
	for _, e := range entries {
		size = max(size, len(e.text(s)))
	}
	return size
}

// TOML writes every text in the form that Read takes.
func (s Set) TOML() string {
	var b strings.Builder
	b.WriteString("# The wording of a run, for --prompts. Whatever is left out stays as it is here.\n" +
		"# {question} is the question with its options, {last_letter} its last option's\n" +
		"# letter, and {steps} the steps so far. Within single quotes, \\ is itself.\n")
	for _, e := range entries {
		fmt.Fprintf(&b, "\n# %s\n%s = %s\n", e.about, e.name, quote(e.text(s)))
	}
	return b.String()
}

func quote(text string) string {
	switch {
	case !strings.ContainsAny(text, "'\n"):
		return "'" + text + "'"
	case !strings.Contains(text, "'''"):
		return "'''\n" + text + "'''"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}
