package nn

import "github.com/plume-forecast/plume/nn/internal/kernel"

// A worker is one thread's instance of a network: its graph and all its buffers.
//
// It reads a few examples and runs rows through the layers. In training each
// example is one row; in sampling it is one row for each pass.
type worker struct {
	engine
	cfg      Config
	dropout  Dropout
	examples []Example
	rows     []int // the example of each row

	encoderInput, decoderInput, linearInput input
	noises                                  []*kernel.Noise
	sharesEncoder                           bool // it runs once for each example, not for each row

	perExample, perRow program
	head, linear       *value // linear is nil without a linear map
}

// An input is a leaf of the graph.
type input struct {
	value
	buffer sequence
}

// set puts one example's [step][width] values in a row. Copying whole blocks
// leaves the next step's values in the padding, which has no weights.
func (in *input) set(isa kernel.ISA, row int, values []float32) {
	if len(values) > 0 {
		isa.Copy(in.sequence.across(row), kernel.Matrix{Data: values[:cap(values)], Stride: in.sequence.Cols})
	}
}

func (in *input) resize(rows int) { in.sequence = in.buffer.withRows(rows) }

func newWorker(n *Network, examples int, dropout Dropout) *worker {
	w := &worker{engine: engine{ISA: n.isa}, cfg: n.cfg, examples: make([]Example, examples)}
	if dropout.Rate > 0 {
		w.dropout = dropout
	}
	floats := func(n int) []float32 { return make([]float32, n, n+kernel.Block) }
	for i := range w.examples {
		c := &n.cfg
		w.examples[i] = Example{
			Encoder: floats(c.Encoder.Steps * c.Encoder.Width), Decoder: floats(c.Decoder.Steps * c.Decoder.Width),
			Linear: floats(c.Linear), Offset: floats(c.Values()), Target: floats(c.Values()), Weight: floats(c.Values()),
		}
	}
	return w
}

// example returns the buffers of an example, ready to be filled.
func (w *worker) example(i int) *Example {
	ex := &w.examples[i]
	ex.LogSpread, ex.Counts = 0, false
	return ex
}

// runExamples does what the rows of the first n examples have in common.
func (w *worker) runExamples(n int) {
	if w.linear != nil {
		w.linearInput.resize(n)
	}
	if w.sharesEncoder {
		w.encoderInput.resize(n)
	}
	for i, ex := range w.examples[:n] {
		w.linearInput.set(w.ISA, i, ex.Linear)
		if w.sharesEncoder {
			w.encoderInput.set(w.ISA, i, ex.Encoder)
		}
	}
	w.perExample.run(&w.engine)
}

// addRow queues a row for an example, with masks that follow from the seed.
func (w *worker) addRow(example int, seed uint64) {
	for site, noise := range w.noises {
		noise.SetKey(len(w.rows), uint32(mix(seed, site)))
	}
	w.rows = append(w.rows, example)
}

// runRows follows runExamples.
func (w *worker) runRows() {
	if !w.cfg.autoencoder() {
		w.decoderInput.resize(len(w.rows))
	}
	if !w.sharesEncoder {
		w.encoderInput.resize(len(w.rows))
	}
	for row, i := range w.rows {
		w.decoderInput.set(w.ISA, row, w.examples[i].Decoder)
		if !w.sharesEncoder {
			w.encoderInput.set(w.ISA, row, w.examples[i].Encoder)
		}
	}
	for _, noise := range w.noises {
		w.drawMask(noise, len(w.rows), w.dropout)
	}
	w.perRow.run(&w.engine)
}

// drawMask fills the first rows of a mask, whose keys are set.
func (e *engine) drawMask(noise *kernel.Noise, rows int, d Dropout) {
	if d.Gaussian {
		e.Gaussian(noise, rows, d.Rate)
	} else {
		e.Bernoulli(noise, rows, d.Rate)
	}
}

// Bounds on log σ, and on log μ for counts, that keep their exponentials sane.
const (
	maxLogSpread = 10
	maxLogCount  = 30
)

// read gathers the N means and log σ of a row.
func (w *worker) read(row int, mean, logSpread []float32) {
	example, outputs := w.rows[row], w.cfg.Outputs
	ex, head := &w.examples[example], w.head.sequence.across(row)
	offset, base := ex.Offset, ex.LogSpread
	for t := range head.Rows {
		written, at := head.Row(t), t*outputs
		sum(mean[at:][:outputs], offset[at:], written)
		spreads := logSpread[at:][:outputs]
		if len(written) == outputs { // the head has no log σ
			for j := range spreads {
				spreads[j] = clamp(base, maxLogSpread)
			}
		}
		for j, x := range written[outputs:] {
			spreads[j] = clamp(base+x, maxLogSpread)
		}
	}
	if w.linear != nil {
		sum(mean[:len(offset)], mean, w.linear.sequence.Row(example))
	}
	if ex.Counts {
		for i := range ex.Offset {
			mean[i] = clamp(mean[i], maxLogCount)
		}
	}
}

func sum(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// clamp lets NaN through.
func clamp(x, limit float32) float32 {
	switch {
	case x > limit:
		return limit
	case x < -limit:
		return -limit
	}
	return x
}
