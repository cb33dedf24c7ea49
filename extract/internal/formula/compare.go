package formula

import (
	"slices"
	"strings"
)

// A comparison holds the work that is left for one pair of answers. Once that
// is spent, every value is unknown.
type comparison struct {
	budget    int
	constants map[*node]number
}

func newComparison() *comparison { return &comparison{budget: budget, constants: map[*node]number{}} }

func (c *comparison) same(a, b *node) bool {
	if a.key == b.key {
		return true
	}
	if c.budget--; c.budget <= 0 {
		return false
	}
	if isRegion(a) || isRegion(b) {
		if equal, decided := c.sameRegion(a, b); decided {
			return equal
		}
	}
	if isSeveral(a) || isSeveral(b) {
		return c.sameMembers(a, b)
	}
	if a.op == opRelation || b.op == opRelation {
		return c.sameStatement(a, b)
	}
	return c.sameQuantity(a, b)
}

// inOrder compares two lists place by place.
func (c *comparison) inOrder(a, b []*node) bool { return slices.EqualFunc(a, b, c.same) }

func isSeveral(n *node) bool { return n.op == opList || n.op == opSet || len(expandSigns(n)) > 1 }

func members(n *node) (all []*node) {
	if n.op != opList && n.op != opSet {
		return expandSigns(n)
	}
	for _, item := range n.args {
		if item.op == opSet {
			all = append(all, item)
		} else {
			all = append(all, expandSigns(item)...)
		}
	}
	return all
}

// sameMembers compares where at least one side is a set, a list or has a ±.
func (c *comparison) sameMembers(a, b *node) bool {
	for range 2 {
		if name, value := a.assignment(); name != nil && value.op == opSet { // x ∈ {1, 2}
			otherName, _ := b.assignment()
			return (otherName == nil || otherName.key == name.key) && c.same(value, b)
		}
		a, b = b, a
	}
	xs, ys := members(a), members(b)
	for range 2 {
		// A bare list can be a tuple without its brackets, and one that names
		// different unknowns, as "x = 1, y = 2" does, has an order.
		if a.op == opList && len(xs) == len(a.args) {
			if name, tuple := b.assignment(); tuple.op == opTuple && tuple.text == "()" && len(ys) == 1 && (name == nil || namedAs(xs, name)) && c.inOrder(xs, tuple.args) {
				return true
			}
			if namesDiffer(xs) && !slices.ContainsFunc(ys, func(n *node) bool { return n.op == opRelation }) {
				return b.op == opList && c.inOrder(xs, ys)
			}
		}
		a, b, xs, ys = b, a, ys, xs
	}
	// Repeats count in a bare list of numbers, which may be roots or factors.
	if a.op != opSet && b.op != opSet && !slices.ContainsFunc(xs, func(n *node) bool { return n.op == opTuple }) {
		return c.pairOff(xs, ys)
	}
	return c.covers(xs, ys) && c.covers(ys, xs)
}

// namesDiffer reports whether items give values to different unknowns. Roots
// numbered x_1 and x_2 are of one unknown.
func namesDiffer(items []*node) bool {
	names := map[string]bool{}
	for _, item := range items {
		if name, _ := item.assignment(); name != nil && name.op == opVariable {
			names[name.text] = true
		} else if name != nil {
			names[name.key] = true
		}
	}
	return len(names) > 1
}

// namedAs reports whether the names that items have are those in a tuple, in order.
func namedAs(items []*node, tuple *node) bool {
	return slices.EqualFunc(items, tuple.args, func(item, want *node) bool {
		name, _ := item.assignment()
		return name == nil || name.key == want.key
	})
}

func (c *comparison) covers(xs, ys []*node) bool {
	return !slices.ContainsFunc(xs, func(x *node) bool { return c.find(x, ys) < 0 })
}

func (c *comparison) pairOff(xs, ys []*node) bool {
	if len(xs) != len(ys) {
		return false
	}
	ys = slices.Clone(ys)
	for _, x := range xs {
		i := c.find(x, ys)
		if i < 0 {
			return false
		}
		ys = slices.Delete(ys, i, i+1)
	}
	return true
}

func (c *comparison) find(x *node, among []*node) int {
	if i := slices.IndexFunc(among, func(y *node) bool { return x.key == y.key }); i >= 0 {
		return i
	}
	// Within a collection, {1} is not 1.
	return slices.IndexFunc(among, func(y *node) bool { return (x.op == opSet) == (y.op == opSet) && c.same(x, y) })
}

// sameStatement compares where at least one side is an equation or inequality.
func (c *comparison) sameStatement(a, b *node) bool {
	nameA, valueA := a.assignment()
	nameB, valueB := b.assignment()
	if a.op != opRelation || b.op != opRelation {
		return (nameA != nil || nameB != nil) && c.same(valueA, valueB)
	}
	if nameA != nil && nameB != nil && sameName(nameA, nameB) && c.same(valueA, valueB) {
		return true
	}
	xs, ys := links(a), links(b)
	match := func(x, y link) bool { return x.sign == y.sign && c.proportional(x, y) }
	if slices.EqualFunc(xs, ys, match) {
		return true
	}
	slices.Reverse(ys)
	return len(ys) > 1 && slices.EqualFunc(xs, ys, match)
}

// sameName takes a numbered root, such as x_1, for x.
func sameName(a, b *node) bool {
	return a.key == b.key || a.op == opVariable && b.op == opVariable && a.text == b.text && len(a.args) != len(b.args)
}

// A link is one sign of a relation, turned so that it is not > or >=.
type link struct {
	sign        string
	left, right *node
}

func (l link) difference() *node { return subtract(l.left, l.right) }

func links(relation *node) (all []link) {
	for i, sign := range strings.Fields(relation.text) {
		l := link{sign, relation.args[i], relation.args[i+1]}
		if rest, ok := strings.CutPrefix(sign, ">"); ok {
			l = link{"<" + rest, l.right, l.left}
		}
		all = append(all, l)
	}
	return all
}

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
	return c.same(bare, labeled.args[0])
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
