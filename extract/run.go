package extract

import (
	"slices"
	"strings"

	"cure/extract/internal/formula"
)

// runEnd returns the end of the formula that starts at sentence[from].
func runEnd(sentence []piece, from int) int {
	open, to := 0, from
	for ; to < len(sentence); to++ {
		p := sentence[to]
		if p.text == "x" && to > from && to+1 < len(sentence) && sentence[to-1].kind == operand && leadingNumber(sentence[to+1].text) != "" {
			p = piece{kind: operator, text: "×"}
			sentence[to] = p
		}
		if to > from && !continues(sentence[to-1], p, open > 0) {
			break
		}
		for _, c := range p.text {
			switch c {
			case '(', '[':
				open++
			case ')', ']':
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
		return before.kind != variable && strings.HasPrefix(p.text, `\`) && formula.Parses(before.text+" "+p.text)
	case bareFunctions[before.text] || before.kind == operand && factor.MatchString(p.text):
		return true
	case before.kind == operand && bareFunctions[strings.TrimRight(strings.Split(p.text, "(")[0], "_0123456789")]:
		return p.text != "log" // which may be wood
	}
	if strings.ContainsAny(before.text+p.text, `\√π`) || p.text == "pi" || strings.ContainsAny(p.text[:1], "+*/^=") || strings.ContainsAny(before.text[len(before.text)-1:], "+-*/^=") {
		return true
	}
	// 1 000 and 1 1/2 are one number each.
	digits := isDigit(before.text[len(before.text)-1]) && isDigit(p.text[0])
	return digits && formula.Parses(before.text+" "+p.text)
}

// readRun returns the formula that pieces make, or its result if it is a
// calculation. A sign before it is its own only where it is introduced.
func readRun(run []piece, introduced bool) (v value) {
	for len(run) > 0 && run[0].kind == operator && (!introduced || !strings.ContainsAny(run[0].text, "-−±<>≤≥≠")) {
		v.result, run = strings.ContainsAny(run[0].text, "=≈"), run[1:]
	}
	for len(run) > 0 && (run[len(run)-1].kind == operator || run[len(run)-1].kind == comma || bareFunctions[run[len(run)-1].text]) {
		run = run[:len(run)-1]
	}
	if len(run) == 0 || len(run) == 1 && run[0].kind == variable {
		return value{}
	}
	v.text = balanced(strings.TrimRight(strings.ReplaceAll(spell(run), " ,", ","), " .,"))
	if i := strings.LastIndexByte(v.text, '='); i >= 0 && !strings.ContainsAny(v.text[max(i-1, 0):i], "<>!") && !strings.HasSuffix(v.text[:i], `\not`) {
		v.result = true
		// An equation is kept whole, but arithmetic, or what cannot be read, is cut to its result.
		if after := strings.TrimSpace(v.text[i+1:]); (!strings.ContainsFunc(v.text[:i], isLatin) || after != "0" && !formula.Parses(v.text)) && formula.Parses(after) {
			v.text = after
		}
	}
	isLaTeX := slices.ContainsFunc(run, func(p piece) bool { return p.kind == span || strings.Contains(p.text, `\`) })
	if !isLaTeX && run[0].kind != operator && !formula.Parses(v.text) {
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
