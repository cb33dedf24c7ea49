package formula

import "slices"

// maxEntry bounds the nodes in an entry that matrix arithmetic builds.
const maxEntry = 1000

// entries returns the rows of a matrix, or of a sum or product of matrices.
// It returns nil for anything else.
func (c *comparison) entries(n *node) [][]*node {
	if n.op == opMatrix {
		rows := make([][]*node, len(n.args))
		for i, row := range n.args {
			rows[i] = row.args
		}
		return rows
	}
	if !slices.Contains([]op{opSign, opAdd, opMultiply, opDivide}, n.op) {
		return nil
	}
	x := c.entries(n.args[0])
	var y [][]*node
	if len(n.args) > 1 {
		y = c.entries(n.args[1])
	}
	switch {
	case x != nil && y == nil && n.op != opAdd:
		return c.build(len(x), len(x[0]), func(i, j int) *node { return n.with(append([]*node{x[i][j]}, n.args[1:]...)) })
	case x == nil && y != nil && n.op == opMultiply:
		return c.build(len(y), len(y[0]), func(i, j int) *node { return n.with([]*node{n.args[0], y[i][j]}) })
	case x == nil || y == nil:
		return nil
	case n.op == opAdd && len(x) == len(y) && len(x[0]) == len(y[0]):
		return c.build(len(x), len(x[0]), func(i, j int) *node { return n.with([]*node{x[i][j], y[i][j]}) })
	case n.op == opMultiply && len(x[0]) == len(y):
		return c.build(len(x), len(y[0]), func(i, j int) *node {
			sum := integerNode(0)
			for k := range y {
				sum = newNode(opAdd, "", sum, n.with([]*node{x[i][k], y[k][j]}))
			}
			return sum
		})
	}
	return nil
}

func (c *comparison) build(rows, columns int, entry func(i, j int) *node) [][]*node {
	m := make([][]*node, rows)
	for i := range m {
		for j := range columns {
			e := entry(i, j)
			if c.budget -= costOfStep; e.size > maxEntry || c.budget <= 0 {
				return nil
			}
			m[i] = append(m[i], e)
		}
	}
	return m
}

// sameMatrix compares a and b, whose entries are x and y. A single row or
// column also equals a tuple.
func (c *comparison) sameMatrix(x, y [][]*node, a, b *node) bool {
	if x != nil && y != nil {
		return slices.EqualFunc(x, y, c.inOrder)
	}
	if x == nil {
		x, b = y, a
	}
	return b.op == opTuple && (b.text == "()" || b.text == "[]") && (len(x) == 1 || len(x[0]) == 1) && c.inOrder(slices.Concat(x...), b.args)
}
