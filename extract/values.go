package extract

import (
	"slices"
	"strings"

	"cure/extract/internal/formula"
)

// A value is a number or formula in a sentence: its pieces from from to to.
type value struct {
	text     string
	from, to int
	// result says that it is the outcome of a calculation.
	result bool
}

var (
	// A number after one of these words only labels something.
	labels = setOf("step part case option question problem figure table equation method example")
	// What follows one of these words is what the sentence is about.
	introducers = setOf("is are be was were get gets obtain equals between :")
)

// values finds the numbers and formulas in a sentence. Several that end it, as
// in "the roots are 2 and 3", become one list.
func values(sentence []piece) (found []value) {
	for i := 0; i < len(sentence); i++ {
		if sentence[i].kind == word || sentence[i].kind == comma || sentence[i].kind == colon {
			continue
		}
		to := runEnd(sentence, i)
		if v := readRun(sentence[i:to]); v.text != "" && !labels[wordBefore(sentence, i)] {
			v.from, v.to = i, to
			for v.to < len(sentence) && isUnit(sentence[v.to]) && formula.Parses(v.text+" "+sentence[v.to].text) {
				v.text, v.to = v.text+" "+sentence[v.to].text, v.to+1
			}
			found, to = append(found, v), v.to
		}
		i = to - 1
	}
	if len(found) < 2 || found[len(found)-1].to < len(sentence) {
		return found
	}
	first, list := len(found)-1, found[len(found)-1]
	for ; first > 0; first-- {
		separator := listSeparator(sentence[found[first-1].to:found[first].from])
		if separator == "" {
			break
		}
		list.text, list.from = found[first-1].text+separator+list.text, found[first-1].from
	}
	named := strings.Count(list.text, "=") == len(found)-first // x = 2 or x = 3
	if named && strings.Contains(list.text, " or ") || list.from == 0 || introducers[wordBefore(sentence, list.from)] {
		return append(found[:first], list)
	}
	return found
}

func isUnit(p piece) bool {
	return p.text == "%" || p.text == "a.m" || p.text == "p.m" || p.kind == word && formula.IsUnit(p.text)
}

func wordBefore(sentence []piece, i int) string {
	if i == 0 {
		return ""
	}
	return strings.ToLower(sentence[i-1].text)
}

func listSeparator(between []piece) string {
	var text string
	for _, p := range between {
		text += p.text
	}
	return map[string]string{",": ", ", "and": ", ", ",and": ", ", "or": " or ", ",or": " or "}[text]
}

// runEnd returns the end of the formula that starts at sentence[from].
func runEnd(sentence []piece, from int) int {
	open, to := 0, from
	for ; to < len(sentence); to++ {
		p := sentence[to]
		if to > from && !continues(sentence[to-1], p, open > 0) {
			break
		}
		for _, c := range p.text {
			if c == '(' || c == '[' {
				open++
			} else if c == ')' || c == ']' {
				open--
			}
		}
	}
	return to
}

func continues(before, p piece, inBrackets bool) bool {
	switch {
	case p.kind == word || p.kind == colon || before.last:
		return false
	case p.kind == comma || before.kind == comma:
		return inBrackets
	case p.kind == operator || before.kind == operator || inBrackets:
		return true
	case p.kind == span || before.kind == span:
		return false
	}
	if strings.ContainsAny(before.text+p.text, `\√π`) || p.text == "pi" || strings.ContainsAny(p.text[:1], "+*/^=") || strings.ContainsAny(before.text[len(before.text)-1:], "+-*/^=") {
		return true
	}
	// 1 000 and 1 1/2 are one number each.
	digits := isDigit(before.text[len(before.text)-1]) && isDigit(p.text[0])
	return digits && formula.Parses(before.text+" "+p.text)
}

// readRun returns the formula that pieces make, or its result if it is a calculation.
func readRun(run []piece) (v value) {
	for len(run) > 0 && run[0].kind == operator {
		v.result, run = strings.ContainsAny(run[0].text, "=≈"), run[1:]
	}
	for len(run) > 0 && (run[len(run)-1].kind == operator || run[len(run)-1].kind == comma) {
		run = run[:len(run)-1]
	}
	if len(run) == 0 || len(run) == 1 && run[0].kind == variable {
		return value{}
	}
	parts := make([]string, len(run))
	for i, p := range run {
		parts[i] = p.text
	}
	v.text = balanced(strings.TrimRight(strings.ReplaceAll(strings.Join(parts, " "), " ,", ","), " .,"))
	if i := strings.LastIndexByte(v.text, '='); i >= 0 && (i == 0 || !strings.ContainsAny(v.text[i-1:i], "<>!")) {
		v.result = true
		// An equation is kept whole, but arithmetic, or what cannot be read, is cut to its result.
		if after := strings.TrimSpace(v.text[i+1:]); (!strings.ContainsFunc(v.text[:i], isLatin) || !formula.Parses(v.text)) && formula.Parses(after) {
			v.text = after
		}
	}
	isLaTeX := slices.ContainsFunc(run, func(p piece) bool { return p.kind == span || strings.Contains(p.text, `\`) })
	if !isLaTeX && !formula.Parses(v.text) {
		return value{}
	}
	return v
}

// balanced drops a bracket that belongs to the prose around a formula.
func balanced(text string) string {
	switch strings.Count(text, "(") + strings.Count(text, "[") - strings.Count(text, ")") - strings.Count(text, "]") {
	case 1:
		return strings.TrimPrefix(text, "(")
	case -1:
		return strings.TrimSuffix(text, ")")
	}
	return text
}
