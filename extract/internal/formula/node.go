package formula

import (
	"crypto/sha256"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

type op int

const (
	// Expressions, which have a value.
	opNumber   op = iota // text is its spelling
	opConstant           // pi, e or i
	opVariable           // text is its name, and args its subscripts
	opApply              // an unknown function, such as f(x)
	opFunction           // one in functions
	opMarked             // text is the mark: % or \degree, or _ for a numeral in another base with its digits as a second argument
	opSign               // text is -, \pm or \mp
	opAdd                // two terms
	opMultiply           // two factors
	opDivide             // a numerator and a denominator
	opPower              // a base and an exponent
	opSeries             // text is \sum or \prod; args are the index, its bounds and the term
	opInfinity
	opWord    // text is the words in lower case
	opLabeled // a value with units or nouns
	opRatio   // or a time of day
	opTuple   // text is its brackets; a pair may be an interval
	opMatrix  // its rows, as tuples
	opList    // without brackets; text is "and" or "or" if that separates it
	opSet
	opReals
	opSetOp     // text is \cup, \cap or \setminus
	opRelation  // text is the signs between the members, with spaces
	opEstimated // an exact value, and the decimal that follows it after ≈
)

// A node is immutable. Two nodes with the same key are the same formula.
type node struct {
	op   op
	text string
	args []*node
	key  string

	value  *big.Rat // of a number
	places int      // of a number: the digits after its point
	label  label
	// varies says that it has a variable in it.
	varies bool
	// size counts the nodes below it.
	size int
}

func newNode(op op, text string, args ...*node) *node {
	n := &node{op: op, text: text, args: args, varies: op == opVariable || op == opApply}
	var key strings.Builder
	key.WriteString(strconv.Itoa(int(op)) + strconv.Quote(text) + "(")
	for _, a := range args {
		key.WriteString(a.key)
		n.varies, n.size = n.varies || a.varies, n.size+1+a.size
	}
	n.key = shortKey(key.String() + ")")
	return n
}

// shortKey keeps keys from growing with the depth of a tree.
func shortKey(key string) string {
	if len(key) <= 2*sha256.Size {
		return key
	}
	sum := sha256.Sum256([]byte(key))
	return "@" + string(sum[:])
}

func numberNode(text string, value *big.Rat) *node {
	// The spelling matters only to clocks and rounding, so it is not in the key.
	return &node{op: opNumber, text: text, value: value, key: shortKey("#" + value.Num().Text(16) + "/" + value.Denom().Text(16) + ";")}
}

func integerNode(n int64) *node { return numberNode(strconv.FormatInt(n, 10), big.NewRat(n, 1)) }

func negate(n *node) *node { return newNode(opSign, "-", n) }

func subtract(a, b *node) *node { return newNode(opAdd, "", a, negate(b)) }

// with returns n with other arguments.
func (n *node) with(args []*node) *node {
	changed := newNode(n.op, n.text, args...)
	changed.label = n.label
	return changed
}

// isDigits reports whether n is a whole number written as plain digits.
func (n *node) isDigits() bool { return n.op == opNumber && countDigits(n.text) == len(n.text) }

// walk visits n and, where visit returns true, what is below.
func (n *node) walk(visit func(*node) bool) {
	if visit(n) {
		for _, a := range n.args {
			a.walk(visit)
		}
	}
}

// unknowns returns the keys of the variables in n, each once. An unknown
// function's value, such as f(x), counts as one variable.
func (n *node) unknowns() (keys []string) {
	n.walk(func(m *node) bool {
		leaf := m.op == opVariable || m.op == opApply
		if leaf && !slices.Contains(keys, m.key) {
			keys = append(keys, m.key)
		}
		return !leaf && m.varies
	})
	return keys
}

// isName reports whether n only names a quantity, as in x, f(2), sin θ, AB, |AB|, A:B or (p, q).
func (n *node) isName() bool {
	all := func(ok func(*node) bool) bool {
		return !slices.ContainsFunc(n.args, func(a *node) bool { return !ok(a) })
	}
	switch n.op {
	case opVariable, opApply, opWord:
		return true
	case opMultiply: // a segment, or a change such as \Delta x
		return n.args[0].text == "Delta" && n.args[1].isName() ||
			all(func(a *node) bool { return a.isName() && a.text == strings.ToUpper(a.text) })
	case opFunction:
		return all((*node).isName)
	case opRatio, opTuple:
		return all((*node).isName)
	}
	return false
}

// assignment splits "x = 5" or "x ∈ S". For anything else, name is nil and value is n.
func (n *node) assignment() (name, value *node) {
	if n.op != opRelation || n.text != "=" && n.text != `\in` || !n.args[0].isName() {
		return nil, n
	}
	if named := n.args[0].unknowns(); slices.ContainsFunc(n.args[1].unknowns(), func(key string) bool { return slices.Contains(named, key) }) {
		return nil, n
	}
	return n.args[0], n.args[1]
}

// maxSigns is the most ± in one item that are expanded.
const maxSigns = 3

// expandSigns returns n for each choice of its ± signs. They are chosen
// independently, unless a ∓ shows that they go together.
func expandSigns(n *node) []*node {
	signs, linked := 0, false
	n.walk(func(m *node) bool {
		if m.op == opSign && m.text != "-" {
			signs++
			linked = linked || m.text == `\mp`
		}
		return true
	})
	if signs == 0 || signs > maxSigns {
		return []*node{n}
	}
	var all []*node
	for choice := range 1 << signs {
		if !linked || choice == 0 || choice == 1<<signs-1 {
			all = append(all, chooseSigns(n, &choice))
		}
	}
	return all
}

// chooseSigns uses up one bit of choice for each ± or ∓.
func chooseSigns(n *node, choice *int) *node {
	if len(n.args) == 0 {
		return n
	}
	args := make([]*node, len(n.args))
	for i, a := range n.args {
		args[i] = chooseSigns(a, choice)
	}
	if n.op != opSign || n.text == "-" {
		return n.with(args)
	}
	minus := (*choice&1 == 1) == (n.text == `\pm`)
	if *choice >>= 1; minus {
		return negate(args[0])
	}
	return args[0]
}
