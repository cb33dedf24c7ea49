package extract

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// closingSentences is how many sentences from the end an answer is guessed from.
const closingSentences = 4

var (
	// GSM8K's worked solutions repeat each sum for a calculator.
	calculator = regexp.MustCompile(`<<[^<>\n]*>>`)
	digits     = regexp.MustCompile(`\d+(?:,\d{3})*(?:\.\d+)?`)

	hedges = setOf("about approximately approx around roughly exactly equal = ≈ :")
	// A number from the question after one of these words is the setting, not the result.
	prepositions = setOf("in for of after on at with from per over each than by the all among during within into to across between these those")
	// A statement that has one of these words is a remark on an answer, not an answer.
	remarks = setOf(`correct incorrect right wrong not n't cannot unknown unclear undetermined helpful accurate valid reasonable consistent
		given provided shown above below follows following boxed needed required different same based i we you it this that answer step`)
)

func mathAnswer(reply string, finished bool, question string) string {
	end := tail(reply)
	// The two marks that close a worked solution.
	if strings.Contains(end, "####") {
		if m := gsm8kMark.FindAllStringSubmatch(end, -1); m != nil && (finished || !strings.HasSuffix(reply, m[len(m)-1][0])) {
			return strings.TrimRight(m[len(m)-1][1], ".")
		}
	}
	if stated, ok := afterA(lastLine(end), end); ok && finished {
		if answer := statedMath(statement{text: stated, labeled: true}, question); answer != "" {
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
	for s := range statements(text, true) {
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
	all := sentences(s.text, 2)
	if len(all) == 0 {
		return ""
	}
	sentence := all[0]
	for len(sentence) > 1 && hedges[strings.ToLower(sentence[0].text)] {
		if sentence = sentence[1:]; len(sentence) > 1 && sentence[0].text == "to" { // equal to
			sentence = sentence[1:]
		}
	}
	found := values(sentence)
	if len(found) > 0 && found[0].from == 0 {
		// In "6 boxes * 4 = 24 pencils", the answer comes last.
		if last := found[len(found)-1]; last.result && found[0].to < len(sentence) && isCalculation(sentence[found[0].to:last.to]) {
			return last.text
		}
		return found[0].text
	}
	// A reply may also open with "Answer:", and only then start to reason.
	if s.labeled && !s.final && len(all) > 1 && len(sentence) > 1 {
		return ""
	}
	if len(found) > 0 && s.labeled {
		return closingValue(sentence, question, false)
	}
	return fewWords(sentence)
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
		return len(v.text) == 1 && !isDigit(v.text[0]) && (!alone || len(sentence) > 1) && !introducers[wordBefore(sentence, v.from)]
	})
	for i, v := range slices.Backward(found) {
		if i == 0 || !isAside(sentence, v) && (v.result || !isGiven(sentence, v, question)) {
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
