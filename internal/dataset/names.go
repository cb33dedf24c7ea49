package dataset

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// The usual names of columns, as keys, with the likeliest first.
var (
	questionNames = strings.Fields("question questiontext problem problemstatement problemtext prompt stem questionstem query questions problems prompts")
	// vagueQuestionNames may also be values, as in a column of types.
	vagueQuestionNames = strings.Fields("q instruction input text")
	optionsNames       = strings.Fields("options choices answerchoices answeroptions alternatives possibleanswers optionlist choicelist endings")
	idNames            = strings.Fields("id uniqueid questionid problemid itemid qid uid uuid questionnumber questionno no number nr")

	// keyNames hold an option's letter or index rather than its text.
	keyNames  = strings.Fields("answeridx answerindex answerletter correctindex correctidx correctletter goldindex cop")
	goldNames = slices.Concat(keyNames, strings.Fields("answerkey correctoption correctchoice gold goldanswer goldlabel correctanswer rightanswer finalanswer groundtruth expectedanswer referenceanswer answer answers ans"))
	// vagueGoldNames hold something else in a file that has a better name.
	vagueGoldNames = strings.Fields("correct label target expected solution key a")

	// optionPrefixes come before the letter or number of a column that holds one option.
	optionPrefixes = []string{"option", "options", "choice", "choices", "answerchoice", "answeroption", "opt", "op", "alternative", "", "answer", "ans", "response", "a"}
	// repeatedNames may head every column of options alike.
	repeatedNames = []string{"option", "choice"}
	// contextNames hold what a question may not make sense without.
	contextNames = strings.Fields("context passage body scenario vignette case background story article input")
)

// key returns a column's name in lower case, with only its letters and digits,
// and without a remark such as the one in "Answer (A to D)".
func key(name string) string {
	const longest = 1000 // beyond which it is data
	name = name[:min(len(name), longest)]
	if before, remark, found := strings.Cut(name, "("); found && strings.TrimSpace(before) != "" && len(strings.TrimSpace(remark)) > len("a)") {
		name = before
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, strings.ReplaceAll(name, "#", "no"))
}

func keys(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = key(name)
	}
	return all
}

// scoreHeader counts the names that mean something, provided that one is the question's.
func (o Options) scoreHeader(names []string) int {
	all, wanted := keys(names), questionNames
	if !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, " ") && strings.HasSuffix(name, "?") }) {
		wanted = slices.Concat(wanted, vagueQuestionNames)
	}
	if len(o.QuestionColumns) > 0 {
		wanted = keys(append(strings.Split(o.QuestionColumns[0], ","), o.QuestionColumns[0]))
		if number, err := strconv.Atoi(o.QuestionColumns[0]); err == nil && number >= 1 && number <= len(names) && all[number-1] != "" {
			return 1
		}
	}
	score := 0
	for _, usual := range [][]string{wanted, optionsNames, idNames, goldNames, vagueGoldNames, keys([]string{o.GoldColumn, o.IDColumn})} {
		if slices.ContainsFunc(all, func(k string) bool { return k != "" && slices.Contains(usual, k) }) {
			score++
		} else if score == 0 {
			return 0
		}
	}
	if family, _ := optionFamily(all); family != nil {
		score++
	}
	return score
}

// optionFamily returns the keys of the columns that hold one option each, and
// the first one that is missing before a later one.
func optionFamily(all []string) (family []string, missing string) {
	for _, prefix := range optionPrefixes {
		for _, label := range []func(i int) string{
			func(i int) string { return string(rune('a' + i)) },
			strconv.Itoa,
			func(i int) string { return strconv.Itoa(i + 1) },
		} {
			has := func(i int) bool { return slices.Contains(all, prefix+label(i)) }
			if prefix == "" && label(0) != "a" || !has(0) || !has(1) {
				continue
			}
			if prefix != "" && label(0) == "1" && slices.Contains(all, prefix) && slices.Contains(repeatedNames, prefix) { // as pandas renames repeats
				family = append(family, prefix)
			}
			i := 0
			for ; has(i); i++ {
				family = append(family, prefix+label(i))
			}
			if has(i + 1) {
				missing = prefix + label(i)
			}
			return family, missing
		}
	}
	return nil, ""
}
