package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"cure/extract/internal/formula"
)

// closingSentences is how many sentences from the end an answer is guessed from.
const closingSentences = 4

var (
	// GSM8K's worked solutions repeat each sum for a calculator.
	calculator = regexp.MustCompile(`<<[^<>\n]*>>`)
	// The words around a number, which is written #, that show it to be no result.
	notResult   = regexp.MustCompile(`(?i)(?:\b(?:not|than|nearest|confidence :)|(?:not|n't) (?:be|think .*)) # |# (?:decimal|significant)`)
	isTheAnswer = regexp.MustCompile(`^is (?:the|our|my) (?:final |correct )?answer`)
	amount      = regexp.MustCompile(`(?:^|[^^_{\d]|[^^_]\{)\d|pi|π|infty|=`)
	digits      = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

	hedges = setOf("about approximately approx around roughly exactly either equal = ≈ :")
	// A number from the question after one of these words is the setting, not the result.
	prepositions = setOf("in for of after on at with from per over each than by the all among during within into to across between these those")
	// A statement that has one of these words is a remark on an answer, not an answer.
	remarks = setOf(`correct incorrect right wrong not n't cannot unknown unclear undetermined helpful accurate valid reasonable consistent
		given provided shown above below follows following boxed needed required different same based i we you it this that answer step`)
)

func mathAnswer(reply string, finished bool, question string) string {
	end := tail(reply)
	// The two marks that close a worked solution.
	if i := strings.LastIndex(end, "####"); i >= 0 && lastAnswerWord(end[i:]) < 0 {
		if m := gsm8kMark.FindStringSubmatch(end[i:]); m != nil && (finished || !strings.HasSuffix(reply, m[0])) {
			return m[1]
		}
	}
	if stated, ok := marked(end); ok && finished {
		if answer := statedMath(statement{text: stated, labeled: true, closing: true}, question); answer != "" {
			return answer
		}
	}
	for s := range statements(reply, finished) {
		if answer := statedMath(s, question); answer != "" {
			return answer
		}
	}
	if !finished {
		return ""
	}
	if strings.Contains(end, "<<") {
		end = calculator.ReplaceAllString(end, "")
	}
	all := sentences(end, math.MaxInt)
	for _, sentence := range slices.Backward(all[max(len(all)-closingSentences, 0):]) {
		if answer := closingValue(sentence, question, len(all) == 1); answer != "" {
			return answer
		}
	}
	return ""
}

// concluded returns what a worked solution states as its answer, or else the text itself.
func concluded(text string) string {
	prose := text
	if inner, ok := strings.CutPrefix(text, `\text{`); ok && strings.Count(inner, "{") == 0 {
		prose = strings.TrimSuffix(inner, "}")
	}
	for s := range statements(prose, true) {
		if answer := statedMath(s, ""); answer != "" {
			return answer
		}
	}
	return text
}

func statedMath(s statement, question string) string {
	if s.text != "" && strings.Trim(s.text, "0123456789") == "" {
		return s.text
	}
	all := sentences(s.text, closingSentences)
	if len(all) == 0 {
		return ""
	}
	sentence := all[0]
	for len(sentence) > 1 && hedges[strings.ToLower(sentence[0].text)] {
		if sentence = sentence[1:]; len(sentence) > 1 && sentence[0].text == "to" { // equal to
			sentence = sentence[1:]
		}
	}
	// A reply may open with "Answer:", and only then start to work.
	found, working := values(sentence), s.labeled && !s.closing
	if len(found) == 0 || found[0].from > 0 {
		if len(found) > 0 && s.labeled && s.closing {
			return closingValue(sentence, question, false)
		}
		if working && len(sentence) > 1 {
			return ""
		}
		return fewWords(sentence)
	}
	answer := found[0]
	// In "6 boxes * 4 = 24 pencils", the answer comes last.
	if last := found[len(found)-1]; last.result && isCalculation(sentence[answer.to:last.to]) {
		answer = last
	}
	if working && answer.result && len(all) > 1 && len(values(all[1])) > 0 {
		return ""
	}
	// Roots may have a line each.
	for _, line := range all[1:] {
		next := values(line)
		if len(next) != 1 || next[0].to-next[0].from < len(line) || !strings.Contains(next[0].text, "=") || !strings.Contains(answer.text, "=") {
			break
		}
		if !formula.Equal(answer.text, next[0].text) {
			answer.text += ", " + next[0].text
		}
	}
	return answer.text
}

// isCalculation reports whether pieces have no more prose than the names of units.
func isCalculation(pieces []piece) bool {
	for i, p := range pieces {
		if p.kind == comma || p.kind == colon || strings.HasPrefix(p.text, "(") || p.text == "because" || p.text == "since" || p.text == "as" ||
			i > 1 && p.kind == word && pieces[i-1].kind == word && pieces[i-2].kind == word {
			return false
		}
	}
	return true
}

// fewWords returns a short answer in words, such as "yes" or "Evelyn".
func fewWords(sentence []piece) string {
	const most = 3
	var words []string
	for _, p := range sentence {
		if p.kind == comma || p.text == "because" || p.text == "since" {
			break
		}
		if p.kind != word && p.kind != variable || remarks[strings.ToLower(p.text)] || len(words) == most {
			return ""
		}
		words = append(words, p.text)
	}
	return strings.Join(words, " ")
}

// closingValue returns the value that a sentence ends with, passing over those
// that only describe it. If the sentence is the whole reply, a variable will do.
func closingValue(sentence []piece, question string, alone bool) string {
	found := slices.DeleteFunc(values(sentence), func(v value) bool {
		before, lone := wordBefore(sentence, v.from), len(v.text) == 1 && !isDigit(v.text[0])
		return lone && (!alone || len(sentence) > 1) && !introducers[before] ||
			notResult.MatchString(spell(sentence[max(v.from-5, 0):v.from])+" # "+spell(sentence[v.to:min(v.to+1, len(sentence))]))
	})
	if len(found) > 1 && isTheAnswer.MatchString(spell(sentence[found[0].to:found[1].from])) {
		return found[0].text
	}
	if bold := slices.DeleteFunc(slices.Clone(found), func(v value) bool { return !sentence[v.from].bold }); len(bold) == 1 {
		return bold[0].text
	}
	for i, v := range slices.Backward(found) {
		// In "25 pairs (a, b)", the symbols only say what was counted.
		symbolic := !amount.MatchString(v.text) && !introducers[wordBefore(sentence, v.from)]
		if i == 0 || !symbolic && !isAside(sentence, v) && (v.result || !isGiven(sentence, v, question)) {
			return v.text
		}
	}
	return ""
}

// isAside reports whether a value is in brackets that explain the text before.
func isAside(sentence []piece, v value) bool {
	for i := v.from; i > 0; i-- {
		if text := sentence[i].text; sentence[i].kind != span && strings.HasPrefix(text, "(") {
			return !introducers[wordBefore(sentence, i)]
		} else if i < v.from && strings.HasSuffix(text, ")") {
			return false
		}
	}
	return false
}

func isGiven(sentence []piece, v value, question string) bool {
	number := digits.FindAllString(v.text, 2)
	return prepositions[wordBefore(sentence, v.from)] && len(number) == 1 && slices.Contains(digits.FindAllString(question, -1), number[0])
}
