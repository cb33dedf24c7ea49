package extract

import (
	"regexp"
	"strings"
	"unicode"

	"cure/extract/internal/formula"
)

type pieceKind int

const (
	word     pieceKind = iota
	operand            // a number, or plain text that looks like a formula
	variable           // a single letter or a function's name, which may be prose too
	operator
	span  // LaTeX between delimiters
	comma // or semicolon
	colon
)

// A piece is a word of prose, or a part of a formula.
type piece struct {
	kind pieceKind
	text string
	// last says that no formula goes on after it, as after the 5 of "5-year-old".
	last bool
	// bold says that Markdown emphasis opens at it.
	bold bool
}

var (
	abbreviations = setOf("a.m p.m e.g i.e v vs approx sq jr mr mrs ms dr st no art sec fig")
	product       = regexp.MustCompile(`^-?\d+(?:xyz|abc|(?:sin|cos|tan)[xyzt])`)
	bareFunctions = setOf("ln log sqrt sin cos tan")
)

// sentences splits text into sentences of pieces, and stops after limit of them.
func sentences(text string, limit int) (all [][]piece) {
	var current []piece
	end := func() {
		if len(current) > 0 {
			all, current = append(all, current), nil
		}
	}
	lineStart := false // in the first line, "12." is more likely an answer than a bullet
	for text = strings.TrimLeft(text, " \t\r"); text != "" && len(all) < limit; text = strings.TrimLeft(text, " \t\r") {
		if text[0] == '\n' {
			text, lineStart = text[1:], true
			end()
			continue
		}
		if inner, rest, ok := cutSpan(text); ok {
			current, text, lineStart = append(current, piece{kind: span, text: inner}), rest, false
			continue
		}
		chunk := nextChunk(text)
		text = text[len(chunk):]
		if lineStart && isBullet(chunk) && strings.TrimSpace(firstLine(text)) != "" {
			continue
		}
		lineStart = false
		body := strings.TrimRight(chunk, ".!?,;:*_`\"”。")
		if strings.HasSuffix(body, `\`) { // a thin space such as \,
			body = chunk[:min(len(body)+1, len(chunk))]
		}
		marks := chunk[len(body):]
		if strings.HasPrefix(marks, "...") && strings.Contains(body, ".") { // 0.333...
			body += "..."
		}
		if strings.HasPrefix(marks, "!") && strings.HasPrefix(strings.TrimLeft(text, " "), "=") { // 5! = 120
			body, marks = body+"!", ""
		}
		if body = strings.TrimLeft(body, "*_`\"“"); body != "" {
			p := classify(body)
			p.bold = strings.HasPrefix(chunk, "**") && !strings.Contains(marks, ":")
			current = append(current, p)
		} else if chunk == "*" {
			current = append(current, piece{kind: operator, text: chunk})
		}
		switch {
		case strings.ContainsAny(marks, ",;"):
			current = append(current, piece{kind: comma, text: ","})
		case strings.Contains(marks, ":"):
			current = append(current, piece{kind: colon, text: ":"})
		case strings.ContainsAny(marks, ".!?。") && !abbreviations[strings.ToLower(body)]:
			end()
		}
	}
	end()
	return all
}

func isBullet(chunk string) bool {
	number := strings.TrimRight(chunk, ".)")
	return chunk == "-" || chunk == "*" || len(number) == len(chunk)-1 && len(number) <= 2 && strings.Trim(number, "0123456789") == ""
}

// nextChunk reads to the next space outside braces, or to the next formula.
func nextChunk(text string) string {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\n' || depth <= 0 && (c == ' ' || c == '\t' || c == '\r'):
			return text[:i]
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth <= 0 && i > 0 && (c == '$' || c == '\\'):
			if _, _, ok := cutSpan(text[i:]); ok && text[i-1] != '\\' {
				return text[:i]
			}
		}
	}
	return text
}

