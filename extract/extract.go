// Package extract finds a reply's final answer, and says whether two answers
// are equal. Votes, rewards and grades all use it.
package extract

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// A Kind is a kind of question.
type Kind string

// The kinds of question.
const (
	Math   Kind = "math"   // answered with a number or a formula
	Choice Kind = "choice" // answered with an option's letter
)

// A Rule reads the answers to one question.
type Rule struct {
	Kind Kind
	// Options are the texts of a Choice's options, from A on.
	Options []string
	// Question is the question's text, if it is known. Its numbers are passed
	// over in a closing sentence such as "There are 24 pencils in 4 boxes."
	Question string
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n`)
	number      = regexp.MustCompile(`(?:\B-)?(?:\d{1,3}(?:,\d{3})+\b|\d+|\B\.\d+)(?:\.\d+)?(?:/\d+)?`)
	plain       = regexp.MustCompile(`^-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?:/\d+)?$`)
	dress       = regexp.MustCompile(`\\(?:text|textbf|mathrm|mathbf)\b|\\[$,!]|[{}$*\s]`)
	letter      = regexp.MustCompile(`^\(?([A-Z])(?:$|[).:])`)
	stated      = regexp.MustCompile(`(?m)(?:(?i:answer(?: is)?)|^A:)[\s:*]*(?i:option )?(?:\(([A-Z])\)|([A-Z])(?:[).:*]|\s*$))`)
)

// Answer returns the final answer in a reply, or "" if it has none. That is
// its last box, or else, if the model finished the reply, its closing number
// or stated letter.
func (r Rule) Answer(reply string, finished bool) string {
	answer := lastBox(reply)
	switch {
	case answer != "" && r.Kind == Choice:
		return r.option(letter.FindStringSubmatch(dress.ReplaceAllString(answer, "")))
	case answer != "" || !finished:
		return answer
	case r.Kind == Choice:
		return r.option(last(stated.FindAllStringSubmatch(reply, -1)))
	}
	return r.closingNumber(reply)
}

func (r Rule) closingNumber(reply string) string {
	given := number.FindAllString(r.Question, -1)
	for _, sentence := range slices.Backward(sentenceEnd.Split(reply, -1)) {
		numbers := number.FindAllString(sentence, -1)
		if len(numbers) == 0 {
			continue
		}
		closing := last(numbers)
		if strings.Contains(sentence, "=") {
			return closing
		}
		return cmp.Or(last(slices.DeleteFunc(numbers, func(n string) bool { return slices.Contains(given, n) })), closing)
	}
	return ""
}

// Equal reports whether two answers are the same number, or else the same
// text. A missing answer equals nothing.
func (r Rule) Equal(a, b string) bool {
	x, y := value(a), value(b)
	if x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return a != "" && strings.Join(strings.Fields(a), "") == strings.Join(strings.Fields(b), "")
}

func (r Rule) option(match []string) string {
	if match == nil {
		return ""
	}
	if found := strings.Join(match[1:], ""); int(found[0]-'A') < len(r.Options) {
		return found
	}
	return ""
}

// lastBox returns the contents of the last \boxed{} that is closed and not empty.
func lastBox(text string) string {
	const opening = `\boxed{`
	for {
		start := strings.LastIndex(text, opening)
		if start < 0 {
			return ""
		}
		body, depth := text[start+len(opening):], 1
		end := strings.IndexFunc(body, func(c rune) bool {
			depth += strings.Count(string(c), "{") - strings.Count(string(c), "}")
			return depth == 0
		})
		if end > 0 && strings.TrimSpace(body[:end]) != "" {
			return strings.TrimSpace(body[:end])
		}
		text = text[:start]
	}
}

// value returns the number that an answer spells, or nil.
func value(answer string) *big.Rat {
	text := strings.TrimLeft(answer, `\$ `)
	if len(text) > 1000 || !plain.MatchString(text) {
		return nil
	}
	above, below, isFraction := strings.Cut(strings.ReplaceAll(text, ",", ""), "/")
	x, ok := new(big.Rat).SetString(above)
	if !ok || !isFraction {
		return x
	}
	if y, _ := new(big.Rat).SetString(below); y.Sign() != 0 {
		return x.Quo(x, y)
	}
	return nil
}

func last[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[len(items)-1]
	}
	return item
}
