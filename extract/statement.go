package extract

import (
	"iter"
	"regexp"
	"strings"
)

const (
	// window is the most bytes read after "the answer is", or at the end of a reply.
	window = 2048
	// maxStatements is the most that are tried, from the end of a reply.
	maxStatements = 24
)

// A statement is the text after words such as "the answer is".
type statement struct {
	text string
	// labeled says that it follows a colon or a heading, and so may be a
	// sentence of its own; final that it was called the final answer.
	labeled, final bool
}

var (
	answerIs = regexp.MustCompile(`^(?i)s?[*_}]*(?:(?:,? (?:to|for|of|choice|option|here|then|therefore)\b[^.\n]{0,60}?)?,? +(?:is|are|was|would be|will be|should be|must be|remains)\b(?:,? (?:still|indeed|actually|therefore|thus|simply|just|clearly|then|now)\b,?)*)`)
	// After "answer", "answer is" or a label, before what is stated.
	labelEnd  = regexp.MustCompile(`^s?[*_}]* *(?:\([^()\n]{1,30}\))?[*_]*(?:[:：=]|\r?\n)`)
	disowned  = setOf("incorrect wrong previous original initial earlier")
	gsm8kMark = regexp.MustCompile(`(?m)^#### *([-$\d.][^\s]*) *\r?$`)
)

// statements yields what a reply says that its answer is, the last first. It
// leaves out one that a cut-off reply may not have completed.
func statements(reply string, finished bool) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		end := len(reply)
		for range maxStatements {
			at := lastAnswerWord(reply[:end])
			if at < 0 {
				return
			}
			end = at
			before, after := reply[max(at-16, 0):at], reply[at+len("answer"):]
			adjective := strings.ToLower(strings.TrimRight(before, " "))
			if adjective = adjective[strings.LastIndexAny(adjective, " \n*{#")+1:]; disowned[adjective] {
				continue
			}
			s := statement{final: adjective == "final"}
			near := after[:min(len(after), 120)]
			if m := labelEnd.FindString(near); m != "" && (!strings.HasSuffix(m, "\n") || s.final || isLineStart(before)) {
				s.text, s.labeled = after[len(m):], true
			} else if m := answerIs.FindString(near); m != "" {
				s.text = after[len(m):]
			} else {
				continue
			}
			s.text = strings.TrimLeft(s.text, " \t\r\n:：*>")
			if s.text = s.text[:min(len(s.text), window)]; s.text == "" || !finished && !isComplete(s.text) || isRejected(s.text) {
				continue
			}
			if !yield(s) {
				return
			}
		}
	}
}

// isRejected reports whether a statement goes on as in "(B) is wrong".
func isRejected(text string) bool {
	_, rest, _ := strings.Cut(text, " ")
	return strings.HasPrefix(rest, "is incorrect") || strings.HasPrefix(rest, "is wrong") || strings.HasPrefix(rest, "is not correct")
}

// lastAnswerWord returns the place of the last "answer" in any case, or -1.
func lastAnswerWord(text string) int {
	for i := len(text) - len("answer"); i >= 0; i-- {
		if text[i+3]|0x20 == 'w' && strings.EqualFold(text[i:i+len("answer")], "answer") {
			return i
		}
	}
	return -1
}

// isLineStart reports whether only markup stands between a line's start and the end of before.
func isLineStart(before string) bool {
	return strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], " #*") == ""
}

// isComplete reports whether text goes on past its first sentence. At the very
// end, "12." may have been going to be "12.5".
func isComplete(text string) bool {
	return strings.Contains(text, "\n") || strings.Contains(text, ". ") || strings.Contains(text, "**") ||
		len(text) > 1 && text[len(text)-1] == '.' && !isDigit(text[len(text)-2])
}

// tail returns the end of a reply, from the start of a line or word if it can.
func tail(reply string) string {
	reply = strings.TrimSpace(reply)
	if len(reply) <= window {
		return reply
	}
	reply = reply[len(reply)-window:]
	for _, boundary := range []string{"\n\n", "\n", " "} {
		if _, rest, ok := strings.Cut(reply, boundary); ok {
			return rest
		}
	}
	return ""
}

// afterA returns what follows "A:" at the start of a line, the form in which
// the question was put. A list of options, which has "B:" too, does not count.
func afterA(line, reply string) (string, bool) {
	rest, ok := strings.CutPrefix(strings.TrimLeft(line, " *"), "A:")
	return strings.TrimLeft(rest, " *"), ok && !strings.Contains(reply, "\nB:") && !strings.Contains(reply, "\n**B:")
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		set[w] = true
	}
	return set
}
