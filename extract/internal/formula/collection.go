package formula

import "slices"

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
			if len(ys) == 1 && c.sameAsTuple(a, b) {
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

// sameAsTuple compares a list with (1, 2) or (x, y) = (1, 2). Coordinates go
// in the order of the tuple's names, or else as x, y, z.
func (c *comparison) sameAsTuple(list, other *node) bool {
	names, tuple := other.assignment()
	if tuple.op != opTuple || tuple.text != "()" || list.text == "or" {
		return false
	}
	order := []*node{letter("x"), letter("y"), letter("z")}
	if names != nil && names.op == opTuple {
		order = names.args
	}
	items, named := slices.Clone(list.args), 0
	place := func(item *node) int {
		name, _ := item.assignment()
		return slices.IndexFunc(order, func(n *node) bool { return name != nil && n.key == name.key })
	}
	for _, item := range items {
		if place(item) >= 0 {
			named++
		}
	}
	if named == len(items) {
		slices.SortStableFunc(items, func(a, b *node) int { return place(a) - place(b) })
	}
	return (items[0].op != opRelation || namesDiffer(items)) && c.inOrder(items, tuple.args)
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
