package formula

import (
	"math/big"
	"slices"
	"strings"
)

// A label is what follows a value: known units, and any other nouns.
type label struct {
	above, below measure // around "per"
	nouns        []string
}

// A measure is a product of units. It is zero if there are none.
type measure struct {
	dimensions string
	factor     *big.Rat
}

func (m *measure) times(u *unit, power int) {
	if m.factor == nil {
		m.factor = big.NewRat(1, 1)
	}
	for range power {
		m.dimensions += u.dimension + " "
		m.factor.Mul(m.factor, u.factor)
	}
}

var (
	// A value followed by one of these words is no longer that value.
	qualifiers = setOf(`not no never none less more fewer greater least most than above below under over up plus minus negative
		root factorial power half halves third thirds fourth fourths fifth fifths sixths eighths tenth tenths hundredths thousandths
		is are if unless but except mod modulo base to through between multiples powers squared cubed divided bc bce`)
	fillers = setOf("unit units total in of the each altogether st nd rd th square sq cubic")

	phrases = map[string]op{
		"no solution": opSet, "no solutions": opSet, "no real solution": opSet, "no real solutions": opSet, "empty set": opSet,
		"all real numbers": opReals, "all reals": opReals,
	}
)

// words parses a member that starts with a word.
func (p *parser) words() *node {
	if value := numberWords[p.peek().text]; value != nil {
		p.next()
		if value.Num().Int64() >= 20 { // as in twenty-one
			p.accept("-")
			if ones := numberWords[p.peek().text]; ones != nil && ones.Num().Int64() < 10 {
				p.next()
				value = new(big.Rat).Add(value, ones)
			}
		}
		return p.labeled(numberNode("words", value))
	}
	var words []string
	for p.peek().kind == tokenWord {
		words = append(words, p.next().text)
	}
	text := strings.Join(words, " ")
	if op, ok := phrases[text]; ok {
		return newNode(op, "")
	}
	return newNode(opWord, text)
}

// labeled parses what follows the value n.
func (p *parser) labeled(n *node) *node {
	words := p.labelWords()
	for len(words) > 0 && scales[words[0]] != 0 {
		n, words = newNode(opMultiply, "", n, integerNode(scales[words[0]])), words[1:]
	}
	if len(words) > 0 && labelMarks[words[0]] != "" {
		if !slices.Contains(words, "celsius") && !slices.Contains(words, "fahrenheit") {
			n = newNode(opMarked, labelMarks[words[0]], n)
		}
		words = words[1:]
	}
	if p.currency != "" && !slices.ContainsFunc(words, func(w string) bool { return findUnit(w) == units[p.currency] }) {
		words = slices.Insert(words, 0, p.currency)
	}
	if len(words) == 0 {
		return n
	}
	l, ok := readLabel(words)
	if !ok {
		return p.fail()
	}
	n = newNode(opLabeled, strings.Join(words, " "), n)
	n.label = l
	return n
}

// labelWords takes the words after a value, with "per" for a slash and "square" for ^2.
func (p *parser) labelWords() (words []string) {
	for {
		switch t := p.peek(); {
		case t.kind == tokenCurrency:
			p.currency = p.next().text
		case t.kind == tokenWord && speeds[t.text] != nil:
			words = append(words, speeds[p.next().text]...)
		case t.kind == tokenWord:
			words = append(words, p.next().text)
			if power := p.unitPower(); power != "" && (findUnit(t.text) != nil || fillers[t.text]) {
				words = slices.Insert(words, len(words)-1, power)
			} else if power != "" {
				p.fail()
			}
		case len(words) > 0 && t.is("/") && p.ahead(1).kind == tokenLetter: // km/h
			run := p.ahead(1).run
			p.at += max(len(run), 1)
			p.tokens[p.at] = token{kind: tokenWord, text: strings.ToLower(run)}
			words = append(words, "per")
		case len(words) > 0 && t.is("/") && p.ahead(1).kind == tokenWord:
			p.next()
			words = append(words, "per")
		default:
			return words
		}
	}
}

func (p *parser) unitPower() string {
	switch {
	case p.acceptWord("squared"):
		return "square"
	case p.acceptWord("cubed"):
		return "cubic"
	case p.accept("^") == "":
		return ""
	}
	name, ok := map[string]string{"2": "square", "3": "cubic"}[p.operand().text]
	if !ok {
		p.fail()
	}
	return name
}

func readLabel(words []string) (l label, ok bool) {
	side, power := &l.above, 1
	for i, w := range words {
		switch u := findUnit(w); {
		case qualifiers[w] || scales[w] != 0 || numberWords[w] != nil || labelMarks[w] != "":
			return l, false
		case w == "per":
			side = &l.below
		case powers[w] != 0:
			power = powers[w]
		case u != nil && (w != "in" || i == len(words)-1):
			side.times(u, power)
			power = 1
		case !fillers[w]:
			l.nouns = append(l.nouns, strings.TrimSuffix(w, "s"))
		}
	}
	return l, true
}

// convert returns the factor from l's units to other's, or nil if the two
// labels cannot describe one quantity. What only one of them says is no obstacle.
func (l label) convert(other label) *big.Rat {
	shared := slices.ContainsFunc(l.nouns, func(n string) bool { return slices.Contains(other.nouns, n) })
	if len(l.nouns) > 0 && len(other.nouns) > 0 && !shared {
		return nil
	}
	factor := big.NewRat(1, 1)
	if l.above.factor != nil && other.above.factor != nil {
		// "$18" can be "18 dollars per day", but "18 miles" is no speed.
		rate := (l.below.factor == nil) != (other.below.factor == nil)
		if l.above.dimensions != other.above.dimensions || rate && strings.HasPrefix(l.above.dimensions, "length") {
			return nil
		}
		factor.Quo(l.above.factor, other.above.factor)
	}
	if l.below.factor != nil && other.below.factor != nil {
		if l.below.dimensions != other.below.dimensions {
			return nil
		}
		factor.Mul(factor, other.below.factor).Quo(factor, l.below.factor)
	}
	return factor
}
