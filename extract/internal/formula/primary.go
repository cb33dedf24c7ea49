package formula

import (
	"math/big"
	"slices"
	"strings"
)

func (p *parser) primary() *node {
	if p.depth++; p.depth > maxDepth {
		return p.fail()
	}
	defer func() { p.depth-- }()
	switch t := p.next(); t.kind {
	case tokenNumber:
		return p.mixed(literal(t))
	case tokenLetter:
		return p.variable(t)
	case tokenFunction:
		return p.function(t.text)
	case tokenSymbol:
		return p.construct(t.text)
	}
	return p.fail()
}

// operand parses what follows ^, _ or a root, where a letter or numeral stands alone.
func (p *parser) operand() *node {
	switch t := p.peek(); t.kind {
	case tokenNumber:
		return literal(p.next())
	case tokenLetter:
		return letter(p.next().text)
	}
	return p.primary()
}

// argument parses an argument of \frac or \binom, which takes one digit as in \frac12.
func (p *parser) argument() *node {
	t := p.peek()
	if t.kind != tokenNumber || len(t.text) < 2 || countDigits(t.text) < len(t.text) {
		return p.operand()
	}
	p.tokens[p.at] = token{kind: tokenNumber, text: t.text[1:], value: decimal(t.text[1:], 0)}
	return integerNode(int64(t.text[0] - '0'))
}

func literal(t token) *node {
	n := numberNode(t.text, t.value)
	n.places = t.places
	if digits, ok := strings.CutSuffix(t.text, "_"); ok && countDigits(digits) == len(digits) {
		return newNode(opMarked, "_", n, numberNode(digits, decimal(digits, 0)))
	}
	return n
}

func letter(name string) *node {
	if name == "pi" || name == "e" || name == "i" {
		return newNode(opConstant, name)
	}
	return newNode(opVariable, name)
}

// mixed adds a proper fraction that follows a whole number, as in 1\frac{1}{2} or 1 1/2.
func (p *parser) mixed(whole *node) *node {
	var above, below *node
	switch t := p.peek(); {
	case !whole.isDigits():
		return whole
	case p.accept(`\frac`) != "":
		above, below = p.argument(), p.argument()
		if !isProper(above, below) {
			return newNode(opMultiply, "", whole, p.suffixed(newNode(opDivide, "", above, below)))
		}
	case t.kind == tokenNumber && t.spaced && p.ahead(1).is("/") && p.ahead(2).kind == tokenNumber:
		above, below = literal(t), literal(p.ahead(2))
		if p.at += 3; !isProper(above, below) {
			return p.fail()
		}
	default:
		return whole
	}
	value := new(big.Rat).Quo(above.value, below.value)
	return numberNode("mixed", value.Add(value, whole.value))
}

func isProper(above, below *node) bool {
	return above.isDigits() && below.isDigits() && above.value.Cmp(below.value) < 0
}

func (p *parser) variable(t token) *node {
	n := letter(t.text)
	if p.accept("_") != "" {
		n = newNode(opVariable, t.text, p.subscript())
	}
	// a(b + c) is a product, but f(x + 1), P(n) and h(1, 2) are values of functions.
	oneOperand := (p.ahead(1).kind == tokenLetter || p.ahead(1).kind == tokenNumber) && p.ahead(2).is(")", ",")
	if n.op == opVariable && p.peek().is("(") && (t.text == "f" || t.text == "g" || oneOperand) {
		args := slices.Concat(n.args, p.arguments())
		if t.text == "C" && len(args) == 2 {
			return newNode(opFunction, "binomial", args...)
		}
		return newNode(opApply, t.text, args...)
	}
	return n
}

// subscript keeps the order of letters that name something, as in S_{ABC}.
func (p *parser) subscript() *node {
	if run := p.ahead(1).run; p.peek().is("{") && len(run) > 1 && p.ahead(1+len(run)).is("}") {
		p.at += len(run) + 2
		return newNode(opWord, run)
	}
	if p.peek().kind == tokenWord || p.peek().kind == tokenFunction {
		return newNode(opWord, p.next().text)
	}
	return p.operand()
}

func (p *parser) arguments() []*node {
	p.expect("(")
	items, _ := p.items()
	p.expect(")")
	return items
}

func (p *parser) function(name string) *node {
	var base, power *node
	for p.peek().is("_", "^") {
		if p.next().text == "_" {
			base = p.operand()
		} else {
			power = p.exponent()
		}
	}
	var args []*node
	if p.peek().is("(") {
		args = p.arguments()
	} else {
		// Without brackets, as in \sin 2x \cos x, it reaches to the next function.
		braced := p.peek().is("{")
		args = []*node{p.signed()}
		for !braced && p.peek().kind == tokenLetter {
			args[0] = newNode(opMultiply, "", args[0], p.suffixed(p.primary()))
		}
	}
	if base != nil {
		if args = append(args, base); name != "log" {
			return p.fail()
		}
	}
	if power == nil {
		return newNode(opFunction, name, args...)
	}
	if power.key == negate(integerNode(1)).key {
		if functions["arc"+name] == nil {
			return p.fail()
		}
		return newNode(opFunction, "arc"+name, args...)
	}
	return newNode(opPower, "", newNode(opFunction, name, args...), power)
}

