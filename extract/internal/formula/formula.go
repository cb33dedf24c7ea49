// Package formula decides whether two mathematical answers are equal, in
// LaTeX, plain text or Unicode. Where it cannot tell, they are different.
//
// A text is respelled in ASCII, lexed and parsed into nodes. Two trees are
// compared by their structure down to expressions, and those by their values.
package formula

import "strings"

// maxLength is the most bytes that are parsed. Longer answers are compared as text.
const maxLength = 4000

// Equal reports whether two answers mean the same. It is reflexive and
// symmetric, but not transitive: 10% equals both 10 and 0.1.
func Equal(a, b string) bool {
	if a == b {
		return true
	}
	if isInteger(a) && isInteger(b) {
		return false
	}
	if max(len(a), len(b)) > maxLength {
		return strings.Join(strings.Fields(a), " ") == strings.Join(strings.Fields(b), " ")
	}
	// In a fixed order, the budget runs out at the same place either way round.
	a, b = respell(min(a, b)), respell(max(a, b))
	if text := plainText(a); text != "" && text == plainText(b) {
		return true
	}
	c, others := newComparison(), readings(b)
	for _, x := range readings(a) {
		for _, y := range others {
			if c.same(x, y) && c.budget > 0 {
				return true
			}
		}
	}
	return false
}

// Parses reports whether a text is a formula, rather than words or a fragment.
func Parses(text string) bool {
	if isInteger(text) {
		return true
	}
	if len(text) > maxLength {
		return false
	}
	trees := readings(respell(text))
	return len(trees) > 0 && trees[0].op != opWord
}

// isInteger reports whether text is the one plain spelling of a whole number above 0.
func isInteger(text string) bool {
	return text != "" && text[0] != '0' && countDigits(text) == len(text)
}

// readings parses a text in each way that its ambiguities allow.
func readings(text string) []*node {
	var trees []*node
	tokens, doubts := lex(text, 0)
	for choice := range doubts + 1 {
		if choice&^doubts != 0 {
			continue
		}
		if choice != 0 {
			tokens, _ = lex(text, choice)
		}
		if tree := parse(tokens); tree != nil {
			trees = append(trees, tree)
		}
	}
	return trees
}
