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
	maxStatements = 12
)

// A statement is the text after words such as "the answer is".
type statement struct {
	text string
	// labeled says that it follows a colon or a heading, and so may be a
	// sentence of its own, or the start of the working.
	labeled bool
	// closing says that no working follows: it is called final, or ends the reply.
	closing bool
}

var (
	answerIs = regexp.MustCompile(`^(?i)s?[*_}]*(?:(?:,? (?:to|for|of|choice|option|here|then|therefore)\b[^.\n]{0,60}?)?,? +(?:is|are|was|(?:would|will|should|must) (?:\w+ )?be|remains)\b` +
		`(?:,? (?:still|indeed|actually|therefore|thus|simply|just|clearly|then|now|(?:most )?likely|probably)\b,?)*)`)
	// What makes "answer" a label: a colon, a tag's end or a heading's.
	labelEnd = regexp.MustCompile(`^s?[*_}"]* *(?:\([^()\n]{1,30}\))?[*_]*(?:[:：=>]|- |\r?\n)`)
	// What shows, earlier in its clause, that an answer is not the model's own.
	disowned = regexp.MustCompile(`(?i)\b(?:incorrect|wrong|previous|original|initial|earlier|other|each|every|possible|remaining|these|those) +$|` +
		`\b(?:if|whether|unless|suppose|assum(?:e|ing)|doubt|not (?:think|believe))\b[^,.;:\n]*$|n't (?:think|believe)[^,.;:\n]*$|</$`)
	numbered  = regexp.MustCompile(`^\s*\n[ *]*\(?(?:1|A)[.):] .*\n(?:.*\n)*?[ *]*\(?(?:2|B)[.):] `)
	bullet    = regexp.MustCompile(`^(?:-|1\.) +`)
	gsm8kMark = regexp.MustCompile(`(?m)^#### *([-$\d.]\S*[^\s.]|\d) *\r?$`)
	inChinese = strings.NewReplacer("答案是", " answer is ", "答案为", " answer is ", "答案", " answer")
)

// statements yields what a reply says that its answer is, the last first. It
// leaves out one that a cut-off reply may not have completed.
func statements(reply string, finished bool) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		if strings.Contains(reply, "答案") {
			reply = inChinese.Replace(reply)
		}
		end := len(reply)
		for range maxStatements {
			if end = lastAnswerWord(reply[:end]); end < 0 {
				return
			}
			after := reply[end+len("answer"):]
			s := readStatement(reply[max(end-60, 0):end], after[:min(len(after), window)])
			if s.text == "" || !finished && !isComplete(s.text) || isRejected(s.text) {
				continue
			}
			s.closing = s.closing || finished && len(after) < window && firstSentence(s.text) == strings.TrimSpace(s.text)
			if !yield(s) {
				return
			}
		}
	}
}

// readStatement reads the text around the word "answer". Its text is empty if it states nothing.
func readStatement(before, after string) (s statement) {
	s.closing = strings.HasSuffix(strings.ToLower(strings.TrimRight(before, " _")), "final")
	near := after[:min(len(after), 120)]
	mark := labelEnd.FindString(near)
	if s.labeled = mark != "" && (!strings.HasSuffix(mark, "\n") || s.closing || isLineStart(before)); !s.labeled {
		mark = answerIs.FindString(near)
	}
	if mark == "" || disowned.MatchString(before) || numbered.MatchString(strings.TrimLeft(after[len(mark)-1:], ":*s")) {
		return statement{}
	}
	s.text = strings.TrimLeft(after[len(mark):], " \t\r\n:：*>}")
	if strings.Contains(after[:len(after)-len(s.text)], "\n") {
		s.text = bullet.ReplaceAllString(s.text, "")
	}
	if strings.HasSuffix(before, "<") { // <answer>42</answer>
		s.text, _, _ = strings.Cut(s.text, "</")
		s.text, s.closing = s.text+"\n", true
	} else if strings.HasSuffix(before, `"`) { // {"answer": "42"}
		s.text, _, _ = strings.Cut(strings.TrimPrefix(s.text, `"`), `"`)
		s.text, s.closing = strings.TrimRight(s.text, " ,}\n")+"\n", true
	}
	return s
}

// marked returns what follows "####" or "A:" on a reply's last line.
func marked(end string) (string, bool) {
	if rest, ok := strings.CutPrefix(lastLine(end), "####"); ok {
		return strings.TrimSpace(rest), true
	}
	return afterA(lastLine(end), end)
}

// isRejected reports whether a statement goes on as in "(B) is wrong" or "5? No."
func isRejected(text string) bool {
	first, rest, _ := strings.Cut(text, " ")
	return strings.HasSuffix(first, "?") || strings.HasPrefix(rest, "is incorrect") || strings.HasPrefix(rest, "is wrong") || strings.HasPrefix(rest, "is not correct")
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
