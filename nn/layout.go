package nn

import (
	"fmt"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A parameter is one weight matrix, [input][gate × unit], and perhaps a bias.
//
// All parameters lie in one flat vector, laid out for the kernels: rows and units
// are padded to whole blocks, and the gates of each block of units lie together.
// Padding starts at zero and gets no gradient, so it stays zero.
type parameter struct {
	name                 string
	inputs, gates, units int
	biased               bool
	perGate              bool // each gate reads its own copy of the inputs, so the matrix is block-diagonal
	propagates           bool // its inputs need a gradient
	exact                bool // never rounded to bfloat16
	offset               int
}

func (p *parameter) rows() int {
	if p.perGate {
		return p.gates * p.inputs
	}
	return p.inputs
}

func (p *parameter) cols() int { return p.gates * kernel.Pad(p.units) }

func (p *parameter) matrixSize() int { return kernel.Pad(p.rows()) * p.cols() }

func (p *parameter) size() int {
	if p.biased {
		return p.matrixSize() + p.cols()
	}
	return p.matrixSize()
}

func (p *parameter) matrix(flat []float32) kernel.Matrix {
	return kernel.Matrix{Data: flat[p.offset:][:p.matrixSize()], Rows: p.rows(), Cols: p.cols(), Stride: p.cols()}
}

// bias is nil if there is none.
func (p *parameter) bias(flat []float32) []float32 {
	if !p.biased {
		return nil
	}
	return flat[p.offset+p.matrixSize():][:p.cols()]
}

// eachRun visits the values in plain order, the matrix and then the bias, as
// runs that are contiguous in flat.
func (p *parameter) eachRun(flat []float32, visit func(run []float32)) {
	gate := func(row []float32, g int) {
		for unit := 0; unit < p.units; unit += kernel.Block {
			visit(row[unit*p.gates+g*kernel.Block:][:min(kernel.Block, p.units-unit)])
		}
	}
	matrix := p.matrix(flat)
	for input := range p.inputs {
		for g := range p.gates {
			row := input
			if p.perGate {
				row += g * p.inputs
			}
			gate(matrix.Row(row), g)
		}
	}
	if p.biased {
		for g := range p.gates {
			gate(p.bias(flat), g)
		}
	}
}

// appendPlain appends the values of p in plain order.
func (p *parameter) appendPlain(plain, flat []float32) []float32 {
	p.eachRun(flat, func(run []float32) { plain = append(plain, run...) })
	return plain
}

// setPlain takes the values of p from the start of plain, and returns the rest.
func (p *parameter) setPlain(flat, plain []float32) []float32 {
	p.eachRun(flat, func(run []float32) { plain = plain[copy(run, plain):] })
	return plain
}

// keepDiagonal clears what joins one gate's copy of the inputs to another gate.
func (p *parameter) keepDiagonal(flat []float32) {
	matrix := p.matrix(flat)
	for row := range matrix.Rows {
		for block := range matrix.Cols / kernel.Block {
			if block%p.gates != row/p.inputs {
				clear(matrix.Row(row)[block*kernel.Block:][:kernel.Block])
			}
		}
	}
}

// cellParameters are those of one recurrent layer.
type cellParameters struct{ input, recurrent *parameter }

// A layout places the parameters of a network. Those that it lacks are nil.
type layout struct {
	encoder, decoder       []cellParameters
	hidden, output, linear *parameter
	all                    []*parameter
	size                   int
}

func newLayout(c Config) *layout {
	l := new(layout)
	l.encoder = l.addStack(c, "encoder", c.Encoder.Width)
	if !c.autoencoder() {
		l.decoder = l.addStack(c, "decoder", c.Decoder.Width)
		l.hidden = l.add(parameter{name: "head.hidden", inputs: c.top(), gates: 1, units: c.top(), biased: true, propagates: true})
	}
	l.output = l.add(parameter{name: "head.output", inputs: c.top(), gates: 1, units: c.headWidth(), biased: true, propagates: true})
	if c.Linear > 0 {
		// Its rounding errors would reach the means undamped.
		l.linear = l.add(parameter{name: "linear", inputs: c.Linear, gates: 1, units: c.Values(), exact: true})
	}
	return l
}

func (l *layout) addStack(c Config, name string, width int) []cellParameters {
	var stack []cellParameters
	for i, units := range c.Hidden {
		stack = append(stack, cellParameters{
			input: l.add(parameter{
				name: fmt.Sprintf("%s.%d.input", name, i), inputs: width, gates: c.Cell.gates(), units: units,
				biased: true, perGate: c.autoencoder() && c.Dropout.Input, propagates: i > 0,
			}),
			recurrent: l.add(parameter{
				name: fmt.Sprintf("%s.%d.recurrent", name, i), inputs: units, gates: c.Cell.gates(), units: units,
				propagates: true,
			}),
		})
		width = units
	}
	return stack
}

func (l *layout) add(p parameter) *parameter {
	p.offset = l.size
	l.size += p.size()
	l.all = append(l.all, &p)
	return &p
}

// plain returns all the values of a flat vector, without padding.
func (l *layout) plain(flat []float32) []float32 {
	plain := make([]float32, 0, len(flat))
	for _, p := range l.all {
		plain = p.appendPlain(plain, flat)
	}
	return plain
}

// setPlain is the inverse of plain.
func (l *layout) setPlain(flat, plain []float32) {
	for _, p := range l.all {
		plain = p.setPlain(flat, plain)
	}
}
