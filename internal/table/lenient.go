package table

import "strings"

// strictJSON removes what people and Python add to JSON, and keeps every line
// in its place: comments, commas after the last item or between rows, and NaN.
func strictJSON(text string) string {
	var out strings.Builder
	copied, depth := 0, 0
	replace := func(from, to int, with string) {
		out.Grow(len(text) - copied)
		out.WriteString(text[copied:from])
		out.WriteString(with)
		copied = to
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',':
			if next := skipComments(text[i+1:]); depth == 0 || next != "" && (next[0] == ']' || next[0] == '}') {
				replace(i, i+1, " ")
			}
		case 'N':
			if strings.HasPrefix(text[i:], "NaN") {
				replace(i, i+3, "null")
				i += 2
			}
		case '/', '#':
			if end := len(text) - len(skipComments(text[i:])); end > i {
				replace(i, end, " "+strings.Repeat("\n", strings.Count(text[i:end], "\n")))
				i = end - 1
			}
		}
	}
	if copied == 0 {
		return text
	}
	out.WriteString(text[copied:])
	return out.String()
}

// skipComments returns what follows any white space and comments.
func skipComments(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\n")
		switch {
		case strings.HasPrefix(text, "//"), strings.HasPrefix(text, "#"):
			_, text, _ = strings.Cut(text, "\n")
		case strings.HasPrefix(text, "/*"):
			_, rest, closed := strings.Cut(text[2:], "*/")
			if !closed {
				return text
			}
			text = rest
		default:
			return text
		}
	}
}
