package nn

import "github.com/plume-forecast/plume/nn/internal/kernel"

// chunkRows is about how many rows, over several steps, go into one product for
// the gradient of weights: enough to repay fetching it, few enough to stay in cache.
const chunkRows = 128

// recurrent is a whole LSTM or GRU layer. Its inputs are a sequence, the input
// weights, the recurrent weights and perhaps a first state. Its output has both
// the sequence of h and the final state.
type recurrent struct {
	*engine
	cell  Cell
	steps int
	chunk int           // steps; 1 where rows begin at different steps
	mask  kernel.Matrix // on the h that the gates read, if any

	// Training keeps every step. Otherwise these are rings, as short as can be.
	outputs, memories ring // the first state, then each step's
	gates             ring
	sums              kernel.Matrix // a GRU's recurrent sums
	fed               kernel.Matrix // h after its mask
	zero              kernel.Matrix

	dState        state
	dGates, dSums kernel.Matrix // for one chunk
	dx            sequence
}

// A ring holds the latest steps of a sequence.
type ring struct {
	buffer      kernel.Matrix
	steps, rows int
}

func newRing(steps, rows, width int) ring {
	return ring{kernel.NewMatrix(steps*rows, width), steps, rows}
}

func (r *ring) at(step int) kernel.Matrix { return r.span(step, 1) }

// span must not wrap around.
func (r *ring) span(from, steps int) kernel.Matrix {
	if from >= r.steps {
		from %= r.steps
	}
	return r.buffer.Slice(from*r.rows, steps*r.rows)
}

// newRecurrent makes a layer that keeps its sequence only if told to, or training.
func newRecurrent(e *engine, cell Cell, p cellParameters, steps, rows int, keepSequence bool) *recurrent {
	units, width := p.input.units, p.input.cols()
	r := &recurrent{engine: e, cell: cell, steps: steps, chunk: 1}
	outputs, memories, gates := 2, 2, 1
	if e.training || keepSequence {
		outputs = steps + 1
	}
	if e.training {
		r.chunk = min(max(chunkRows/rows, 1), steps)
		memories, gates = steps+1, steps
		r.dState = state{kernel.NewMatrix(rows, units), kernel.NewMatrix(rows, units)}
		r.dGates = kernel.NewMatrix(r.chunk*rows, width)
		r.dSums = r.dGates
		if cell == GRU {
			r.dSums = kernel.NewMatrix(r.chunk*rows, width)
		}
		if p.input.propagates {
			r.dx = newSequence(steps, rows, p.input.rows())
		}
	}
	if cell == GRU {
		r.sums = kernel.NewMatrix(rows, width)
	}
	r.outputs, r.memories = newRing(outputs, rows, units), newRing(memories, rows, units)
	r.gates = newRing(gates, rows, width)
	r.fed = kernel.NewMatrix(r.chunk*rows, units)
	r.zero = kernel.Vector(kernel.Floats(width))
	return r
}

// carried returns the state that reaches a step past its gates.
func (r *recurrent) carried(step int) kernel.Matrix {
	if r.cell == GRU {
		return r.outputs.at(step)
	}
	return r.memories.at(step)
}

func (r *recurrent) step(x sequence, t int) kernel.Step {
	return kernel.Step{
		Output: x.only(t, r.outputs.at(t+1)), Memory: r.memories.at(t + 1),
		Gates: r.gates.at(t), Before: r.carried(t), Recurrent: r.sums,
	}
}

func (r *recurrent) orZero(m kernel.Matrix) kernel.Matrix {
	if m.Data == nil {
		return r.zero
	}
	return m
}

func firstState(in []*value) state {
	if len(in) < 4 {
		return state{}
	}
	return in[3].state
}

func (r *recurrent) forward(in []*value) value {
	x, input, recurrent, first := in[0].sequence, in[1].weights, in[2].weights, firstState(in)
	rows := x.rows()
	r.outputs.rows, r.memories.rows, r.gates.rows = rows, rows, rows
	r.Copy(r.outputs.at(0), r.orZero(first.output))
	r.Copy(r.carried(0), r.orZero(first.carried))
	for t := 0; t < r.steps && !r.cancelled(); t++ {
		if x.begun != nil && !r.begin(x, t) {
			continue
		}
		var fed kernel.Matrix
		if t > 0 || first.present() {
			fed = r.masked(r.fed, r.outputs.at(t), r.mask)
		}
		if s := r.step(x, t); r.cell == GRU {
			r.advanceGRU(&s, x.at(t), fed, input, recurrent)
		} else {
			r.advanceLSTM(&s, x.at(t), fed, input, recurrent)
		}
	}
	out := value{state: state{r.outputs.at(r.steps), r.carried(r.steps)}}
	if r.outputs.steps > r.steps {
		out.sequence = sequence{r.outputs.span(1, r.steps), r.steps, x.begun}
	}
	return out
}

