package formula

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxDepth = 100
	// maxTokens bounds the depth of a chain of operators.
	maxTokens = 1000
)

// A parser reads this grammar, from the loosest binding to the tightest:
//
//	list      relation, separated by commas, "and" or "or"
//	relation  member, separated by = < ≤ ∈ ≈ and so on
//	member    words, or a union with any units after it
//	union     ratio, separated by ∪ ∩ ∖
//	ratio     sum, separated by colons
//	sum       product, separated by signs
//	product   signed, separated by × / or nothing
//	signed    suffixed, with any signs before it
//	suffixed  a primary, with any ! % ° and exponent after it
//
// After an error it sees only the end of the input, so every loop ends.
type parser struct {
	tokens []token
	at     int
	depth  int
	failed bool
	// bars counts the absolute values that are open.
	bars int
	// currency is the sign met in the current member.
	currency string
}

// parse returns nil unless all the tokens make one answer.
func parse(tokens []token) *node {
	p := &parser{tokens: tokens, failed: len(tokens) > maxTokens}
	for p.accept("=", `\approx`) != "" || p.acceptWord("approximately", "about", "exactly") {
		continue
	}
	tree := p.list()
	if p.failed || p.at < len(tokens) {
		return nil
	}
	return tree
}

func (p *parser) ahead(n int) token {
	if p.failed || p.at+n < 0 || p.at+n >= len(p.tokens) {
		return token{}
	}
	return p.tokens[p.at+n]
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) next() token {
	t := p.peek()
	p.at++
	return t
}

func (t token) is(symbols ...string) bool {
	return t.kind == tokenSymbol && slices.Contains(symbols, t.text)
}

// accept takes the next token if it is one of the symbols, and returns it.
func (p *parser) accept(symbols ...string) string {
	if !p.peek().is(symbols...) {
		return ""
	}
	return p.next().text
}

func (p *parser) acceptWord(words ...string) bool {
	t := p.peek()
	return t.kind == tokenWord && slices.Contains(words, t.text) && p.next().kind == tokenWord
}

func (p *parser) expect(symbols ...string) string {
	found := p.accept(symbols...)
	if found == "" {
		p.fail()
	}
	return found
}

func (p *parser) fail() *node {
	p.failed = true
	return integerNode(0)
}

var (
	separators = []string{",", ";", "and", "or"}
	relations  = []string{"=", "<", "<=", ">", ">=", `\ne`, `\in`, `\approx`}
)

// items parses a list, and returns the word that separates it, if one does.
func (p *parser) items() (items []*node, separator string) {
	for {
		items = append(items, p.relation())
		found := p.accept(separators...)
		if found == "" {
			return items, separator
		}
		if found = cmp.Or(p.accept("and", "or"), found); found == "and" || found == "or" {
			if separator != "" && separator != found { // which binds tighter is anyone's guess
				p.fail()
			}
			separator = found
		}
	}
}

func (p *parser) list() *node {
	items, separator := p.items()
	if len(items) == 1 {
		return items[0]
	}
	return newNode(opList, separator, items...)
}

func (p *parser) relation() *node {
	members := []*node{p.member()}
	var signs []string
	for p.peek().is(relations...) {
		signs, members = append(signs, p.next().text), append(members, p.member())
	}
	// "x ≈ 3" gives x a value, but "π ≈ 3" only estimates one that is known.
	if last := len(signs) - 1; last >= 0 && signs[last] == `\approx` {
		if signs[last] = "="; !members[last].isName() && !members[last].varies {
			members[last] = newNode(opEstimated, "", members[last], members[last+1])
			signs, members = signs[:last], members[:last+1]
		}
	}
	if len(signs) == 0 {
		return members[0]
	}
	if !slices.ContainsFunc(signs, func(s string) bool { return s != "=" }) {
		if n := worked(members); n != nil {
			return n
		}
	}
	return newNode(opRelation, strings.Join(signs, " "), members...)
}

// worked shortens arithmetic such as "x = 2 + 3 = 5" to its names and its
// result. It returns nil for any other equation.
func worked(members []*node) *node {
	if len(members) == 2 && members[1].isName() && !members[0].varies && !members[0].isName() {
		members = []*node{members[1], members[0]}
	}
	result := members[len(members)-1]
	if result.varies {
		return nil
	}
	var names []*node
	for _, m := range members[:len(members)-1] {
		if m.isName() {
			names = append(names, m)
		} else if m.varies {
			return nil
		}
	}
	switch len(names) {
	case 0:
		return result
	case 1:
		return newNode(opRelation, "=", names[0], result)
	}
	return newNode(opRelation, "=", newNode(opApply, "=", names...), result)
}

