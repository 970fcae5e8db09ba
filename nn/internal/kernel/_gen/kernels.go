package main

import "math"

// A rowKernel applies a formula to every block of every row of its operands.
// The Go twin of the same name, in package kernel, says what it computes.
type rowKernel struct {
	name    string
	formula func(*formula)
	applies func(spec) bool
}

func rowKernels() []rowKernel {
	return []rowKernel{
		{"copyRows", unary(func(_ *formula, x value) value { return x }), everywhere},
		{"add", binary((*formula).add), everywhere},
		{"multiply", binary((*formula).mul), everywhere},
		{"addSquares", binary(func(f *formula, a, b value) value { return f.fma(b, b, a) }), everywhere},
		{"exp", unary((*formula).exp), everywhere},
		{"normal", normal, everywhere},
		{"gelu", unary(gelu), everywhere},
		{"geluBackward", binary(geluBackward), everywhere},
		{"lstmForward", lstmForward, everywhere},
		{"lstmBackward", lstmBackward, everywhere},
		{"gruForward", gruForward, everywhere},
		{"gruBackward", gruBackward, everywhere},
		{"bernoulli", noise(bernoulli), everywhere},
		{"gaussian", noise(gaussian), everywhere},
		{"adamW", adamW, everywhere},
		{"addScaled", addScaled, everywhere},
		{"addProduct", addProduct, everywhere},
		{"maximum", binary(func(f *formula, a, b value) value { return f.do(opMax, a, b) }), everywhere},
		{"squash", unary((*formula).squash), everywhere},
		{"tokenise", tokenise, everywhere},
		{"tally", tally, everywhere},
		{"deviate", deviate, everywhere},
		{"tallyBackward", tallyBackward, everywhere},
		{"narrow", narrow, withBF16},
		{"pairRows", binary(func(f *formula, a, b value) value { return f.do(opPair, a, b) }), withBF16},
		{"pairAndAddRows", pairAndAddRows, withBF16},
	}
}

func unary(fn func(*formula, value) value) func(*formula) {
	return func(f *formula) {
		dst, x := f.operand(), f.operand()
		f.store(dst, fn(f, f.load(x)))
	}
}

func binary(fn func(*formula, value, value) value) func(*formula) {
	return func(f *formula) {
		dst, a, b := f.operand(), f.operand(), f.operand()
		f.store(dst, fn(f, f.load(a), f.load(b)))
	}
}

func narrow(f *formula) {
	dst, x := f.operandOf(block/2), f.operand()
	f.push(step{op: opStoreHalf, operand: int(dst), in: []value{f.do(opNarrow, f.load(x))}})
}

func pairAndAddRows(f *formula) {
	dst, even, odd, sums := f.operand(), f.operand(), f.operand(), f.operand()
	a, b := f.load(even), f.load(odd)
	f.store(sums, f.add(f.load(sums), f.add(a, b)))
	f.store(dst, f.do(opPair, a, b))
}

// normal uses formula 26.2.17 of Abramowitz and Stegun for the tail.
func normal(f *formula) {
	cdf, pdf, operandZ := f.operand(), f.operand(), f.operand()
	z := f.load(operandZ)
	density := f.exp(f.fma(f.mul(z, z), f.number(-0.5), f.number(-math.Log(2*math.Pi)/2)))
	f.store(pdf, density)
	sign := f.do(opAnd, z, f.bits(signBit))
	t := f.div(f.number(1), f.polynomial(f.do(opXor, z, sign), 1, 0.2316419))
	series := f.mul(t, f.polynomial(t, 0.319381530, -0.356563782, 1.781477937, -1.821255978, 1.330274429))
	fromMiddle := f.sub(f.number(0.5), f.mul(density, series))
	f.store(cdf, f.add(f.number(0.5), f.do(opXor, fromMiddle, sign)))
}

// GELU in its tanh form is x·sigmoid(x·(geluLinear + geluCubic·x²)).
const (
	geluLinear = 2 * math.Sqrt2 / math.SqrtPi
	geluCubic  = 0.044715 * geluLinear
)

func geluGate(f *formula, x value) value {
	return f.sigmoid(f.mul(x, f.polynomial(f.mul(x, x), geluLinear, geluCubic)))
}

func gelu(f *formula, x value) value { return f.mul(x, geluGate(f, x)) }

func geluBackward(f *formula, x, dy value) value {
	// The gate is flat beyond this, and x³ would magnify what is left of its slope.
	x = f.clamp(x, -4.6, 4.6)
	gate := geluGate(f, x)
	inner := f.mul(x, f.polynomial(f.mul(x, x), geluLinear, 3*geluCubic))
	return f.mul(dy, f.fma(f.sigmoidSlope(gate), inner, gate))
}

// The parts of a block of gates.
const (
	lstmInput, lstmForget, lstmCandidate, lstmOutput = 0, 1, 2, 3
	gruReset, gruUpdate, gruCandidate                = 0, 1, 2
)

func lstmForward(f *formula) {
	output, memory, gates, before := f.operand(), f.operand(), f.operandOf(4*block), f.operand()
	gate := func(part int, activate func(value) value) value {
		return f.storePart(gates, part, activate(f.loadPart(gates, part)))
	}
	written := f.mul(gate(lstmInput, f.sigmoid), gate(lstmCandidate, f.tanh))
	c := f.store(memory, f.fma(gate(lstmForget, f.sigmoid), f.load(before), written))
	f.store(output, f.mul(gate(lstmOutput, f.sigmoid), f.tanh(c)))
}

