package chat

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CutAfter returns a reply up to the end of until, and whether it has that
// text after something other than white space.
func CutAfter(reply, until string) (string, bool) {
	blank := len(reply) - len(strings.TrimLeftFunc(reply, unicode.IsSpace))
	i := strings.Index(reply[blank:], until)
	if i < 0 || until == "" {
		return reply, false
	}
	return reply[:blank+i+len(until)], true
}

// Spellings returns the ways in which a reply may begin with a word, the word itself first.
func Spellings(word string) []string {
	lower := strings.ToLower(word)
	first, size := utf8.DecodeRuneInString(lower)
	var all []string
	for _, w := range []string{word, lower, string(unicode.ToTitle(first)) + lower[size:]} {
		if !slices.Contains(all, w) {
			all = append(all, w, " "+w)
		}
	}
	return all
}
