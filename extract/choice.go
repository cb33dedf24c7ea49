package extract

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// Closing sentences that pick an option without the word "answer".
	picks = regexp.MustCompile(`(?i)\b(?:(?:choice|selection|option|pick)(?: is| would be|:)|it(?:'s|’s| is| must be)|(?:choose|select|pick|go with|going with)) +`)
	// In "the diagnosis is (F)", only brackets or a word in favor tell the letter from a blood group.
	concludes = regexp.MustCompile(`\b(?:(?:is|are|be) +|(?:in|by|with|to) +(?:option +)?\()`)
	favors    = regexp.MustCompile(`\b(?:most (?:likely|appropriate)|best|correct)\b`)
	isCorrect = regexp.MustCompile(`(?i)^(.*?) is (?:the )?(?:most likely |only )?(?:correct|right|best|answer)\b`)
	leadIn    = regexp.MustCompile(`(?i)^(?:.*[,;] *)?(?:(?:therefore|so|thus|hence|only)\b,? *)*`)
	denies    = regexp.MustCompile(`(?i)\b(?:not|incorrect|wrong|worst|false|unlikely|less likely|except|ruled? out|neither|nor|cannot|if)\b|n['’]t\b`)
	listed    = regexp.MustCompile(`(?m)^[ *-]*\(?[A-Z][).:]`)
)

func (o options) answer(reply string, finished bool) string {
	if letter, decided := o.boxed(reply, finished); decided {
		return letter
	}
	for s := range statements(reply, finished) {
		if letter, decided := o.leading(firstLine(s.text)); decided {
			return letter
		}
		if letter := o.concluded(firstSentence(s.text)); letter != "" && s.labeled {
			return letter
		}
	}
	end := tail(reply)
	if stated, ok := marked(end); ok && finished {
		if letter, decided := o.leading(stated); decided {
			return letter
		}
	}
	if line, _, more := strings.Cut(strings.TrimSpace(reply), "\n"); more && len(line) < window {
		if stated, ok := afterA(line, end); ok {
			if letter, decided := o.leading(stated); decided {
				return letter
			}
		}
	}
	if !finished {
		return ""
	}
	return o.closing(reply, end)
}

// boxed passes over boxes that hold no option, such as a formula on the way.
func (o options) boxed(reply string, finished bool) (letter string, decided bool) {
	if letter, decided = o.whole(lastBoxes(reply, finished)); decided {
		return letter, true
	}
	found, _ := boxes(reply)
	for _, b := range slices.Backward(found) {
		if letter, decided = o.whole(b.contents); decided {
			return letter, true
		}
		if !strings.ContainsAny(unwrapped(b.contents), `0123456789=\`) { // words, such as "none of these"
			break
		}
	}
	return "", false
}

// closing guesses from how a finished reply ends, or else begins.
func (o options) closing(reply, end string) string {
	// A reply that goes through the options in turn ends on the last, not the best.
	enumerates := len(listed.FindAllString(end, 2)) > 1
	var all []string
	for rest := end; rest != ""; {
		sentence := firstSentence(rest)
		all, rest = append(all, sentence), strings.TrimLeft(rest[len(sentence):], " \t\r\n*\")”")
	}
	for i, sentence := range slices.Backward(all[max(len(all)-closingSentences, 0):]) {
		if letter := o.concluded(sentence); letter != "" && (!enumerates || !listed.MatchString(lastLine(end))) {
			return letter
		}
		if letter, _ := o.alone(sentence); letter != "" && i == min(len(all), closingSentences)-1 && (!enumerates || len(strings.Trim(lastLine(end), " *().")) == 1) {
			return letter
		}
	}
	if enumerates {
		return ""
	}
	for _, line := range []string{lastLine(end), firstLine(strings.TrimSpace(reply))} {
		if line = line[:min(len(line), window)]; listed.MatchString(line) && !denies.MatchString(firstSentence(line)) {
			letter, _ := o.leading(line)
			return letter
		}
	}
	letter, _ := o.alone(firstLine(end))
	return letter
}

// concluded returns the option that a sentence settles on.
func (o options) concluded(sentence string) string {
	if m := isCorrect.FindStringSubmatch(sentence); m != nil {
		if letter, _ := o.alone(leadIn.ReplaceAllString(m[1], "")); letter != "" {
			return letter
		}
	}
	for _, lead := range []*regexp.Regexp{picks, concludes} {
		for _, at := range slices.Backward(lead.FindAllStringIndex(sentence, maxStatements)) {
			clause := strings.TrimSuffix(sentence[:at[1]], "(")
			rest := sentence[len(clause):]
			clause = clause[strings.LastIndexAny(clause, ",;")+1:]
			bare := len(strings.Trim(rest, " .*")) == 1
			if letter, _ := o.alone(rest); letter != "" && !denies.MatchString(clause) && (lead == picks || !bare || favors.MatchString(clause)) {
				return letter
			}
		}
	}
	return ""
}