func (p *parser) member() *node {
	if p.peek().kind == tokenWord {
		return p.words()
	}
	// Letters alone are an arrangement or a word: "east" is not "seat".
	apart := func(t token) bool { return t.kind == tokenEnd || t.is(separators...) }
	if run := p.peek().run; (len(run) > 2 || len(run) == 2 && run == strings.ToUpper(run)) && apart(p.ahead(-1)) && apart(p.ahead(len(run))) {
		p.at += len(run)
		return newNode(opWord, strings.ToLower(run))
	}
	// An unknown command or an ellipsis may stand alone, but not in a formula.
	if t, after := p.peek(), p.ahead(1); t.kind == tokenSymbol && (t.text == "..." || len(t.text) > 2 && countASCIILetters(t.text[1:]) == len(t.text)-1) &&
		!t.is(`\infty`, `\emptyset`) && (apart(after) || after.is("=", `\}`)) {
		return newNode(opWord, p.next().text)
	}
	outer := p.currency
	p.currency = ""
	n := p.compound(p.labeled(p.union()))
	p.currency = outer
	return n
}

func (p *parser) union() *node {
	n := p.ratio()
	for p.peek().is(`\cup`, `\cap`, `\setminus`) {
		n = newNode(opSetOp, p.next().text, n, p.ratio())
	}
	return n
}

func (p *parser) ratio() *node {
	terms := []*node{p.sum()}
	for p.accept(":") != "" {
		terms = append(terms, p.sum())
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return newNode(opRatio, "", terms...)
}

func (p *parser) sum() *node {
	n := p.product()
	for p.peek().is("+", "-", `\pm`, `\mp`) {
		sign, term := p.next().text, p.product()
		if n.op == opReals && sign == "-" {
			return newNode(opSetOp, `\setminus`, n, term)
		}
		if sign != "+" {
			term = newNode(opSign, sign, term)
		}
		n = newNode(opAdd, "", n, term)
	}
	return n
}

func (p *parser) product() *node {
	n := p.signed()
	for {
		switch {
		case p.accept("*") != "":
			n = newNode(opMultiply, "", n, p.signed())
		case p.accept("/") != "":
			n = newNode(opDivide, "", n, p.signed())
		case p.startsFactor():
			n = newNode(opMultiply, "", n, p.signed())
		default:
			return n
		}
	}
}

// startsFactor reports whether a factor follows with no sign before it.
func (p *parser) startsFactor() bool {
	switch t := p.peek(); t.kind {
	case tokenLetter, tokenFunction:
		return true
	case tokenNumber:
		return p.ahead(-1).is(")", "}", "!")
	default:
		if t.is("{") && p.ahead(1).kind == tokenNumber && p.ahead(2).is("}") { // {2}{3} prints as 23
			return false
		}
		return t.is("(", "[", "{", `\frac`, `\sqrt`, `\binom`, `\lfloor`, `\lceil`, `\sum`, `\prod`) ||
			t.is("|") && p.bars == 0 || t.kind == tokenSymbol && strings.HasPrefix(t.text, `\begin`)
	}
}

// Every recursion passes signed or primary, which limit its depth.
func (p *parser) signed() *node {
	if p.depth++; p.depth > maxDepth {
		return p.fail()
	}
	defer func() { p.depth-- }()
	if p.peek().kind == tokenCurrency {
		p.currency = p.next().text
	}
	switch sign := p.accept("+", "-", `\pm`, `\mp`); sign {
	case "":
		return p.suffixed(p.primary())
	case "+":
		return p.signed()
	default:
		return newNode(opSign, sign, p.signed())
	}
}

func (p *parser) suffixed(n *node) *node {
	for {
		switch {
		case p.accept("!") != "":
			n = newNode(opFunction, "factorial"+p.accept("!"), n)
		case p.accept("%") != "":
			n = newNode(opMarked, "%", n)
		case p.acceptDegree():
			if t := p.peek(); t.kind == tokenLetter && (t.run == "C" || t.run == "F") {
				p.tokens[p.at] = token{kind: tokenWord, text: map[string]string{"C": "celsius", "F": "fahrenheit"}[t.text]}
				return n
			}
			n = newNode(opMarked, `\degree`, n)
		case p.accept("^") != "":
			n = newNode(opPower, "", n, p.exponent())
		default:
			return n
		}
	}
}

func (p *parser) acceptDegree() bool {
	for _, spelling := range [][]string{{`\degree`}, {"^", `\degree`}, {"^", "{", `\degree`, "}"}, {"{", "}", "^", `\degree`}} {
		matched := 0
		for matched < len(spelling) && p.ahead(matched).is(spelling[matched]) {
			matched++
		}
		if matched == len(spelling) {
			p.at += matched
			return true
		}
	}
	return false
}

// exponent takes a whole numeral, as plain text means by 2^10, and binds to the right.
func (p *parser) exponent() *node {
	minus := p.accept("-", "+") == "-"
	n := p.operand()
	if p.peek().is("^") && !p.ahead(1).is(`\degree`) && p.depth < maxDepth {
		p.next()
		p.depth++
		n = newNode(opPower, "", n, p.exponent())
		p.depth--
	}
	if minus {
		return negate(n)
	}
	return n
}
