package nn

import "github.com/plume-forecast/plume/nn/internal/kernel"

// dense maps each step of a sequence. Its inputs are the sequence and the weights.
type dense struct {
	*engine
	y, dx sequence
}

func (d *dense) forward(in []*value) value {
	x, w := in[0].sequence, in[1].weights
	y := d.y.withRows(x.rows())
	d.apply(w, y.Matrix, x.Matrix)
	return value{sequence: y}
}

func (d *dense) backward(in []*value, dOut *value, dIn []value) {
	x, w, dy := in[0].sequence, in[1].weights, dOut.sequence
	for from := 0; from < x.Rows; from += chunkRows {
		rows := min(chunkRows, x.Rows-from)
		d.accumulate(w, x.Slice(from, rows), dy.Slice(from, rows), from == 0)
		if w.propagates {
			d.propagate(w, d.dx.Slice(from, rows), dy.Slice(from, rows))
		}
	}
	dIn[1] = d.gradientOf(w)
	if w.propagates {
		dIn[0].sequence = d.dx.withRows(x.rows())
	}
}

// gelu applies GELU. Like dropout, it turns the gradient that it is given into
// the one that it returns, in place.
type gelu struct {
	*engine
	y sequence
}

func (g *gelu) forward(in []*value) value {
	y := g.y.withRows(in[0].sequence.rows())
	g.GELU(y.Matrix, in[0].sequence.Matrix)
	return value{sequence: y}
}

func (g *gelu) backward(in []*value, dOut *value, dIn []value) {
	d := dOut.sequence
	g.GELUBackward(d.Matrix, in[0].sequence.Matrix, d.Matrix)
	dIn[0].sequence = d
}

// dropout multiplies every step of a sequence by one mask.
type dropout struct {
	*engine
	mask kernel.Matrix
	y    sequence
}

func (d *dropout) forward(in []*value) value {
	y := d.y.withRows(in[0].sequence.rows())
	d.applyMask(y, in[0].sequence)
	return value{sequence: y}
}

func (d *dropout) backward(_ []*value, dOut *value, dIn []value) {
	d.applyMask(dOut.sequence, dOut.sequence)
	dIn[0].sequence = dOut.sequence
}

func (d *dropout) applyMask(y, x sequence) {
	for t := range x.steps {
		d.Multiply(y.at(t), x.at(t), d.mask)
	}
}

// repeat sets copies of its input side by side, so that each can have its own mask.
type repeat struct {
	y, dx sequence
}

func (r *repeat) forward(in []*value) value {
	x := in[0].sequence
	y := r.y.withRows(x.rows())
	for i := range x.Rows {
		for rest := y.Row(i); len(rest) > 0; {
			rest = rest[copy(rest, x.Row(i)):]
		}
	}
	return value{sequence: y}
}

func (r *repeat) backward(_ []*value, dOut *value, dIn []value) {
	dy := dOut.sequence
	dx := r.dx.withRows(dy.rows())
	for i := range dx.Rows {
		sums := dx.Row(i)
		clear(sums)
		for rest := dy.Row(i); len(rest) > 0; rest = rest[len(sums):] {
			for j := range sums {
				sums[j] += rest[j]
			}
		}
	}
	dIn[0].sequence = dx
}

// handover passes an encoder layer's final state to the decoder. Its mask, if
// any, drops a unit from both parts of the state.
type handover struct {
	*engine
	mask   kernel.Matrix
	buffer state
	// examples, if not nil, gives the encoder's row for each row of the decoder.
	examples *[]int
}

func (h *handover) forward(in []*value) value {
	s := in[0].state
	return value{state: state{h.pass(h.buffer.output, s.output), h.pass(h.buffer.carried, s.carried)}}
}

func (h *handover) backward(_ []*value, dOut *value, dIn []value) {
	d := dOut.state
	dIn[0].state = state{h.pass(d.output, d.output), h.pass(d.carried, d.carried)}
}

func (h *handover) pass(buffer, x kernel.Matrix) kernel.Matrix {
	if h.examples != nil {
		for row, example := range *h.examples {
			copy(buffer.Row(row), x.Row(example))
		}
		x = buffer.Slice(0, len(*h.examples))
	}
	return h.masked(buffer, x, h.mask)
}

// masked returns x ⊙ mask in the buffer, or x itself if there is no mask.
func (e *engine) masked(buffer, x, mask kernel.Matrix) kernel.Matrix {
	if mask.Data == nil {
		return x
	}
	buffer = buffer.Slice(0, x.Rows)
	e.Multiply(buffer, x, mask)
	return buffer
}
