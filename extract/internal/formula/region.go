package formula

import (
	"slices"
	"strings"
)

// A region is a set of real numbers. Membership changes only at its edges, so
// two regions are equal if they agree at each edge and between edges.
type region struct {
	edges    []number
	contains func(x number) bool
}

// isRegion reports whether n is written as an interval, a union or an inequality.
func isRegion(n *node) bool {
	switch n.op {
	case opReals, opSetOp:
		return true
	case opTuple:
		return n.text != "()"
	case opRelation:
		return strings.ContainsAny(n.text, `<>\`) || n.text == "=" && isRegion(n.args[1])
	case opList:
		return slices.ContainsFunc(n.args, isRegion)
	}
	return false
}

// sameRegion is undecided if either side is not a region with constant edges.
func (c *comparison) sameRegion(a, b *node) (equal, decided bool) {
	if unknowns := newNode(opList, "", a, b).unknowns(); len(unknowns) > 1 {
		return false, false
	}
	x, y := c.region(a), c.region(b)
	if x == nil || y == nil {
		return false, false
	}
	return !slices.ContainsFunc(c.samples(x, y), func(v number) bool { return c.budget <= 0 || x.contains(v) != y.contains(v) }), true
}

// samples returns every edge, and a number in every gap.
func (c *comparison) samples(regions ...*region) []number {
	edges := []number{integer(0)}
	for _, r := range regions {
		edges = append(edges, r.edges...)
	}
	slices.SortFunc(edges, c.order)
	first, last := edges[0], edges[len(edges)-1]
	samples := append(slices.Clone(edges), first.add(first).sub(integer(1)), last.add(last).add(integer(1)))
	for i := 1; i < len(edges); i++ {
		samples = append(samples, edges[i-1].add(edges[i]).div(integer(2)))
	}
	return samples
}

// order compares real numbers. If it cannot, the whole comparison is given up.
func (c *comparison) order(x, y number) int {
	if c.budget -= costOfStep + (x.size()+y.size())/256; c.budget > 0 {
		if d := x.sub(y); d.isReal() {
			return d.sign()
		}
	}
	c.budget = 0
	return 0
}

func (c *comparison) region(n *node) *region {
	switch n.op {
	case opReals:
		return &region{contains: func(number) bool { return true }}
	case opTuple:
		return c.interval(n)
	case opRelation:
		if name, value := n.assignment(); name != nil {
			return c.region(value)
		}
		return c.solve(n)
	case opSetOp:
		return combine(n.text, c.region(n.args[0]), c.region(n.args[1]))
	case opSet, opList:
		return c.listed(n)
	}
	if v := c.value(n); v.isReal() {
		return &region{edges: []number{v}, contains: func(x number) bool { return c.order(x, v) == 0 }}
	}
	return nil
}

func combine(how string, a, b *region) *region {
	if a == nil || b == nil {
		return nil
	}
	return &region{edges: slices.Concat(a.edges, b.edges), contains: func(x number) bool {
		if how == `\cup` {
			return a.contains(x) || b.contains(x)
		}
		return a.contains(x) && b.contains(x) == (how == `\cap`)
	}}
}

// listed joins the items. Inequalities that are not joined by "or" must all
// hold, unless only commas join them and they cannot, as in "x < 1, x > 3".
func (c *comparison) listed(n *node) *region {
	some, all := &region{contains: func(number) bool { return false }}, c.region(&node{op: opReals})
	conditions := n.op == opList && n.text != "or"
	for _, item := range members(n) {
		r := c.region(item)
		if r == nil || n.op == opSet && item.op == opTuple {
			return nil
		}
		some, all = combine(`\cup`, some, r), combine(`\cap`, all, r)
		conditions = conditions && item.op == opRelation && item.text != "="
	}
	// In "x ≠ 1, 2", the second number is not a member.
	if len(n.args) > 1 && n.args[0].text == `\ne` && n.args[1].op != opRelation {
		return nil
	}
	if conditions && slices.ContainsFunc(c.samples(all), all.contains) {
		return all
	}
	if conditions && n.text == "and" {
		return nil
	}
	return some
}

func (c *comparison) interval(n *node) *region {
	if len(n.args) != 2 {
		return nil
	}
	r := c.region(&node{op: opReals})
	for i, end := range n.args {
		if i == 0 && end.op == opSign && end.text == "-" && end.args[0].op == opInfinity || i == 1 && end.op == opInfinity {
			continue
		}
		v, inward, closed := c.value(end), 1-2*i, n.text[i] == "[]"[i]
		if !v.isReal() {
			return nil
		}
		r = combine(`\cap`, r, &region{edges: []number{v}, contains: func(x number) bool {
			side := c.order(x, v)
			return side == inward || side == 0 && closed
		}})
	}
	if len(r.edges) == 2 && c.order(r.edges[0], r.edges[1]) >= 0 {
		return nil
	}
	return r
}

// solve handles relations in one unknown whose sides are linear, or the
// absolute value of something linear against a constant.
func (c *comparison) solve(n *node) *region {
	if cases := expandSigns(n); len(cases) > 1 { // x ≠ ±1 excludes both
		return c.listed(newNode(opList, "", cases...))
	}
	unknowns := n.unknowns()
	if len(unknowns) != 1 {
		return nil
	}
	at := func(f *node, x number) number {
		return (&point{comparison: c, fixed: map[string]number{unknowns[0]: x}}).eval(f)
	}
	r := c.region(&node{op: opReals})
	for _, l := range links(n) {
		holds := map[string][]int{"<": {-1}, "<=": {-1, 0}, "=": {0}, `\ne`: {-1, 1}}[l.sign]
		part := &region{contains: func(x number) bool { return slices.Contains(holds, c.order(at(l.left, x), at(l.right, x))) }}
		for _, line := range lines(l) {
			start := at(line, integer(0))
			slope := at(line, integer(1)).sub(start)
			root := start.div(slope).neg()
			if holds == nil || !root.isReal() || !isLinear(line) {
				return nil
			}
			part.edges = append(part.edges, root)
		}
		r = combine(`\cap`, r, part)
	}
	return r
}

// lines returns the expressions at whose zeros a link can change.
func lines(l link) []*node {
	for _, side := range [][2]*node{{l.left, l.right}, {l.right, l.left}} {
		if side[0].op == opFunction && side[0].text == "abs" && !side[1].varies {
			return []*node{subtract(side[0].args[0], side[1]), newNode(opAdd, "", side[0].args[0], side[1])}
		}
	}
	return []*node{l.difference()}
}

func isLinear(n *node) bool {
	switch n.op {
	case opVariable, opApply:
		return true
	case opSign:
		return isLinear(n.args[0])
	case opAdd:
		return isLinear(n.args[0]) && isLinear(n.args[1])
	case opMultiply:
		return !n.args[0].varies && isLinear(n.args[1]) || !n.args[1].varies && isLinear(n.args[0])
	case opDivide:
		return !n.args[1].varies && isLinear(n.args[0])
	}
	return !n.varies
}
