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
