package formula

import "math/big"

const (
	// maxBits bounds an exact number: 2025! fits.
	maxBits = 1 << 15
	// maxMagnitude bounds the binary exponent of one that is not exact.
	maxMagnitude = 1 << 15
)

// A number is an exact rational, a precise complex value, or else unknown:
// undefined, or too large to compute. Whatever uses an unknown is unknown.
type number struct {
	exact *big.Rat
	z     precise
}

var unknown number

func integer(n int64) number { return number{exact: big.NewRat(n, 1)} }

func exactly(r *big.Rat) number {
	if max(r.Num().BitLen(), r.Denom().BitLen()) > maxBits {
		return unknown
	}
	return number{exact: r}
}

func nearly(z precise) number {
	switch m := z.magnitude(); {
	case m == nothing:
		return integer(0)
	case m > maxMagnitude || m < -maxMagnitude:
		return unknown
	default:
		return number{z: z.without(m)}
	}
}

func (x number) known() bool { return x.exact != nil || x.z.re != nil }

func (x number) isZero() bool { return x.exact != nil && x.exact.Sign() == 0 }

func (x number) isReal() bool { return x.exact != nil || x.known() && x.z.im.Sign() == 0 }

// sign is that of a known number's real part.
func (x number) sign() int {
	if x.exact != nil {
		return x.exact.Sign()
	}
	return x.z.re.Sign()
}

func (x number) precise() precise {
	if x.exact != nil {
		return precise{newFloat().SetRat(x.exact), newFloat()}
	}
	return x.z
}

// size is the number of bits in an exact number.
func (x number) size() int {
	if x.exact == nil {
		return 0
	}
	return x.exact.Num().BitLen() + x.exact.Denom().BitLen()
}

// whole returns x if it is an integer, or else nil.
func (x number) whole() *big.Int {
	if x.exact != nil && x.exact.IsInt() {
		return x.exact.Num()
	}
	if x.exact != nil || !x.isReal() || x.z.magnitude() > trusted/2 {
		return nil
	}
	nearest, _ := newFloat().Add(x.z.re, big.NewFloat(0.5*float64(x.sign()))).Int(nil)
	if !x.equals(number{exact: new(big.Rat).SetInt(nearest)}) {
		return nil
	}
	return nearest
}

// small returns x if it is an integer of at most limit in size.
func (x number) small(limit int64) (int64, bool) {
	n := x.whole()
	if n == nil || n.CmpAbs(big.NewInt(limit)) > 0 {
		return 0, false
	}
	return n.Int64(), true
}

func (x number) equals(y number) bool {
	if x.exact != nil && y.exact != nil {
		return x.exact.Cmp(y.exact) == 0
	}
	return x.sub(y).isZero()
}

func (x number) neg() number { return x.mul(integer(-1)) }

func (x number) sub(y number) number { return x.add(y.neg()) }

func (x number) add(y number) number {
	switch {
	case !x.known() || !y.known():
		return unknown
	case x.exact != nil && y.exact != nil:
		return exactly(new(big.Rat).Add(x.exact, y.exact))
	}
	a, b := x.precise(), y.precise()
	larger, smaller := max(a.magnitude(), b.magnitude()), min(a.magnitude(), b.magnitude())
	if smaller != nothing && larger-smaller > trusted-16 { // a term would be lost
		return unknown
	}
	return nearly(a.add(b).without(larger))
}

func (x number) mul(y number) number {
	switch {
	case !x.known() || !y.known():
		return unknown
	case x.exact != nil && y.exact != nil:
		return exactly(new(big.Rat).Mul(x.exact, y.exact))
	}
	return nearly(x.precise().mul(y.precise()))
}

func (x number) div(y number) number {
	switch {
	case !x.known() || !y.known() || y.isZero():
		return unknown
	case x.exact != nil && y.exact != nil:
		return exactly(new(big.Rat).Quo(x.exact, y.exact))
	}
	return nearly(x.precise().div(y.precise()))
}

// raised returns x to a whole power.
func (x number) raised(power *big.Int) number {
	n := new(big.Int).Abs(power)
	switch {
	case !x.known() || x.isZero() && power.Sign() <= 0:
		return unknown
	case power.Sign() < 0:
		return integer(1).div(x.raised(n))
	case x.exact != nil:
		// At least this many bits are added by each factor.
		growth := max(x.exact.Num().BitLen(), x.exact.Denom().BitLen()) - 1
		if growth > 0 && n.Cmp(big.NewInt(int64(maxBits/growth))) > 0 {
			return unknown
		}
		if growth == 0 && n.Sign() > 0 { // 0, 1 or -1: only parity matters
			n.SetInt64(2 - int64(n.Bit(0)))
		}
		result := new(big.Rat).SetInt64(1).Set(x.exact) // powers of coprime numbers need no reducing
		result.Num().Exp(result.Num(), n, nil)
		if !result.IsInt() {
			result.Denom().Exp(result.Denom(), n, nil)
		}
		return exactly(result)
	case n.BitLen() > 40:
		return unknown
	}
	result := integer(1)
	for bit := n.BitLen() - 1; bit >= 0; bit-- {
		if result = result.mul(result); n.Bit(bit) == 1 {
			result = result.mul(x)
		}
	}
	return result
}

func (x number) exp() number {
	if !x.known() {
		return unknown
	}
	// For a tiny x, the result could not be told from 1.
	if m := x.precise().magnitude(); m > 15 || m != nothing && m < -100 {
		return unknown
	}
	return nearly(x.precise().exp())
}

func (x number) log() number {
	switch fromOne := x.sub(integer(1)); {
	case !x.known() || x.isZero():
		return unknown
	case fromOne.isZero():
		return integer(0)
	case fromOne.known() && fromOne.precise().magnitude() < -100:
		return unknown
	}
	return nearly(x.precise().log())
}

func (x number) sqrt() number {
	switch {
	case !x.isReal():
		return x.log().div(integer(2)).exp()
	case x.sign() < 0:
		return x.neg().sqrt().mul(imaginary)
	}
	return nearly(precise{newFloat().Sqrt(x.precise().re), newFloat()})
}

func (x number) abs() number {
	switch {
	case !x.known():
		return unknown
	case !x.isReal():
		return x.mul(nearly(x.z.conjugate())).sqrt()
	case x.sign() < 0:
		return x.neg()
	}
	return x
}

func (x number) floor() number {
	switch n := x.whole(); {
	case n != nil:
		return exactly(new(big.Rat).SetInt(n))
	case !x.isReal() || x.exact == nil && x.z.magnitude() > trusted/2:
		return unknown
	case x.exact == nil:
		x.exact, _ = x.z.re.Rat(nil)
	}
	return exactly(new(big.Rat).SetInt(new(big.Int).Div(x.exact.Num(), x.exact.Denom())))
}

var imaginary = number{z: fromComplex(1i)}
