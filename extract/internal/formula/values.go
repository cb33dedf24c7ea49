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
	agreements := 0
	for i := range probes {
		p := &point{comparison: c, probe: i}
		switch x, y := p.eval(a), p.eval(b); {
		case !x.known() || !y.known():
		case agree(x, y):
			agreements++
		case !p.leftReals:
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

// sameRatio compares a:b:c with another ratio, or a:b with a fraction.
func (c *comparison) sameRatio(a, b *node) bool {
	if a.op != opRatio {
		a, b = b, a
	}
	quotient := func(n *node, i int) *node { return newNode(opDivide, "", n.args[i], n.args[len(n.args)-1]) }
	if b.op != opRatio {
		return len(a.args) == 2 && !strings.HasPrefix(a.args[1].text, "0") && c.sameValue(quotient(a, 0), b)
	}
	for i := range a.args {
		if len(a.args) != len(b.args) || !c.sameValue(quotient(a, i), quotient(b, i)) {
			return false
		}
	}
	return true
}

// A clock is a time of day.
type clock struct {
	seconds int64
	// halved says that it has "am" or "pm", and sure that its half of the day is known.
	halved, sure bool
}

// clockOf reads 4:30, 16:30:05 or 4 pm, and returns nil for anything else.
func clockOf(n *node) *clock {
	const hour = 3600
	half := strings.TrimSpace(n.label.above.dimensions)
	halved := half == "am" || half == "pm"
	if halved {
		n = n.args[0]
	}
	parts := []*node{n}
	if n.op == opRatio && len(n.args) <= 3 {
		parts = n.args
	} else if !halved {
		return nil
	}
	c, scale := &clock{halved: halved}, int64(hour)
	for i, part := range parts {
		if !part.isDigits() || len(part.text) > 2 || i > 0 && (len(part.text) < 2 || part.text >= "60") {
			return nil
		}
		c.seconds, scale = c.seconds+part.value.Num().Int64()*scale, scale/60
	}
	if c.seconds >= 25*hour {
		return nil
	}
	if c.sure = halved || c.seconds >= 13*hour || parts[0].text[0] == '0'; halved {
		c.seconds %= 12 * hour
	}
	if half == "pm" {
		c.seconds += 12 * hour
	}
	return c
}

// same takes 4:30 for 4:30 pm, but not for 16:30, which may be a ratio or a duration.
func (c clock) same(d clock) bool {
	const halfDay = 12 * 3600
	return c.seconds == d.seconds || (c.halved && !d.sure || d.halved && !c.sure) && c.seconds%halfDay == d.seconds%halfDay
}
