package extract

import (
	"regexp"
	"strings"

	"cure/extract/internal/formula"
)

// A value is a number or formula in a sentence: its pieces from from to to.
type value struct {
	text     string
	from, to int
	// result says that it is the outcome of a calculation.
	result bool
	// measured says that it ends with a unit.
	measured bool
}

var (
	// What follows a number as a factor, and not as prose.
	factor = regexp.MustCompile(`^\(?[ixyz](?:$|[-+^)])`)
	// A number after one of these words only labels something.
	labels = setOf("step part case option question problem figure table equation method example")
	// What follows one of these words is what the sentence is about.
	introducers = setOf("is are be was were get gets obtain equals between either :")
)

// maxUnitWords is the most words after a number that are taken as its unit.
const maxUnitWords = 3

// These words after a number change it, so they are spelled into its text.
var sequels = map[string]string{
	"and a half": " 1/2", "squared": "^2", "cubed": "^3", "factorial": "!",
	"or more": " or more", "or less": " or less", "or fewer": " or fewer", "or greater": " or greater",
}

// values finds the numbers and formulas in a sentence.
func values(sentence []piece) (found []value) {
	for i := 0; i < len(sentence); i++ {
		if sentence[i].kind == word || sentence[i].kind == comma || sentence[i].kind == colon {
			continue
		}
		to, before := runEnd(sentence, i), wordBefore(sentence, i)
		if v := readRun(sentence[i:to], i == 0 || introducers[before]); v.text != "" && !labels[before] {
			if v.from, v.to = i, to; (before == "negative" || before == "minus") && (i == 1 || sentence[i-2].kind != operand) {
				v.text, v.from = "-"+v.text, i-1
			}
			for _, root := range []string{"the square root of", "square root of"} {
				if from := i - strings.Count(root, " ") - 1; v.from == i && from >= 0 && strings.EqualFold(spell(sentence[from:i]), root) {
					v.text, v.from = "√"+v.text, from
				}
			}
			v.extend(sentence)
			found, to = merge(sentence, found, v), v.to
		}
		i = to - 1
	}
	return withList(sentence, found)
}

// extend takes in the words after a value that belong to it.
func (v *value) extend(sentence []piece) {
	for n := 1; n <= 3 && v.to+n <= len(sentence); n++ {
		if sequel := sequels[spell(sentence[v.to:v.to+n])]; sequel != "" {
			v.text, v.to = v.text+sequel, v.to+n
			break
		}
	}
	for range maxUnitWords {
		if v.to == len(sentence) || !isUnit(sentence[v.to]) || !formula.Parses(v.text+" "+sentence[v.to].text) {
			return
		}
		v.text, v.to, v.measured = v.text+" "+sentence[v.to].text, v.to+1, true
	}
}

func isUnit(p piece) bool {
	name, _, _ := strings.Cut(strings.TrimRight(p.text, "^23²³"), "/")
	return p.text == "%" || p.text == "a.m" || p.text == "p.m" || p.kind != span && (formula.IsUnit(name) || name == "m" && name != p.text)
}

// merge adds v to the values, or to the last of them as in "3 out of 4" and "2 hours and 30 minutes".
func merge(sentence []piece, found []value, v value) []value {
	if len(found) == 0 {
		return append(found, v)
	}
	last := &found[len(found)-1]
	switch between := spell(sentence[last.to:v.from]); {
	case between == "out of" || between == "to" && !last.measured && last.from == 0:
		last.text += " " + between + " " + v.text
	case between == "over" && !last.measured && !v.measured && v.to == len(sentence):
		last.text += "/" + v.text
	case between == "times" && strings.HasPrefix(v.text, "√"):
		last.text += v.text
	case (between == "" || between == "and") && last.measured && v.measured && formula.Parses(last.text+" "+v.text):
		last.text += " " + v.text
	default:
		return append(found, v)
	}
	last.to = v.to
	return found
}

// withList joins values that are listed as what a sentence is about, as in "the roots are 2 and 3".
func withList(sentence []piece, found []value) (joined []value) {
	for len(found) > 0 {
		list, n, conjunction := found[0], 1, false
		for ; n < len(found); n++ {
			between := spell(sentence[list.to:found[n].from])
			separator := map[string]string{",": ", ", "and": ", ", ", and": ", ", "or": " or ", ", or": " or "}[between]
			if separator == "" {
				break
			}
			list.text, list.to, conjunction = list.text+separator+found[n].text, found[n].to, between != ","
		}
		named := strings.Count(list.text, "=") == n && strings.Contains(list.text, " or ") // x = 2 or x = 3
		whole := list.to == len(sentence) || conjunction
		if whole && (named || list.from == 0 || introducers[wordBefore(sentence, list.from)]) {
			joined = append(joined, list)
		} else {
			joined = append(joined, found[:n]...)
		}
		found = found[n:]
	}
	return joined
}

func spell(pieces []piece) string {
	parts := make([]string, len(pieces))
	for i, p := range pieces {
		parts[i] = p.text
	}
	return strings.Join(parts, " ")
}

func wordBefore(sentence []piece, i int) string {
	if i == 0 {
		return ""
	}
	return strings.ToLower(sentence[i-1].text)
}
