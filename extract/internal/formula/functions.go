package formula

import "math/big"

// maxFactorial keeps a factorial within maxBits.
const maxFactorial = 3000

// A function returns unknown for the wrong number of arguments.
type function func(args []number) number

func unary(f func(number) number) function {
	return func(args []number) number {
		if len(args) != 1 || !args[0].known() {
			return unknown
		}
		return f(args[0])
	}
}

func reciprocal(x number) number { return integer(1).div(x) }

func sinh(x number) number { e := x.exp(); return e.sub(reciprocal(e)).div(integer(2)) }
func cosh(x number) number { e := x.exp(); return e.add(reciprocal(e)).div(integer(2)) }
func sin(x number) number  { return sinh(x.mul(imaginary)).div(imaginary) }
func cos(x number) number  { return cosh(x.mul(imaginary)) }

func arcsin(x number) number {
	return x.mul(imaginary).add(integer(1).sub(x.mul(x)).sqrt()).log().div(imaginary)
}

func arccos(x number) number { return nearly(pi().shift(-1)).sub(arcsin(x)) }

func arctan(x number) number { return arcsin(x.div(integer(1).add(x.mul(x)).sqrt())) }

// logarithm takes a base as its second argument, and is to base 10 without one.
func logarithm(args []number) number {
	if args = append(args, integer(10)); len(args) > 3 {
		return unknown
	}
	return args[0].log().div(args[1].log())
}

func factorial(step int64) function {
	return unary(func(x number) number {
		n, ok := x.small(maxFactorial)
		if !ok || n < 0 {
			return unknown
		}
		product := big.NewInt(1)
		for ; n > 1; n -= step {
			product.Mul(product, big.NewInt(n))
		}
		return exactly(new(big.Rat).SetInt(product))
	})
}

func binomial(args []number) number {
	if len(args) != 2 {
		return unknown
	}
	n, wholeN := args[0].small(1 << 40)
	k, wholeK := args[1].small(1 << 40)
	switch {
	case !wholeN || !wholeK || n < 0 || min(k, n-k) > maxFactorial/2:
		return unknown
	case k < 0 || k > n:
		return integer(0)
	}
	return exactly(new(big.Rat).SetInt(new(big.Int).Binomial(n, k)))
}

var functions = map[string]function{
	"sin": unary(sin), "cos": unary(cos), "sinh": unary(sinh), "cosh": unary(cosh),
	"tan":  unary(func(x number) number { return sin(x).div(cos(x)) }),
	"cot":  unary(func(x number) number { return cos(x).div(sin(x)) }),
	"sec":  unary(func(x number) number { return reciprocal(cos(x)) }),
	"csc":  unary(func(x number) number { return reciprocal(sin(x)) }),
	"tanh": unary(func(x number) number { return sinh(x).div(cosh(x)) }),

	"arcsin": unary(arcsin), "arccos": unary(arccos), "arctan": unary(arctan),
	"asin": unary(arcsin), "acos": unary(arccos), "atan": unary(arctan),

	"exp": unary(number.exp), "ln": unary(number.log), "log": logarithm, "lg": logarithm,

	"abs": unary(number.abs), "floor": unary(number.floor),
	"ceil":      unary(func(x number) number { return x.neg().floor().neg() }),
	"factorial": factorial(1), "factorial!": factorial(2), "binomial": binomial,
}
