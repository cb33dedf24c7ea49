package formula

import (
	"math/big"
	"slices"
	"strconv"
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
	qualifiers = setOf(`not cannot no never none greater least most than above below under over up plus minus negative
		root factorial power half halves third thirds fourth fourths fifth fifths sixths sevenths eighths ninths tenth tenths
		elevenths twelfths hundredths thousandths tens dozens hundreds thousands millions billions
		is are if unless but except mod modulo base to through between multiples powers squared cubed divided bc bce`)
	fillers = setOf("unit units total in of the a each altogether more less fewer st nd rd th")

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
	const mostWords = 12
	if len(words) > mostWords {
		return l, false
	}
	side, power := &l.above, 1
	for i, w := range words {
		switch u := findUnit(w); {
		case qualifiers[w] || scales[w] != 0 || numberWords[w] != nil || labelMarks[w] != "" || len(w) == 1 && u == nil && w != "a":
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
	if power > 1 { // of no known unit
		l.nouns = append(l.nouns, "^"+strconv.Itoa(power))
	}
	return l, true
}

// compound adds up a quantity such as "2 hours 30 minutes", in its last unit.
func (p *parser) compound(n *node) *node {
	for n.label.above.factor != nil && p.peek().kind == tokenNumber {
		next := p.labeled(p.primary())
		factor := n.label.convert(next.label)
		if next.label.above.factor == nil || factor == nil || factor.Cmp(big.NewRat(1, 1)) <= 0 {
			return p.fail()
		}
		n = next.with([]*node{newNode(opAdd, "", newNode(opMultiply, "", n.args[0], numberNode("factor", factor)), next.args[0])})
	}
	return n
}

// within reports whether all that l says in nouns, other says too.
func (l label) within(other label) bool {
	return !slices.ContainsFunc(l.nouns, func(n string) bool { return !slices.Contains(other.nouns, n) })
}

// convert returns the factor from l's units to other's, or nil if the two
// labels cannot describe one quantity. What only one of them says is no obstacle.
func (l label) convert(other label) *big.Rat {
	// A noun in place of a unit may be a unit that is not known, such as "nm".
	clash := func(a, b label) bool { return a.above.factor != nil && b.above.factor == nil && !b.within(a) }
	if !l.within(other) && !other.within(l) || clash(l, other) || clash(other, l) {
		return nil
	}
	factor := big.NewRat(1, 1)
	if l.above.factor != nil && other.above.factor != nil {
		// "$18" can be "18 dollars per day", but "18 miles" is no speed, and "5 mg" no dose per kg.
		rate := (l.below.factor == nil) != (other.below.factor == nil)
		daily := l.below.dimensions+other.below.dimensions == "time " && !strings.HasPrefix(l.above.dimensions, "length")
		if l.above.dimensions != other.above.dimensions || rate && !daily && l.above.dimensions != "dollar " {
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
