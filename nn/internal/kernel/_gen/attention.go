package main

// The three softmaxes over a block of proposals.
const forMedian, forSpread, forMean = 0, 1, 2

func (f *formula) abs(x value) value { return f.do(opAnd, x, f.bits(signBit-1)) }

func (f *formula) squash(x value) value {
	x = f.clamp(x, -1e4, 1e4)
	return f.div(x, f.do(opSqrt, f.polynomial(f.abs(x), 1, 1, 0.04)))
}

func addScaled(f *formula) {
	dst, a, b := f.operand(), f.operand(), f.operand()
	f.store(dst, f.fma(f.load(b), f.scalar(0), f.load(a)))
}

func addProduct(f *formula) {
	dst, a, b := f.operand(), f.operand(), f.operand()
	f.store(dst, f.fma(f.load(a), f.load(b), f.load(dst)))
}

func tokenise(f *formula) {
	const limit = 0
	kept, tokens, proposals, centres, features := f.operand(), f.operandOf(3*block), f.operand(), f.operand(), f.operand()
	p := f.load(proposals)
	f.store(kept, f.do(opMax, f.mul(f.scalar(limit), f.number(-1)), f.do(opMin, f.scalar(limit), p)))
	f.storePart(tokens, 0, f.squash(p))
	f.storePart(tokens, 1, f.sub(f.squash(f.abs(f.sub(p, f.load(centres)))), f.number(0.5)))
	f.storePart(tokens, 2, f.squash(f.load(features)))
}

func tally(f *formula) {
	proposals, weights, sums := f.operand(), f.operandOf(3*block), f.operandOf(5*block)
	peaks := [3]operand{f.operandOf(0), f.operandOf(0), f.operandOf(0)}
	p := f.load(proposals)
	for softmax, weighted := range []int{forMedian: 3, forSpread: 0, forMean: 4} {
		weight := f.storePart(weights, softmax, f.exp(f.sub(f.loadPart(weights, softmax), f.rowScalar(peaks[softmax]))))
		f.storePart(sums, softmax, f.add(f.loadPart(sums, softmax), weight))
		if softmax != forSpread {
			f.storePart(sums, weighted, f.fma(weight, p, f.loadPart(sums, weighted)))
		}
	}
}

func deviate(f *formula) {
	proposals, weights, sums, medians := f.operand(), f.operandOf(3*block), f.operandOf(2*block), f.operandOf(0)
	gap := f.sub(f.load(proposals), f.rowScalar(medians))
	signed := f.do(opXor, f.loadPart(weights, forSpread), f.do(opAnd, gap, f.bits(signBit)))
	f.storePart(sums, 0, f.fma(signed, gap, f.loadPart(sums, 0)))
	f.storePart(sums, 1, f.add(f.loadPart(sums, 1), signed))
}

func tallyBackward(f *formula) {
	proposals, weights := f.operand(), f.operandOf(3*block)
	var results, slopes [3]operand
	for softmax := range results {
		results[softmax], slopes[softmax] = f.operandOf(0), f.operandOf(0)
	}
	p := f.load(proposals)
	pooled := [3]value{forMedian: p, forSpread: f.abs(f.sub(p, f.rowScalar(results[forMedian]))), forMean: p}
	for softmax, x := range pooled {
		share := f.mul(f.loadPart(weights, softmax), f.rowScalar(slopes[softmax]))
		f.storePart(weights, softmax, f.mul(share, f.sub(x, f.rowScalar(results[softmax]))))
	}
}
