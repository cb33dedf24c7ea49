package extract

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	latexMarkup = regexp.MustCompile(`\\(?:text[a-z]*|math[a-z]{2}|mbox|emph|boxed|q?quad)\b|\\[ ,;!()\[\]]`)
	// A point or slash inside a number is kept, as are the signs of -5, A- and C++.
	wordOrSign   = regexp.MustCompile(`(?:\B-)?\pN+(?:[.,:/]\pN+)*|[\pL\pM]+(?:-\B)?|[\pS#%&]`)
	explanation  = regexp.MustCompile(`,? (?:because|since)\b|, (?:which|as|where|given)\b|; | [-–—] `)
	sentenceStop = regexp.MustCompile(`(\pL*)[.!?]["”*)]*\s+\p{Lu}`)
	refusal      = regexp.MustCompile(`^(?i:(?:not|unknown|unclear|as follows|(?:in)?correct|wrong|answer)\b.*|right|i\s.*)$`)
)

// statedText returns the words that a reply states as its answer.
func statedText(reply string, finished bool) string {
	for s := range statements(reply, finished) {
		text := firstSentence(s.text)
		if bold, _, closed := strings.Cut(text, "**"); closed && !strings.HasSuffix(bold, " ") {
			text = bold
		} else if at := explanation.FindStringIndex(text); at != nil {
			text = text[:at[0]]
		}
		if text = strings.Trim(strings.ReplaceAll(text, "**", ""), " \t\r.*_`\"“”$"); text != "" && !refusal.MatchString(text) {
			return text
		}
	}
	return ""
}

// firstSentence does not stop at an initial or an abbreviation.
func firstSentence(text string) string {
	text = firstLine(text)
	for _, m := range sentenceStop.FindAllStringSubmatchIndex(text, -1) {
		before := text[m[2]:m[3]]
		initial := len(before) == 1 && (m[2] == 0 || text[m[2]-1] == '.')
		if !initial && !abbreviations[strings.ToLower(before)] {
			return text[:m[3]+1]
		}
	}
	return text
}

// words returns a text's words in lower case, without markup, punctuation or a leading article.
func words(text string) []string {
	text = strings.ToLower(norm.NFKC.String(latexMarkup.ReplaceAllString(text, " ")))
	text = strings.NewReplacer("'", "", "’", "", "$", "", "`", "", "~", " ", "−", "-", "&", " and ", `\&`, " and ").Replace(text)
	all := wordOrSign.FindAllString(withoutInitialStops(text), -1)
	if len(all) > 1 && (all[0] == "the" || all[0] == "a" || all[0] == "an") && unicode.IsLetter([]rune(all[1])[0]) {
		return all[1:]
	}
	return all
}

var initials = regexp.MustCompile(`\b(?:\pL\.){2,}|\b\pL(?:\.\pL)+\b`)

// withoutInitialStops writes "u.s." as "us".
func withoutInitialStops(text string) string {
	return initials.ReplaceAllStringFunc(text, func(s string) string { return strings.ReplaceAll(s, ".", "") })
}

func sameWords(a, b string) bool {
	if max(len(a), len(b)) > window {
		return a == b
	}
	x := words(a)
	return len(x) > 0 && slices.Equal(x, words(b))
}