func lstmBackward(f *formula) {
	dCarry, dGates := f.operand(), f.operandOf(4*block)
	dLater, dAbove := f.operand(), f.operand()
	memory, gates, before := f.operand(), f.operandOf(4*block), f.operand()

	squashed := f.tanh(f.load(memory))
	dh := f.add(f.load(dLater), f.load(dAbove))
	o := f.loadPart(gates, lstmOutput)
	f.storePart(dGates, lstmOutput, f.mul(f.mul(dh, squashed), f.sigmoidSlope(o)))
	dc := f.fma(f.mul(dh, o), f.tanhSlope(squashed), f.load(dCarry))

	i, g := f.loadPart(gates, lstmInput), f.loadPart(gates, lstmCandidate)
	f.storePart(dGates, lstmInput, f.mul(f.mul(dc, g), f.sigmoidSlope(i)))
	f.storePart(dGates, lstmCandidate, f.mul(f.mul(dc, i), f.tanhSlope(g)))
	forget := f.loadPart(gates, lstmForget)
	f.storePart(dGates, lstmForget, f.mul(f.mul(dc, f.load(before)), f.sigmoidSlope(forget)))
	f.store(dCarry, f.mul(dc, forget))
}

func gruForward(f *formula) {
	output, memory, gates, before := f.operand(), f.operand(), f.operandOf(3*block), f.operand()
	recurrent := f.operandOf(3 * block)
	gate := func(part int) value {
		return f.storePart(gates, part, f.sigmoid(f.add(f.loadPart(gates, part), f.loadPart(recurrent, part))))
	}
	r, z := gate(gruReset), gate(gruUpdate)
	recalled := f.store(memory, f.loadPart(recurrent, gruCandidate))
	n := f.storePart(gates, gruCandidate, f.tanh(f.fma(r, recalled, f.loadPart(gates, gruCandidate))))
	f.store(output, f.fma(z, f.sub(f.load(before), n), n))
}

func gruBackward(f *formula) {
	dCarry, dGates := f.operand(), f.operandOf(3*block)
	dLater, dAbove := f.operand(), f.operand()
	memory, gates, before := f.operand(), f.operandOf(3*block), f.operand()
	dRecurrent := f.operandOf(3 * block)
	storeBoth := func(part int, v value) { f.storePart(dRecurrent, part, f.storePart(dGates, part, v)) }

	dh := f.add(f.add(f.load(dLater), f.load(dAbove)), f.load(dCarry))
	z, n := f.loadPart(gates, gruUpdate), f.loadPart(gates, gruCandidate)
	f.store(dCarry, f.mul(dh, z))
	storeBoth(gruUpdate, f.mul(f.mul(dh, f.sub(f.load(before), n)), f.sigmoidSlope(z)))
	dn := f.storePart(dGates, gruCandidate, f.mul(f.mul(dh, f.oneMinus(z)), f.tanhSlope(n)))
	r := f.loadPart(gates, gruReset)
	f.storePart(dRecurrent, gruCandidate, f.mul(dn, r))
	storeBoth(gruReset, f.mul(f.mul(dn, f.load(memory)), f.sigmoidSlope(r)))
}

// noise hashes each row's key with each column's salt, so that a row's values
// depend on nothing else.
func noise(draw func(*formula, value) value) func(*formula) {
	return func(f *formula) {
		dst, salts, keys := f.operand(), f.operand(), f.operandOf(0)
		f.store(dst, draw(f, f.hash(f.do(opIntAdd, f.load(salts), f.rowScalar(keys)))))
	}
}

func bernoulli(f *formula, random value) value {
	const rate, scale = 0, 1
	kept := f.shift(opShiftSigned, f.sub(f.scalar(rate), f.uniform(random)), 31)
	return f.do(opAnd, kept, f.scalar(scale))
}

// gaussian is the Box–Muller transform, with half a turn of the sine.
func gaussian(f *formula, random value) value {
	const spread = 0
	radius := f.do(opSqrt, f.mul(f.number(-2), f.log(f.uniform(random))))
	angle := f.polynomial(f.uniform(f.hash(random)), -math.Pi/2, math.Pi)
	return f.fma(f.mul(radius, f.sin(angle)), f.scalar(spread), f.number(1))
}

func adamW(f *formula) {
	const scale, rate1, rate2, stepSize, epsilon, keep, averageRate = 0, 1, 2, 3, 4, 5, 6
	weights, first, second, average, gradient := f.operand(), f.operand(), f.operand(), f.operand(), f.operand()
	approach := func(o operand, target value, rate int) value {
		old := f.load(o)
		return f.store(o, f.fma(f.sub(target, old), f.scalar(rate), old))
	}
	g := f.mul(f.load(gradient), f.scalar(scale))
	m, v := approach(first, g, rate1), approach(second, f.mul(g, g), rate2)
	move := f.div(f.mul(m, f.scalar(stepSize)), f.add(f.do(opSqrt, v), f.scalar(epsilon)))
	w := f.store(weights, f.sub(f.mul(f.load(weights), f.scalar(keep)), move))
	approach(average, w, averageRate)
}
