package extract

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// The paper prints these without their backslashes and some braces.
var (
	paperBox      = regexp.MustCompile(`\\boxed\{((?:[^{}]|\{[^{}]*\})*?)\}`)
	paperLetter   = regexp.MustCompile(`\\text\{([A-Za-z])\}`)
	paperLooseBox = regexp.MustCompile(`\\boxed\{(.*)\}`)
	paperStated   = regexp.MustCompile(`(?i)Answer[\s\pZ]*:[\s\pZ]*\(?([A-Z])`)
)

// paperAnswer follows the paper's Listing 1, faults included: it takes the
// first box, and the first letter of any word after "Answer:".
func paperAnswer(reply string) string {
	if _, size := utf8.DecodeRuneInString(reply); size == len(reply) {
		return reply
	}
	if box := paperBox.FindStringSubmatch(reply); box != nil {
		if letter := paperLetter.FindStringSubmatch(box[1]); letter != nil {
			return letter[1]
		}
		return box[1]
	}
	if box := paperLooseBox.FindStringSubmatch(reply); box != nil {
		if inner, ok := strings.CutPrefix(box[1], "("); ok && strings.HasSuffix(inner, ")") {
			return strings.TrimSuffix(inner, ")")
		}
		return box[1]
	}
	if stated := paperStated.FindStringSubmatch(reply); stated != nil {
		return stated[1]
	}
	return ""
}
