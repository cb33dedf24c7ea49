package formula

import (
	"math"
	"math/big"
	"math/cmplx"
	"sync"
)

const (
	// Irrational values are computed to precision bits, and trusted to
	// trusted bits, which is 77 digits. The rest absorbs rounding.
	precision = 384
	trusted   = 256
	// nothing is the magnitude of zero.
	nothing = math.MinInt32
)

// A precise is an immutable complex number. The standard library has no exp
// or log beyond 53 bits, and those two give all the other functions.
type precise struct{ re, im *big.Float }

func newFloat() *big.Float { return new(big.Float).SetPrec(precision) }

func fromComplex(z complex128) precise {
	return precise{newFloat().SetFloat64(real(z)), newFloat().SetFloat64(imag(z))}
}

var pi = sync.OnceValue(func() precise { return precise{fromComplex(-1).log().im, newFloat()} })

func bitsOf(x *big.Float) int {
	if x.Sign() == 0 {
		return nothing
	}
	return x.MantExp(nil)
}

// magnitude is about the binary logarithm of |z|.
func (z precise) magnitude() int { return max(bitsOf(z.re), bitsOf(z.im)) }

// without zeroes the parts that are only rounding, next to a number of that magnitude.
func (z precise) without(magnitude int) precise {
	for _, part := range []**big.Float{&z.re, &z.im} {
		if bitsOf(*part) < magnitude-trusted {
			*part = newFloat()
		}
	}
	return z
}

func (z precise) add(w precise) precise {
	return precise{newFloat().Add(z.re, w.re), newFloat().Add(z.im, w.im)}
}

func (z precise) neg() precise { return precise{newFloat().Neg(z.re), newFloat().Neg(z.im)} }

func (z precise) mul(w precise) precise {
	re, im := newFloat().Mul(z.re, w.re), newFloat().Mul(z.re, w.im)
	if z.im.Sign() != 0 {
		re.Sub(re, newFloat().Mul(z.im, w.im))
		im.Add(im, newFloat().Mul(z.im, w.re))
	}
	return precise{re, im}
}

func (z precise) conjugate() precise { return precise{z.re, newFloat().Neg(z.im)} }

// div needs a divisor that is not zero.
func (z precise) div(w precise) precise {
	if w.im.Sign() != 0 {
		z, w = z.mul(w.conjugate()), w.mul(w.conjugate())
	}
	return precise{newFloat().Quo(z.re, w.re), newFloat().Quo(z.im, w.re)}
}

// shift multiplies by a power of two.
func (z precise) shift(bits int) precise {
	return precise{newFloat().SetMantExp(z.re, bits), newFloat().SetMantExp(z.im, bits)}
}

// exp sums the Taylor series of a small fraction of z, and squares that back.
func (z precise) exp() precise {
	halvings := max(z.magnitude()+16, 0)
	z = z.shift(-halvings)
	sum, term := fromComplex(1), fromComplex(1)
	for n := 1.0; term.magnitude() > -precision; n++ {
		term = term.mul(z).div(fromComplex(complex(n, 0)))
		sum = sum.add(term)
	}
	for range halvings {
		sum = sum.mul(sum)
	}
	return sum
}

// log returns the principal value, for z other than zero. Each of Halley's
// steps triples the digits of the first guess.
func (z precise) log() precise {
	small := z.shift(-z.magnitude())
	re, _ := small.re.Float64()
	im, _ := small.im.Float64()
	if z.im.Sign() == 0 {
		im = 0 // not -0, which is across the cut
	}
	w := fromComplex(cmplx.Log(complex(re, im)) + complex(float64(z.magnitude())*math.Ln2, 0))
	for range 2 {
		power := w.exp()
		w = w.add(z.add(power.neg()).div(z.add(power)).shift(1))
	}
	return w
}
