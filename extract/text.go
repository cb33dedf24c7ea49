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
	wordOrSign   = regexp.MustCompile(`(?:\B-)?(?:\B\.)?\pN+(?:[.,:/]\pN+)*|[\pL\pM]+(?:-\B)?|[\pS#%&/]`)
	explanation  = regexp.MustCompile(`,? (?:because|since)\b|, (?:which|as|where|given)\b| — `)
	sentenceStop = regexp.MustCompile(`(\pL*)[.!?]["”*)]*\s+(\p{Lu}\pL*)`)
	// These tell "John F. Kennedy" from "Vitamin C. It is".
	nameBefore = regexp.MustCompile(`\p{Lu}\p{Ll}+ $`)
	openers    = setOf("It The This That These They He She We I A An In Its So")
	refusal    = regexp.MustCompile(`^(?i:(?:not (?:known|clear|given|provided|listed|stated|available|sure|in)|unknown|unclear|as follows|(?:in)?correct|wrong|answer)\b.*|i\s.*)$`)
)

// statedText returns the words that a reply states as its answer.
func statedText(reply string, finished bool) string {
	for s := range statements(reply, finished) {
		if text := statedWords(s.text); text != "" {
			return text
		}
	}
	// After "A:" may come all of the reasoning, so only a few words count.
	const most = 8
	if text, ok := marked(tail(reply)); ok && finished && len(strings.Fields(text)) <= most {
		return statedWords(text)
	}
	return ""
}

func statedWords(text string) string {
	text = firstClause(text)
	if bold, rest, closed := strings.Cut(text, "**"); closed && !strings.HasSuffix(bold, " ") && !strings.Contains(rest, "**") {
		text = bold
	}
	if text = strings.Trim(strings.ReplaceAll(text, "**", ""), " \t\r.*_`\"“”$"); refusal.MatchString(text) {
		return ""
	}
	return text
}

// firstClause returns the first sentence, up to any reason that it gives.
func firstClause(text string) string {
	text = firstSentence(text)
	if at := explanation.FindStringIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

// firstSentence does not stop at an initial or an abbreviation.
func firstSentence(text string) string {
	text = firstLine(text)
	for _, m := range sentenceStop.FindAllStringSubmatchIndex(text, -1) {
		before, after := text[m[2]:m[3]], text[m[4]:m[5]]
		initial := len(before) == 1 && (m[2] == 0 || text[m[2]-1] == '.' || nameBefore.MatchString(text[max(m[2]-20, 0):m[2]]) && !openers[after])
		if !initial && !abbreviations[strings.ToLower(before)] {
			return text[:m[3]+1]
		}
	}
	return text
}

// words returns a text's words in lower case, without markup, punctuation or a leading article.
func words(text string) []string {
	capitalA := strings.HasPrefix(text, "A ") // may be a name, as in "A positive"
	text = strings.ToLower(norm.NFKC.String(latexMarkup.ReplaceAllString(text, " ")))
	text = strings.NewReplacer("'", "", "’", "", "$", "", "`", "", "~", " ", "−", "-", "&", " and ", `\&`, " and ").Replace(text)
	all := wordOrSign.FindAllString(withoutInitialStops(text), -1)
	if len(all) > 1 && (all[0] == "the" || all[0] == "a" && !capitalA || all[0] == "an") && unicode.IsLetter([]rune(all[1])[0]) {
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
