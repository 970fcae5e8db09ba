package kernel

import "math"

// each runs a row kernel over as many rows and blocks as its first operand has.
func (isa ISA) each(r routine, s *scalars, operands ...Matrix) {
	isa.over(r, operands[0].Rows, Pad(operands[0].Cols)/Block, s, operands)
}

func (isa ISA) over(r routine, rows, blocks int, s *scalars, operands []Matrix) {
	if rows == 0 || blocks == 0 {
		return
	}
	a := arguments{rows: rows, count: blocks}
	if s != nil {
		a.scalars = *s
	}
	if isa == Portable {
		runTwin(r, rows, blocks, a.scalars, operands)
		return
	}
	gaps := 0
	for i, width := range operandWidths[r] {
		m := &operands[i]
		m.check(rows, blocks*width)
		a.pointers[i] = &m.Data[0]
		a.strides[i] = 4 * (m.Stride - blocks*width)
		gaps |= a.strides[i]
	}
	if gaps == 0 {
		a.rows, a.count = 1, rows*blocks
	}
	isa.call(r, &a)
}

// Copy sets dst = x.
func (isa ISA) Copy(dst, x Matrix) { isa.each(copyRows, nil, dst, x) }

// Add sets dst = a + b.
func (isa ISA) Add(dst, a, b Matrix) { isa.each(add, nil, dst, a, b) }

// Multiply sets dst = a ⊙ b.
func (isa ISA) Multiply(dst, a, b Matrix) { isa.each(multiply, nil, dst, a, b) }

// AddScaled sets dst = a + scale·b.
func (isa ISA) AddScaled(dst, a, b Matrix, scale float32) {
	isa.each(addScaled, &scalars{scale}, dst, a, b)
}

// Maximum sets dst to the larger of a and b.
func (isa ISA) Maximum(dst, a, b Matrix) { isa.each(maximum, nil, dst, a, b) }

// AddProduct adds a ⊙ b to dst.
func (isa ISA) AddProduct(dst, a, b Matrix) { isa.each(addProduct, nil, dst, a, b) }

// addRows adds every row of x to sum.
func (isa ISA) addRows(sum []float32, x Matrix) {
	total := Matrix{sum, x.Rows, x.Cols, 0}
	isa.Add(total, total, x)
}

// Norm returns the Euclidean length of x, which must be whole blocks.
func (isa ISA) Norm(x []float32) float64 {
	var partial [16 * Block]float32
	rows, rest := len(x)/len(partial), len(x)%len(partial)
	sums := Matrix{partial[:], rows, len(partial), 0}
	isa.each(addSquares, nil, sums, sums, Matrix{Data: x, Stride: len(partial)})
	sums = Vector(partial[:rest])
	isa.each(addSquares, nil, sums, sums, Vector(x[len(x)-rest:]))
	total := 0.0
	for _, sum := range &partial {
		total += float64(sum)
	}
	return math.Sqrt(total)
}

// Exp sets dst = eˣ, with x clamped to ±87.
func (isa ISA) Exp(dst, x Matrix) { isa.each(exp, nil, dst, x) }

// Normal sets cdf = Φ(z) and pdf = φ(z).
func (isa ISA) Normal(cdf, pdf, z Matrix) { isa.each(normal, nil, cdf, pdf, z) }

// GELU sets dst = GELU(x), in its tanh form.
func (isa ISA) GELU(dst, x Matrix) { isa.each(gelu, nil, dst, x) }

// GELUBackward sets dx = dy ⊙ GELU′(x).
func (isa ISA) GELUBackward(dx, x, dy Matrix) { isa.each(geluBackward, nil, dx, x, dy) }

// A Step is one time step of a recurrent layer. Gates and Recurrent are
// [row][block of 16 units][gate][unit]; the rest are [row][unit].
type Step struct {
	Output    Matrix // h
	Memory    Matrix // an LSTM's c; a GRU's recurrent term of the candidate
	Gates     Matrix // sums on the way in, activations on the way out
	Before    Matrix // the state carried from the last step: an LSTM's c, a GRU's h
	Recurrent Matrix // a GRU's recurrent sums; an LSTM's are part of Gates
}

// A StepGradient is the gradient of the loss at a [Step].
type StepGradient struct {
	Later, Above     Matrix // by h, through the next step's gates and from the layer above
	Carried          Matrix // by the carried state: after the step on the way in, before it on the way out
	Gates, Recurrent Matrix // by the sums
}

// LSTM advances an LSTM, whose gates are input, forget, candidate and output.
func (isa ISA) LSTM(s *Step) { isa.each(lstmForward, nil, s.Output, s.Memory, s.Gates, s.Before) }

// LSTMBackward differentiates a step that LSTM took.
func (isa ISA) LSTMBackward(s *Step, d *StepGradient) {
	isa.each(lstmBackward, nil, d.Carried, d.Gates, d.Later, d.Above, s.Memory, s.Gates, s.Before)
}

// GRU advances a GRU, whose gates are reset, update and candidate. The reset gate
// applies after the recurrent product.
func (isa ISA) GRU(s *Step) {
	isa.each(gruForward, nil, s.Output, s.Memory, s.Gates, s.Before, s.Recurrent)
}

// GRUBackward differentiates a step that GRU took.
func (isa ISA) GRUBackward(s *Step, d *StepGradient) {
	isa.each(gruBackward, nil, d.Carried, d.Gates, d.Later, d.Above, s.Memory, s.Gates, s.Before, d.Recurrent)
}

// An Adam is one step of AdamW, with its bias corrections worked into StepSize
// and Epsilon:
//
//	g = Scale·gradient
//	first += Rate1·(g − first)
//	second += Rate2·(g² − second)
//	weights = Keep·weights − StepSize·first/(√second + Epsilon)
//	average += AverageRate·(weights − average)
type Adam struct {
	Scale, Rate1, Rate2, StepSize, Epsilon, Keep, AverageRate float32
}

// AdamW takes a step. The slices have one length, of whole blocks; average may
// be weights itself.
func (isa ISA) AdamW(a Adam, weights, first, second, average, gradient []float32) {
	s := scalars{a.Scale, a.Rate1, a.Rate2, a.StepSize, a.Epsilon, a.Keep, a.AverageRate}
	isa.each(adamW, &s, Vector(weights), Vector(first), Vector(second), Vector(average), Vector(gradient))
}
