package main

import "math"

const signBit = 1 << 31

// tanhFactors returns x, clamped, and a slope whose product is s·tanh(s·x) within
// 5e-5. It is the minimax rational function of degree 5 over 4 on [−5, 5], divided
// out so that it needs few multiplications:
//
//	slope = k + a·(x² + b)/(x⁴ + c·x² + d)
func (f *formula) tanhFactors(x value, s float64) (clamped, slope value) {
	const (
		limit      = 5
		p0, p1, p2 = 0.9998101187341195, 0.10172276998463127, 0.0006549330749838603
		q1, q2     = 0.4345036353028332, 0.012639071062652519 // after a constant term of 1

		k, c, d = p2 / q2, q1 / q2, 1 / q2
		a       = p1/q2 - k*c
		b       = (p0/q2 - k*d) / a
	)
	s2 := s * s
	x = f.clamp(x, -limit/s, limit/s)
	square := f.mul(x, x)
	ratio := f.div(f.polynomial(square, b/s2, 1), f.polynomial(square, d/(s2*s2), c/s2, 1))
	return x, f.polynomial(ratio, k*s2, a)
}

func (f *formula) tanh(x value) value { return f.mul(f.tanhFactors(x, 1)) }

func (f *formula) sigmoid(x value) value {
	x, slope := f.tanhFactors(x, 0.5)
	return f.fma(x, slope, f.number(0.5))
}

// The slopes of tanh and the sigmoid, from their values.
func (f *formula) tanhSlope(y value) value    { return f.oneMinus(f.mul(y, y)) }
func (f *formula) sigmoidSlope(y value) value { return f.mul(y, f.oneMinus(y)) }

// exp returns eˣ as 2ⁿ·eʳ with |r| ≤ ln 2 / 2, for x clamped to ±87.
func (f *formula) exp(x value) value {
	const (
		rounder = 1.5*(1<<23) + 127 // leaves n's biased exponent in the low bits
		ln2High = 0.693359375       // short enough for n·ln2High to be exact
	)
	x = f.clamp(x, -87, 87)
	biased := f.fma(x, f.number(math.Log2E), f.number(rounder))
	n := f.sub(biased, f.number(rounder))
	r := f.fma(n, f.number(ln2High-math.Ln2), f.fma(n, f.number(-ln2High), x))
	series := f.polynomial(r, 1, 1, 1.0/2, 1.0/6, 1.0/24, 1.0/120, 1.0/720)
	return f.mul(series, f.shift(opShiftLeft, biased, 23))
}

// log returns ln x for a positive normal x = 2ⁿ·m with √½ ≤ m < √2.
func (f *formula) log(x value) value {
	n := f.shift(opShiftSigned, f.do(opIntSub, x, f.number(math.Sqrt2/2)), 23)
	m := f.do(opIntSub, x, f.shift(opShiftLeft, n, 23))
	t := f.div(f.sub(m, f.number(1)), f.add(m, f.number(1)))
	logM := f.mul(t, f.polynomial(f.mul(t, t), 2, 2.0/3, 2.0/5, 2.0/7))
	return f.fma(f.do(opToFloat, n), f.number(math.Ln2), logM)
}

// sin returns sin x for |x| ≤ π/2.
func (f *formula) sin(x value) value {
	return f.mul(x, f.polynomial(f.mul(x, x), 1, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800))
}

// hash scrambles 32 bits, by Chris Wellons's lowbias32.
func (f *formula) hash(x value) value {
	fold := func(x value, bits int) value { return f.do(opXor, x, f.shift(opShiftRight, x, bits)) }
	x = f.do(opIntMul, fold(x, 16), f.bits(0x7feb352d))
	x = f.do(opIntMul, fold(x, 15), f.bits(0x846ca68b))
	return fold(x, 16)
}

// uniform turns random bits into a number strictly between 0 and 1.
func (f *formula) uniform(random value) value {
	whole := f.do(opToFloat, f.shift(opShiftRight, random, 9))
	return f.fma(whole, f.number(0x1p-23), f.number(0x1p-24))
}
