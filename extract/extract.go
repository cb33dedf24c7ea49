// Package extract finds a reply's final answer, and says whether two answers
// are equal. Votes, rewards and grades all use it.
//
// Where it cannot tell, there is no answer, or the answers are different: a
// false "equal" does more harm than a false "different".
package extract

import (
	"strings"

	"cure/extract/internal/formula"
)

// A Kind is a kind of question.
type Kind string

// The kinds of question.
const (
	Math   Kind = "math"   // answered with a number or a formula
	Choice Kind = "choice" // answered with an option's letter
	Text   Kind = "text"   // answered in words
)

// A Match is a way to find and compare answers.
type Match string

// The ways to match.
const (
	// Meaning reads stated answers as well as boxes, and understands mathematics.
	Meaning Match = "meaning"
	// Paper is the CURE paper's: its Listing 1, and equal strings.
	Paper Match = "paper"
)

// A Rule reads the answers to one question. The zero Rule is for Math, by Meaning.
type Rule struct {
	Kind  Kind
	Match Match
	// Options are the texts of a Choice's options, from A on. Without them,
	// every letter is an option.
	Options []string
	// Question is the question's text, if it is known. It tells the result from
	// the given in a closing sentence such as "There are 24 pencils in 4 boxes."
	Question string
}

// Answer returns the final answer in a reply, or "" if it has none. That is
// its last box, or else the last answer that it states. Failing both, a reply
// that the model finished may end with its answer. For a Choice, the answer
// is a capital letter.
func (r Rule) Answer(reply string, finished bool) string {
	if r.Match == Paper {
		return paperAnswer(reply)
	}
	reply = visible(reply)
	if r.Kind == Choice {
		return options(r.Options).answer(reply, finished)
	}
	if boxed := lastBoxes(reply, finished); boxed != "" {
		return boxed
	}
	if r.Kind == Text {
		return statedText(reply, finished)
	}
	return mathAnswer(reply, finished, r.Question)
}

// Equal reports whether two answers are the same. Either may be a gold answer
// as a data set has it: in a box, between dollar signs, or at the end of a
// worked solution. A missing answer equals nothing.
//
// Equal is symmetric but not transitive, since 10% equals both 10 and 0.1.
func (r Rule) Equal(a, b string) bool {
	if a == b || r.Match == Paper {
		return a == b && strings.TrimSpace(a) != ""
	}
	if a, b = unwrap(a), unwrap(b); a == "" || b == "" {
		return false
	}
	switch r.Kind {
	case Choice:
		x, _ := options(r.Options).whole(a)
		y, _ := options(r.Options).whole(b)
		return x != "" && x == y
	case Text:
		return sameWords(a, b)
	}
	return formula.Equal(concluded(a), concluded(b))
}

// visible returns what follows a reply's thinking. A template may have opened
// the block, so its end is enough; if it has none, nothing follows.
func visible(reply string) string {
	const opening, closing = "<think>", "</think>"
	if !strings.Contains(reply, opening[1:]) {
		return reply
	}
	if i := strings.LastIndex(reply, closing); i >= 0 {
		reply = reply[i+len(closing):]
	}
	if strings.Contains(reply, opening) {
		return ""
	}
	return reply
}

// unwrap takes an answer out of a box, a worked solution or Markdown emphasis.
func unwrap(answer string) string {
	if boxed := lastBoxes(answer, true); boxed != "" {
		answer = boxed
	} else if i := strings.LastIndex(answer, "#### "); i >= 0 {
		answer = answer[i+len("#### "):]
	}
	answer = strings.TrimSpace(answer)
	if inner, ok := strings.CutPrefix(answer, "**"); ok && strings.HasSuffix(inner, "**") {
		return strings.TrimSpace(strings.TrimSuffix(inner, "**"))
	}
	return answer
}
