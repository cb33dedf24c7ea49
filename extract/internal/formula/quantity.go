package formula

import "strings"

// sameQuantity compares two single things, with their units.
func (c *comparison) sameQuantity(a, b *node) bool {
	if a.op == opEstimated || b.op == opEstimated {
		return c.sameEstimated(a, b)
	}
	if x, y := clockOf(a), clockOf(b); x != nil && y != nil {
		return x.same(*y)
	}
	switch {
	case a.op == opLabeled && b.op == opLabeled:
		factor := a.label.convert(b.label)
		if factor == nil || factor.IsInt() && factor.Num().BitLen() == 1 {
			return factor != nil && c.same(a.args[0], b.args[0])
		}
		return c.same(newNode(opMultiply, "", a.args[0], numberNode("factor", factor)), b.args[0])
	case a.op == opLabeled:
		return c.sameAsLabeled(b, a)
	case b.op == opLabeled:
		return c.sameAsLabeled(a, b)
	case a.op == opTuple && b.op == opTuple:
		return a.text == b.text && c.inOrder(a.args, b.args)
	case a.op == opRatio || b.op == opRatio:
		return c.sameRatio(a, b)
	}
	if x, y := c.entries(a), c.entries(b); x != nil || y != nil {
		return c.sameMatrix(x, y, a, b)
	}
	if a.op == opSetOp && b.op == opSetOp && a.text == b.text {
		return c.inOrder(a.args, b.args) || a.text != `\setminus` && c.pairOff(a.args, b.args)
	}
	if c.sameValue(a, b) {
		return true
	}
	// 25% is also 25, as 90° is 90 and 101_2 is 101, if the other side has no such mark.
	x, y := faceValue(a), faceValue(b)
	return (x == a) != (y == b) && c.sameValue(x, y)
}

func (c *comparison) sameAsLabeled(bare, labeled *node) bool {
	if labeled.label.above.factor != nil && faceValue(bare) != bare { // 5% is not 5 cm, and 5° not 5 radians
		return labeled.label.above.dimensions == "radian " && c.sameValue(bare, labeled.args[0])
	}
	isTime := clockOf(labeled) != nil && labeled.args[0].op == opRatio // and so no fraction
	return !isTime && c.same(bare, labeled.args[0])
}

// faceValue returns n without an outermost mark, or n itself if it has none.
func faceValue(n *node) *node {
	switch n.op {
	case opMarked:
		return n.args[len(n.args)-1]
	case opSign, opDivide:
		if inner := faceValue(n.args[0]); inner != n.args[0] {
			return n.with(append([]*node{inner}, n.args[1:]...))
		}
	}
	return n
}

// sameEstimated takes "70/9 ≈ 7.78" as either, provided that the two are close.
func (c *comparison) sameEstimated(a, b *node) bool {
	if a.op != opEstimated {
		a, b = b, a
	}
	if b.op == opEstimated {
		return c.same(a.args[0], b.args[0])
	}
	if c.same(a.args[0], b) {
		return true
	}
	exact, estimate := c.value(unlabeled(a.args[0])), c.value(unlabeled(a.args[1]))
	slack := exact.abs().div(integer(50)).sub(exact.sub(estimate).abs())
	return slack.known() && slack.sign() >= 0 && c.same(a.args[1], b)
}

func unlabeled(n *node) *node {
	if n.op == opLabeled {
		return n.args[0]
	}
	return n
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