// cutSpan takes a formula in delimiters from the start of text.
func cutSpan(text string) (inner, rest string, ok bool) {
	if text[0] != '$' && text[0] != '\\' {
		return "", text, false
	}
	for _, pair := range [...][2]string{{"$$", "$$"}, {`\[`, `\]`}, {`\(`, `\)`}} {
		if body, opened := strings.CutPrefix(text, pair[0]); opened {
			inner, rest, ok = strings.Cut(body, pair[1])
			return strings.TrimSpace(inner), rest, ok
		}
	}
	if body, opened := strings.CutPrefix(text, `\begin`); opened {
		end := `\end` + body[:strings.IndexByte(body, '}')+1]
		if inner, rest, ok = strings.Cut(body, end); ok && !strings.Contains(end, "matrix") && !strings.Contains(end, "array") {
			return inner[len(end)-len(`\end`):], rest, true // such as align
		}
		return `\begin` + inner + end, rest, ok
	}
	if text[0] != '$' {
		return "", text, false
	}
	// Two prices in one sentence also put text between dollar signs.
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == '$' && text[i-1] != '\\' {
			inner, rest = text[1:i], text[i+1:]
			prices := isDigit(inner[0]) && rest != "" && isDigit(rest[0])
			return strings.TrimSpace(inner), rest, !prices && !hasWord(inner, isDigit(inner[0]))
		}
	}
	return "", text, false
}

// hasWord reports whether text has prose outside braces and commands. Unless
// it is suspect, a few letters together are taken for variables.
func hasWord(text string, suspect bool) bool {
	depth, longest := 0, 4
	if suspect {
		longest = 2
	}
	for i := 0; i < len(text); i++ {
		run := len(text[i:]) - len(strings.TrimLeftFunc(text[i:], isLatin))
		if run > longest && depth <= 0 && (i == 0 || text[i-1] != '\\') && !formula.IsName(text[i:i+run]) {
			return true
		}
		if run > 0 {
			i += run - 1
		} else {
			depth += strings.Count(text[i:i+1], "{") - strings.Count(text[i:i+1], "}")
		}
	}
	return false
}

func isLatin(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

const operatorSigns = "+-*/^=<>!×÷·−±≤≥≠≈∈∪&%"

func classify(chunk string) piece {
	number := leadingNumber(chunk)
	core := strings.Trim(chunk, "()[]")
	switch {
	case number == chunk:
		return piece{kind: operand, text: chunk}
	case strings.Trim(chunk, operatorSigns) == "" && chunk != "%":
		return piece{kind: operator, text: chunk}
	case len(core) == 1 && isLatin(rune(core[0])) || bareFunctions[chunk]:
		return piece{kind: variable, text: chunk}
	case chunk == "pi" || product.MatchString(chunk) || !hasWord(chunk, true) && isFormulaLike(core):
		return piece{kind: operand, text: chunk}
	case number != "":
		return piece{kind: operand, text: number, last: true}
	}
	if i := strings.LastIndexAny(chunk, "=:$"); i >= 0 && leadingNumber(chunk[i+1:]) != "" { // total=18
		return piece{kind: operand, text: "=" + leadingNumber(chunk[i+1:]), last: true}
	}
	return piece{kind: word, text: chunk}
}

// isFormulaLike tells x+1, 2x, √2 and \pi from B12, "it's" and words of other scripts.
func isFormulaLike(text string) bool {
	if text == "" || strings.ContainsAny(text, "'’|") && !strings.ContainsAny(text, `0123456789\`) {
		return false
	}
	if strings.ContainsAny(text, `\(√π∞=+^<>*`) {
		return true
	}
	first := []rune(text)[0]
	return !unicode.IsLetter(first) && strings.ContainsFunc(text, unicode.IsNumber) || unicode.IsLetter(first) && strings.Contains(text, "/") && strings.ContainsAny(text, "0123456789")
}

// leadingNumber returns the signed amount that starts text, or "".
func leadingNumber(text string) string {
	digits := strings.TrimLeft(text, "(-−$€£")
	if digits == "" || !isDigit(digits[0]) && (len(digits) < 2 || digits[0] != '.' || !isDigit(digits[1])) {
		return ""
	}
	rest := strings.TrimLeft(digits, "0123456789.,/")
	return strings.TrimRight(text[:len(text)-len(rest)], ".,/")
}
