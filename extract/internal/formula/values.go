package formula

import (
	"math/big"
	"strings"
)

// A decimal stands for a value with endless digits only if it shows at least
// this many places, and this many significant digits.
const (
	minPlaces = 6
	minDigits = 5
	// Digits beyond a float64's may be a program's noise.
	maxDigits = 15
)

// minAgreements is the fewest probes at which two expressions must both be defined.
const minAgreements = 3

// value evaluates an expression without variables.
func (c *comparison) value(n *node) number {
	if n.varies {
		return unknown
	}
	return (&point{comparison: c}).eval(n)
}

func (c *comparison) sameValue(a, b *node) bool {
	if a.key == b.key {
		return true
	}
	if !a.varies && !b.varies {
		x, y := c.value(a), c.value(b)
		return x.equals(y) || rounds(a, x, y) || rounds(b, y, x)
	}
	return c.everywhere(a, b, number.equals)
}

// everywhere reports whether the values of a and b agree at each probe where both are defined.
func (c *comparison) everywhere(a, b *node, agree func(x, y number) bool) bool {
	// Bars are there to say what happens to negative numbers.
	agreements, strict := 0, false
	newNode(opList, "", a, b).walk(func(n *node) bool {
		strict = strict || n.op == opFunction && n.text == "abs"
		return n.varies
	})
	for i := range probes {
		p := &point{comparison: c, probe: i}
		switch x, y := p.eval(a), p.eval(b); {
		case !x.known() || !y.known():
		case agree(x, y):
			agreements++
		case strict || !p.leftReals:
			return false
		}
	}
	return agreements >= minAgreements
}

// proportional reports whether two equations or inequalities are multiples of each other.
func (c *comparison) proportional(a, b link) bool {
	x, y := a.difference(), b.difference()
	if !x.varies || !y.varies {
		return c.same(a.left, b.left) && c.same(a.right, b.right)
	}
	var ratio, first number
	varied := false // so that 0 = 0 is not a multiple of everything
	equal := c.everywhere(x, y, func(x, y number) bool {
		if x.isZero() || y.isZero() {
			return x.isZero() == y.isZero()
		}
		if !ratio.known() {
			ratio, first = x.div(y), x
		}
		varied = varied || !x.equals(first)
		return x.div(y).equals(ratio)
	})
	return equal && varied && (!strings.HasPrefix(a.sign, "<") || ratio.isReal() && ratio.sign() > 0)
}

// rounds reports whether n, with the value shown, is a long decimal for the
// value exact, either rounded or cut off.
func rounds(n *node, shown, exact number) bool {
	if n.op == opSign {
		n, shown, exact = n.args[0], shown.neg(), exact.neg()
	}
	digits := len(strings.TrimLeft(strings.Replace(n.text, ".", "", 1), "0"))
	if n.op != opNumber || n.places < minPlaces || digits < minDigits || !exact.isReal() || terminates(exact) {
		return false
	}
	lastPlace := number{exact: decimal("1", max(digits-maxDigits, 0)-n.places)}
	off := exact.sub(shown).div(lastPlace)
	above, below := off.add(reciprocal(integer(2))), integer(1).sub(off)
	return above.known() && below.known() && above.sign() >= 0 && below.sign() > 0
}

// terminates reports whether x has a decimal that ends.
func terminates(x number) bool {
	if x.exact == nil {
		return x.mul(number{exact: decimal("1", maxDigits)}).whole() != nil
	}
	d := x.exact.Denom()
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.BitLen())), d).Sign() == 0
}
