package kernel

import "math"

// A row of proposals is one block. It gets three blocks of logits, in this order.
const (
	ForMedian = iota
	ForSpread
	ForMean
	Softmaxes
)

// The blocks of sums that follow the three totals of the weights.
const (
	MedianSum = Softmaxes + iota // Σ weight·proposal
	MeanSum
	Sums
)

// Squashed is a cheap stand-in for asinh that ends at ±5: x/√(1 + |x| + x²/25).
func Squashed(x float32) float32 {
	x = min(max(x, -1e4), 1e4)
	return x / float32(math.Sqrt(float64(1+abs(x)+0.04*x*x)))
}

// SquashedSlope is the derivative of [Squashed].
func SquashedSlope(x float32) float32 {
	d := 1 + abs(x) + 0.04*x*x
	return (1 + abs(x)/2) / (d * float32(math.Sqrt(float64(d))))
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Squash sets dst to [Squashed] of x.
func (isa ISA) Squash(dst, x Matrix) { isa.each(squash, nil, dst, x) }

// Tokenise sets kept to the proposals held within ±limit, and the three blocks of each token
// to the squashed proposals, their squashed distances from the centres less ½, and the squashed features.
func (isa ISA) Tokenise(kept, tokens, proposals, centres, features Matrix, limit float32) {
	isa.each(tokenise, &scalars{limit}, kept, tokens, proposals, centres, features)
}

// Tally turns each logit into the weight exp(logit − peak) in place, and adds to each row's [Sums]
// blocks. A row of peaks holds one value for each softmax.
func (isa ISA) Tally(proposals, weights, sums, peaks Matrix) {
	isa.each(tally, nil, proposals, weights, sums, peaks, peaks.Columns(1, 1), peaks.Columns(2, 1))
}

// Deviate follows Tally. With d = proposal − median, it adds weight·|d| and weight·sign(d) to two
// blocks of sums. The medians hold one value a row.
func (isa ISA) Deviate(proposals, weights, sums, medians Matrix) {
	isa.each(deviate, nil, proposals, weights, sums, medians)
}

// TallyBackward turns weights into the gradient of their logits. A row of outcomes holds, for
// each softmax, its result and then the gradient of that result over the total of its weights.
func (isa ISA) TallyBackward(proposals, weights, outcomes Matrix) {
	at := func(i int) Matrix { return outcomes.Columns(i, 1) }
	isa.each(tallyBackward, nil, proposals, weights, at(0), at(1), at(2), at(3), at(4), at(5))
}

// attentionTwin is twin for the routines of attention.
func attentionTwin(r routine, v *blocks, j int, s *scalars) {
	switch r {
	case maximum:
		v[0][j] = max(v[1][j], v[2][j])
	case squash:
		v[0][j] = Squashed(v[1][j])
	case tokenise:
		tokeniseGo(v, j, s[0])
	case tally:
		tallyGo(v, j)
	case deviate:
		deviateGo(v, j)
	case tallyBackward:
		tallyBackwardGo(v, j)
	}
}

func tokeniseGo(v *blocks, j int, limit float32) {
	token, p := v[1][j:], v[2][j]
	v[0][j] = min(max(p, -limit), limit)
	token[0], token[Block], token[2*Block] = Squashed(p), Squashed(abs(p-v[3][j]))-0.5, Squashed(v[4][j])
}

func tallyGo(v *blocks, j int) {
	p, weights, sums := v[0][j], v[1][j:], v[2][j:]
	for softmax := range Softmaxes {
		weights[softmax*Block] = float32(math.Exp(float64(max(weights[softmax*Block]-v[3+softmax][0], -87))))
		sums[softmax*Block] += weights[softmax*Block]
	}
	sums[MedianSum*Block] += p * weights[ForMedian*Block]
	sums[MeanSum*Block] += p * weights[ForMean*Block]
}

func deviateGo(v *blocks, j int) {
	gap, signed := v[0][j]-v[3][0], v[1][ForSpread*Block+j]
	if math.Signbit(float64(gap)) {
		signed = -signed
	}
	v[2][j] += signed * gap
	v[2][Block+j] += signed
}

func tallyBackwardGo(v *blocks, j int) {
	p := v[0][j]
	for softmax, x := range [Softmaxes]float32{ForMedian: p, ForSpread: abs(p - v[2][0]), ForMean: p} {
		v[1][softmax*Block+j] *= v[3+2*softmax][0] * (x - v[2+2*softmax][0])
	}
}
