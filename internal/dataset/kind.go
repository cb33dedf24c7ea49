package dataset

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"cure/extract"
)

func (r *reader) settleKinds() error {
	for i := range r.rows {
		row := &r.rows[i]
		switch given := r.opts.Kind; {
		case row.Options != nil:
			row.Kind = extract.Choice
		case given == extract.Choice:
			return r.errorf(i, "the row has no options, though --kind is choice: name their columns with --options-column, or leave --kind out")
		case given != "":
			row.Kind = given
		case r.known != nil:
			row.Kind = extract.Math
		default:
			row.Kind = OpenKind(row.Stem, row.Gold)
		}
	}
	return nil
}

// OpenKind returns the kind of a question without options: math if it has a
// number or a formula, or its gold is one, and else text.
func OpenKind(question, gold string) extract.Kind {
	if strings.ContainsRune(question, 'π') || hasMath(question) || isNumeric(gold) {
		return extract.Math
	}
	return extract.Text
}

func isNumeric(gold string) bool {
	return isDigits(gold) || strings.Contains(gold, "sqrt(") || strings.ContainsAny(gold, `\π√∞^`) ||
		strings.ContainsFunc(gold, unicode.IsNumber) && quantity.MatchString(gold) && !date.MatchString(gold)
}

var (
	// A quantity has up to two words of unit.
	quantity = regexp.MustCompile(`^[-+−(\[{$€£ ]*\.?\pN[\pN\pP\pS e]*(?: ?[\pL°/²³.]+){0,2}$`)
	date     = regexp.MustCompile(`^\d{1,4}[-/.]\d\d?[-/.]\d{2,4}\b`)

	// "One" is left out, for the sake of "Which one".
	numberWords = setOf("zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen " +
		"twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen")
	functions = setOf("sin cos tan log ln exp sqrt f g")
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// hasMath does not count the digits of a name, such as B12 or COVID-19.
func hasMath(text string) bool {
	start := 0 // of the word that is being read
	for i, r := range text {
		if unicode.IsLetter(r) {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		word, rest := text[start:i], text[i+size:]
		switch {
		case unicode.IsDigit(r):
			if word == "" || len(word) == 2 && word[0] >= 'a' && word[1] == '-' {
				return true
			}
			continue
		case len(word) >= 3 && len(word) <= 9 && numberWords[strings.ToLower(word)]:
			return true
		case r == ' ':
		case r == '-' && word != "":
			continue
		case isOperator(r, text[:i], rest), r == '(' && functions[word]:
			return true
		}
		start = len(text) - len(rest)
	}
	return numberWords[strings.ToLower(text[start:])]
}

func isOperator(r rune, before, after string) bool {
	lower := func(text string, i int) bool { return i >= 0 && i < len(text) && 'a' <= text[i] && text[i] <= 'z' }
	switch r {
	case '\\':
		return lower(after, 0) && lower(after, 1)
	case '$':
		return after != "" && after[0] != ' ' && strings.Contains(after, "$")
	case '+', '*', '<', '>': // between two variables
		before, after = strings.TrimSuffix(before, " "), strings.TrimPrefix(after, " ")
		return lower(before, len(before)-1) && !lower(before, len(before)-2) && lower(after, 0) && !lower(after, 1)
	}
	return unicode.IsNumber(r) || strings.ContainsRune("=^√∫∑≤≥≠×÷∞", r)
}