// construct parses what a symbol opens.
func (p *parser) construct(symbol string) *node {
	switch symbol {
	case "(", "[", `\langle`:
		return p.bracketed(symbol)
	case "{":
		return p.group()
	case `\{`:
		return p.set()
	case "|":
		p.bars++
		defer func() { p.bars-- }()
		return p.enclosed("abs", "|")
	case `\lfloor`:
		return p.enclosed("floor", `\rfloor`)
	case `\lceil`:
		return p.enclosed("ceil", `\rceil`)
	case `\frac`:
		return newNode(opDivide, "", p.argument(), p.argument())
	case `\binom`:
		return newNode(opFunction, "binomial", p.argument(), p.argument())
	case `\sqrt`:
		index := integerNode(2)
		if p.accept("[") != "" {
			index = p.sum()
			p.expect("]")
		}
		return newNode(opPower, "", p.operand(), newNode(opDivide, "", integerNode(1), index))
	case `\sum`, `\prod`:
		return p.series(symbol)
	case `\angle`:
		run := p.peek().run
		p.at += len(run)
		return newNode(opVariable, "angle "+run)
	case `\infty`:
		return newNode(opInfinity, "")
	case `\emptyset`:
		return newNode(opSet, "")
	case `\mathbb{R}`:
		return newNode(opReals, "")
	case `\begin{pmatrix}`, `\begin{bmatrix}`, `\begin{matrix}`, `\begin{smallmatrix}`, `\begin{array}`:
		return p.matrix(strings.Replace(symbol, "begin", "end", 1))
	}
	return p.fail()
}

func (p *parser) enclosed(function, closing string) *node {
	n := newNode(opFunction, function, p.sum())
	p.expect(closing)
	return n
}

func (p *parser) group() *node {
	n := p.list()
	switch p.accept(`\over`, `\choose`) {
	case `\over`:
		n = newNode(opDivide, "", n, p.sum())
	case `\choose`:
		n = newNode(opFunction, "binomial", n, p.sum())
	}
	p.expect("}")
	return n
}

func (p *parser) bracketed(opening string) *node {
	bars := p.bars
	p.bars = 0
	items, _ := p.items()
	p.bars = bars
	brackets := "()"
	if opening == `\langle` {
		p.expect(`\rangle`)
	} else {
		brackets = opening + p.expect(")", "]")
	}
	switch matched := brackets == "()" || brackets == "[]"; {
	case len(items) != 2 && !matched:
		return p.fail()
	case len(items) == 1:
		return items[0]
	case brackets == "[]" && !slices.ContainsFunc(items, func(n *node) bool { return n.op != opTuple || len(n.args) != len(items[0].args) }):
		return newNode(opMatrix, "", items...) // [[1, 2], [3, 4]]
	case len(items) > 2:
		brackets = "()"
	}
	return newNode(opTuple, brackets, items...)
}

func (p *parser) set() *node {
	if p.accept(`\}`) != "" {
		return newNode(opSet, "")
	}
	// {x | x > 0} and {x ∈ ℝ : x > 0} are their condition.
	skip := 1
	if p.ahead(1).is(`\in`) && p.ahead(2).is(`\mathbb{R}`) {
		skip = 3
	}
	if variable := p.peek(); variable.kind == tokenLetter && p.ahead(skip).is("|", ":") {
		p.at += skip + 1
		condition := p.list()
		if p.expect(`\}`); !slices.Equal(condition.unknowns(), []string{letter(variable.text).key}) {
			return p.fail()
		}
		return condition
	}
	items, _ := p.items()
	p.expect(`\}`)
	return newNode(opSet, "", items...)
}

func (p *parser) series(symbol string) *node {
	p.expect("_")
	p.expect("{")
	index := p.next()
	p.expect("=")
	from := p.sum()
	p.expect("}")
	if p.expect("^"); index.kind != tokenLetter {
		return p.fail()
	}
	return newNode(opSeries, symbol, letter(index.text), from, p.operand(), p.product())
}

func (p *parser) matrix(end string) *node {
	var rows []*node
	for !p.failed && (len(rows) == 0 || p.accept(end) == "") {
		cells := []*node{p.sum()}
		for p.accept("&") != "" {
			cells = append(cells, p.sum())
		}
		if len(rows) > 0 && len(cells) != len(rows[0].args) || p.accept(`\\`) == "" && !p.peek().is(end) {
			return p.fail()
		}
		rows = append(rows, newNode(opTuple, "[]", cells...))
	}
	return newNode(opMatrix, "", rows...)
}
