package extract

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"cure/extract/internal/formula"
)

// options are the texts of a question's options, or nil if they are not known.
//
// Its methods return an option's letter. They are decided, with no letter, if
// the text names a letter that is no option, or several.
type options []string

// maxValue is the most bytes that are compared with each option as a formula.
const maxValue = 100

var (
	wrapping = regexp.MustCompile(`\\(?:text[a-z]*|math[a-z]{2}|mbox|boxed)\b|\\[ ,;!()\[\]]|[{}$*_"“”\x60~]`)
	// The groups are a letter in brackets, or a bare one, and what follows.
	letterFirst = regexp.MustCompile(`(?s)^(?i:(?:the )?(?:option|choice|letter) *)?(?:[(\[<] *([A-Za-z]) *[)\]>]|([A-Za-z])\b)(.*)$`)
	another     = regexp.MustCompile(`^\)?(?: *(?:,|/|&|,? and\b|,? or\b) *(?i:(?:maybe|perhaps|possibly) )?(?i:option )?(?:\([A-Z]\)|[A-HJ-Z]\b(?:[^-]|$)|I *(?:$|[.,)]))).*`)
	// A second letter later in a clause, as in "(A) this and (B) that".
	second     = regexp.MustCompile(`(?:,|\band|\bor) +(?:\([A-Z]\)|[A-Z][.)] )`)
	letterLast = regexp.MustCompile(`^(.+?) *\((?i:option |choice )?([A-Z])\)\.?$`)
	// These words can follow a letter, but not the article "A" or the pronoun "I".
	afterLetter = setOf("because since as is which due given based for with")
)

func unwrapped(text string) string {
	return strings.TrimSpace(wrapping.ReplaceAllString(strings.NewReplacer(`\ `, " ", `\,`, " ", `\;`, " ", `\quad`, " ").Replace(norm.NFKC.String(text)), ""))
}

func (o options) letter(i int) string {
	if i < 0 || o != nil && i >= len(o) {
		return ""
	}
	return string(rune('A' + i))
}

// named returns the one option that has this text or value, or "".
func (o options) named(text string) string {
	if len(o) == 0 || len(text) > window {
		return ""
	}
	text = strings.TrimRight(text, " .")
	asWords := words(text)
	for _, same := range []func(option string) bool{
		func(option string) bool { return option == text },
		func(option string) bool { return len(asWords) > 0 && slices.Equal(words(option), asWords) },
		func(option string) bool {
			return len(text) <= maxValue && strings.ContainsAny(text, "0123456789") && formula.Equal(option, text)
		},
	} {
		if i := slices.IndexFunc(o, same); i >= 0 {
			if slices.ContainsFunc(o[i+1:], same) {
				return ""
			}
			return o.letter(i)
		}
	}
	return ""
}

// whole reads a text that is meant as an answer and nothing else, such as a box.
func (o options) whole(text string) (letter string, decided bool) {
	if len(text) > window {
		return "", false
	}
	if letter, decided = o.alone(text); decided {
		return letter, true
	}
	// "B. some text" will do, but not "F = ma".
	if m := letterFirst.FindStringSubmatch(unwrapped(text)); m != nil && (m[1] != "" || strings.ContainsAny(m[3][:min(len(m[3]), 1)], ".):,") || strings.HasPrefix(m[3], " - ") && hasWord(m[3], false) || another.MatchString(m[3])) {
		return o.leading(text)
	}
	return "", false
}

// alone reads a letter, an option's text, or a letter with its own text.
func (o options) alone(text string) (letter string, decided bool) {
	plain := unwrapped(text)
	if m := letterLast.FindStringSubmatch(plain); m != nil && o.named(m[1]) == m[2] { // Mars (B)
		return m[2], true
	}
	m := letterFirst.FindStringSubmatch(plain)
	if m == nil {
		letter = o.named(text)
		return letter, letter != ""
	}
	letter = o.letter(int(strings.ToUpper(m[1] + m[2])[0] - 'A'))
	rest := strings.Trim(m[3], " .):-–!")
	if rest == "" && letter != "" {
		return letter, true
	}
	if named := o.named(text); named != "" { // such as "B cells", or "E. coli"
		return named, true
	}
	if rest == "" || o.named(rest) != "" && o.named(rest) != letter && (m[1] != "" || strings.ContainsAny(m[3][:1], ".):")) {
		return "", true // no such option, or another one's text
	}
	if letter != "" && (o.named(rest) == letter || o == nil && m[1] != "" && !another.MatchString(m[3]) && !second.MatchString(rest) && !strings.Contains(rest, ",")) {
		return letter, true
	}
	return "", false
}

// leading reads the start of a statement, which may go on to explain itself.
func (o options) leading(text string) (letter string, decided bool) {
	text = text[:min(len(text), window/4)]
	if letter, decided = o.alone(text); decided {
		return letter, true
	}
	if letter = o.named(firstClause(text)); letter != "" && len(unwrapped(firstClause(text))) > len("A.") {
		return letter, true
	}
	m := letterFirst.FindStringSubmatch(unwrapped(text))
	if m == nil || m[2] != "" && !o.standsAsLetter(m[2], m[3]) {
		return o.alone(firstClause(text))
	}
	if another.MatchString(m[3]) || second.MatchString(firstClause(strings.TrimLeft(m[3], ". "))+" ") {
		return "", true
	}
	return o.letter(int(strings.ToUpper(m[1] + m[2])[0] - 'A')), true
}

// standsAsLetter reports whether a letter without brackets names an option, given what follows it.
func (o options) standsAsLetter(letter, rest string) bool {
	next := strings.Fields(rest + " .")[0]
	switch {
	case letter != strings.ToUpper(letter):
		return rest == "" || rest[0] == ')'
	case rest == "" || another.MatchString(rest):
		return true
	case strings.HasPrefix(rest, ". "):
		// "E. coli" names a germ, unless option E is about it.
		after := strings.Fields(rest[2:] + " .")[0]
		i := int(letter[0] - 'A')
		return o == nil || after[0] < 'a' || i < len(o) && strings.Contains(strings.ToLower(o[i]), strings.Trim(after, ".,"))
	case rest[0] != ' ':
		return strings.ContainsAny(rest[:1], ".,:;)!")
	}
	if afterLetter[next] || strings.ContainsAny(next[:1], "(-:") || strings.HasPrefix(next, "–") || strings.HasPrefix(next, "—") {
		return true
	}
	if i := int(letter[0] - 'A'); i < len(o) && strings.HasPrefix(strings.ToLower(rest[1:]), strings.ToLower(o[i])) {
		return true
	}
	return o == nil && letter != "A" && letter != "I" && isLatin(rune(next[0]))
}