// begin clears the state of the rows that begin at a step, and reports whether any row has begun.
func (r *recurrent) begin(x sequence, t int) bool {
	if t > 0 && x.begun[t] > x.begun[t-1] {
		from, rows := x.begun[t-1], x.begun[t]-x.begun[t-1]
		r.Copy(r.outputs.at(t).Slice(from, rows), r.zero)
		r.Copy(r.carried(t).Slice(from, rows), r.zero)
	}
	return x.begun[t] > 0
}

// advanceLSTM takes a step on x and the h that is fed back, if there is one.
func (r *recurrent) advanceLSTM(s *kernel.Step, x, fed kernel.Matrix, input, recurrent *packed) {
	if fed.Data == nil {
		recurrent.SetLeft(&r.left, x)
	} else {
		recurrent.JoinLeft(&r.left, x, fed)
	}
	recurrent.Product(s.Gates, input.biasRow, &r.left, &recurrent.forward)
	r.LSTM(s)
}

// advanceGRU keeps the two sums apart, since the reset gate scales only one.
func (r *recurrent) advanceGRU(s *kernel.Step, x, fed kernel.Matrix, input, recurrent *packed) {
	r.apply(input, s.Gates, x)
	if fed.Data == nil {
		s.Recurrent = r.zero
	} else {
		r.apply(recurrent, s.Recurrent, fed.Slice(0, x.Rows))
	}
	r.GRU(s)
}

func (r *recurrent) backward(in []*value, dOut *value, dIn []value) {
	x, input, recurrent := in[0].sequence, in[1].weights, in[2].weights
	rows := x.rows()
	dState := state{r.dState.output.Slice(0, rows), r.dState.carried.Slice(0, rows)}
	r.Copy(dState.output, r.orZero(dOut.state.output))
	r.Copy(dState.carried, r.orZero(dOut.state.carried))
	dIn[1], dIn[2] = r.gradientOf(input), r.gradientOf(recurrent)
	if input.propagates {
		dIn[0].sequence = r.dx.withRows(rows)
	}
	// Without a first state, step 0 is a chunk of its own that feeds nothing back.
	firstFed := 1
	if firstState(in).present() {
		firstFed, dIn[3].state = 0, dState
	}
	for end := r.steps; end > 0 && x.at(end-1).Rows > 0 && !r.cancelled(); {
		from := min(max(end-r.chunk, firstFed), end-1)
		steps, first, feedsBack := end-from, end == r.steps, from >= firstFed
		rows := x.at(from).Rows
		dGates, dSums := sequence{Matrix: r.dGates, steps: steps}.withRows(rows), sequence{Matrix: r.dSums, steps: steps}.withRows(rows)
		for t := end - 1; t >= from; t-- {
			d := kernel.StepGradient{
				Later: dState.output, Above: r.zero, Carried: dState.carried.Slice(0, rows),
				Gates: dGates.at(t - from), Recurrent: dSums.at(t - from),
			}
			if dOut.sequence.Data != nil {
				d.Above = dOut.sequence.at(t)
			}
			r.retreat(r.step(x, t), &d, recurrent, feedsBack)
		}
		r.accumulate(input, x.only(from, x.span(from, steps)), dGates.Matrix, first)
		if feedsBack && r.cell == GRU {
			r.accumulate(recurrent, x.only(from, r.fedBack(from, steps)), dSums.Matrix, first)
		} else if feedsBack {
			r.accumulateAgain(recurrent, x.only(from, r.fedBack(from, steps)), first)
		}
		if input.propagates {
			r.propagate(input, dIn[0].sequence.span(from, steps), dGates.Matrix)
		}
		end = from
	}
}

// retreat differentiates a step, and leaves in d the gradient of the state before it.
func (r *recurrent) retreat(s kernel.Step, d *kernel.StepGradient, w *packed, feedsBack bool) {
	if r.cell == GRU {
		r.GRUBackward(&s, d)
	} else {
		r.LSTMBackward(&s, d)
	}
	if feedsBack {
		r.propagate(w, d.Later, d.Recurrent)
		r.masked(d.Later, d.Later, r.mask)
	}
}

// fedBack returns the h that the gates read during some steps of a chunk.
func (r *recurrent) fedBack(from, steps int) kernel.Matrix {
	if r.mask.Data == nil {
		return r.outputs.span(from, steps)
	}
	fed := sequence{Matrix: r.fed, steps: steps}.withRows(r.outputs.rows)
	for t := range steps {
		r.Multiply(fed.at(t), r.outputs.at(from+t), r.mask)
	}
	return fed.Matrix
}
