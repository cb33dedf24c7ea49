package formula

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math/big"
	"strconv"
	"strings"
	"sync"
)

// What evaluation costs, in units of about a microsecond.
const (
	budget         = 40_000
	costOfStep     = 10  // a term of a sum, or a comparison of edges
	costOfFunction = 100 // a logarithm, a sine or the like
	maxSeriesTerm  = 200 // the most terms in a \sum or \prod
)

// A probe says where variables take their values: between low and high
// thousandths, or at the whole numbers in that range.
type probe struct {
	low, high int64
	whole     bool
	// negative picks the variables whose sign is turned, by the bits of their names.
	negative byte
}

// Whole values suit factorials and sums; negative and large ones tell |x| from
// x. Any two letters have opposite signs at one of the last five.
var probes = []probe{
	{2000, 13000, true, 0}, {1000, 9000, false, 0}, {-9000, -1000, false, 0}, {3000, 20000, true, 0}, {50, 950, false, 0},
	{4000, 16000, true, 0}, {900_000, 2_000_000, false, 0}, {-2_000_000, -900_000, false, 0},
	{1000, 5000, false, 1}, {1000, 5000, false, 2}, {1000, 5000, false, 4}, {1000, 5000, false, 8}, {1000, 5000, false, 16},
}

// A point gives every variable a value.
type point struct {
	*comparison
	probe int
	// fixed overrides the probe's values, by key.
	fixed map[string]number
	// leftReals says that a root or logarithm of a negative number was taken.
	// The usual identities need not hold there.
	leftReals bool
}

func (p *point) eval(n *node) number {
	if v, ok := p.fixed[n.key]; ok {
		return v
	}
	cacheable := !n.varies && len(n.args) > 0 && len(p.fixed) == 0
	if v, ok := p.constants[n]; ok && cacheable {
		return v
	}
	if p.budget <= 0 {
		return unknown
	}
	v := p.compute(n)
	if p.charge(v); cacheable {
		p.constants[n] = v
	}
	return v
}

// charge pays for a result. Reducing a fraction takes the square of its size.
func (p *point) charge(v number) {
	words := v.size() / 64
	p.budget -= 1 + words*words/32
}

func (p *point) compute(n *node) number {
	if n.op == opSeries {
		return p.series(n)
	}
	if n.op == opVariable || n.op == opApply {
		return p.variable(n)
	}
	var args []number
	for _, a := range n.args {
		if args = append(args, p.eval(a)); !args[len(args)-1].known() {
			return unknown
		}
	}
	switch n.op {
	case opNumber:
		return exactly(n.value)
	case opConstant:
		return constant(n.text)
	case opFunction:
		p.budget -= costOfFunction
		p.leftReals = p.leftReals || n.varies && strings.HasPrefix(n.text, "l") && args[0].sign() < 0
		return functions[n.text](args)
	case opMarked:
		return args[0].mul(markFactor(n.text))
	case opAdd:
		return args[0].add(args[1])
	case opMultiply:
		return args[0].mul(args[1])
	case opDivide:
		return args[0].div(args[1])
	case opPower:
		return p.power(args[0], args[1], n.varies)
	case opSign:
		if n.text == "-" {
			return args[0].neg()
		}
	}
	return unknown
}

var euler = sync.OnceValue(integer(1).exp)

func constant(name string) number {
	switch name {
	case "pi":
		return nearly(pi())
	case "e":
		return euler()
	}
	return imaginary
}

func markFactor(mark string) number {
	switch mark {
	case "%":
		return reciprocal(integer(100))
	case `\degree`:
		return nearly(pi()).div(integer(180))
	}
	return integer(1)
}

func (p *point) power(base, exponent number, varies bool) number {
	if n := exponent.whole(); n != nil {
		return base.raised(n)
	}
	if base.isZero() && exponent.isReal() && exponent.sign() > 0 {
		return base
	}
	r := exponent.exact
	if base.isReal() && base.sign() < 0 {
		if r != nil && r.Denom().Bit(0) == 1 { // an odd root is the real one
			return p.power(base.neg(), exponent, varies).mul(integer(-1).raised(r.Num()))
		}
		p.leftReals = p.leftReals || varies
	}
	if r != nil && r.Denom().Cmp(big.NewInt(2)) == 0 {
		p.budget -= costOfStep
		return base.sqrt().raised(r.Num())
	}
	p.budget -= costOfFunction
	return base.log().mul(exponent).exp()
}

// variable draws a value from the probe, seeded by the name and the values of
// any subscripts or arguments.
func (p *point) variable(n *node) number {
	seed := strconv.Itoa(p.probe) + " " + strconv.Itoa(int(n.op)) + n.text
	for _, a := range n.args {
		if v := p.eval(a); v.known() {
			seed += " " + rounded(v.precise().re) + " " + rounded(v.precise().im)
		} else {
			seed += " " + a.key
		}
	}
	sum := sha256.Sum256([]byte(seed))
	pr := probes[p.probe]
	thousandths := pr.low + int64(binary.BigEndian.Uint32(sum[:]))%(pr.high-pr.low)
	bits := n.text[0]
	if len(n.args) > 0 {
		bits = sum[len(sum)-1]
	}
	if bits&pr.negative != 0 {
		thousandths = -thousandths
	}
	if pr.whole || n.op == opVariable && (n.text == "n" || n.text == "k" || n.text == "m") {
		return integer(thousandths / 1000)
	}
	return number{exact: big.NewRat(thousandths, 1000)}
}

// rounded spells the trusted part of x.
func rounded(x *big.Float) string {
	if x.Sign() == 0 {
		return "0"
	}
	return new(big.Float).SetPrec(trusted).Set(x).Text('p', 0)
}

func (p *point) series(n *node) number {
	from, okFrom := p.eval(n.args[1]).small(1 << 40)
	to, okTo := p.eval(n.args[2]).small(1 << 40)
	if !okFrom || !okTo || to < from || to-from >= maxSeriesTerm {
		return unknown
	}
	total, combine := integer(0), number.add
	if n.text == `\prod` {
		total, combine = integer(1), number.mul
	}
	inner := &point{comparison: p.comparison, probe: p.probe, fixed: map[string]number{}}
	maps.Copy(inner.fixed, p.fixed)
	for i := from; i <= to && total.known(); i++ {
		inner.fixed[n.args[0].key] = integer(i)
		total = combine(total, inner.eval(n.args[3]))
		p.charge(total)
		p.budget -= costOfStep
	}
	return total
}
