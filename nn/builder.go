package nn

import (
	"cmp"

	"gorgonia.org/gorgonia"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A stacker adds the layers that all networks have to one thread's graph.
type stacker struct {
	*graph
	engine *engine
	packed packedWeights
}

// A builder lays out a worker's graph.
type builder struct {
	*worker
	stacker
	layout  *layout
	maxRows int
}

// A signal is a node whose value is a sequence of at most the given size.
type signal struct {
	node               *gorgonia.Node
	steps, rows, width int
}

func (s signal) buffer() sequence { return newSequence(s.steps, s.rows, s.width) }

func (s signal) withWidth(width int) signal {
	s.width = width
	return s
}

// build makes the worker's programs. With a loss they train, and otherwise predict.
func (w *worker) build(l *layout, packed packedWeights, maxRows int, loss *loss) error {
	building.Lock()
	defer building.Unlock()
	w.training = loss != nil
	w.sharesEncoder = !w.training && !w.cfg.autoencoder() && !w.dropout.Input && !w.dropout.Recurrent
	b := builder{w, stacker{newGraph(w.ISA), &w.engine, packed}, l, maxRows}

	head, encoded := b.network()
	outputs := gorgonia.Nodes{head.node}
	if l.linear != nil {
		x := b.input("linear input", &w.linearInput, Shape{1, w.cfg.Linear}, len(w.examples))
		linear := b.dense(x, l.linear).node
		w.perExample = b.compile(linear)
		w.linear = b.values[linear]
		outputs = append(outputs, linear)
	}
	if w.sharesEncoder {
		w.perExample = append(w.perExample, b.compile(encoded...)...)
	}
	w.perRow = b.compile(head.node)
	w.head = b.values[head.node]
	if loss == nil {
		return b.unknown
	}
	gradients, err := b.gradients(b.addLayer(loss, 1, 1, outputs...))
	w.perRow = append(w.perRow, b.compile(gradients...)...)
	return cmp.Or(err, b.unknown)
}

// network returns the head's output, and that of each layer of the encoder.
func (b builder) network() (head signal, encoded gorgonia.Nodes) {
	rows := b.maxRows
	if b.sharesEncoder {
		rows = len(b.examples)
	}
	x := b.input("encoder input", &b.encoderInput, b.cfg.Encoder, rows)
	for i, p := range b.layout.encoder {
		x = b.recurrent(x, p, b.cfg.autoencoder() || i+1 < len(b.cfg.Hidden))
		encoded = append(encoded, x.node)
	}
	if !b.cfg.autoencoder() {
		x = b.input("decoder input", &b.decoderInput, b.cfg.Decoder, b.maxRows)
		for i, p := range b.layout.decoder {
			x = b.recurrent(x, p, true, b.handover(encoded[i], p.input.units))
		}
		x = b.gelu(b.dense(b.drop(x, b.dropout.Output), b.layout.hidden))
	}
	return b.dense(b.drop(x, b.dropout.Output), b.layout.output), encoded
}

// then adds a layer whose output has the size of out.
func (b stacker) then(out signal, l layer, in ...*gorgonia.Node) signal {
	out.node = b.addLayer(l, out.steps*out.rows, out.width, in...)
	return out
}

func (b stacker) input(name string, in *input, shape Shape, rows int) signal {
	s := signal{b.leaf(name, &in.value, shape.Steps*rows, shape.Width), shape.Steps, rows, shape.Width}
	in.buffer = s.buffer()
	return s
}

// mask returns a new dropout mask, or none.
func (b builder) mask(on bool, width int) kernel.Matrix {
	if !on {
		return kernel.Matrix{}
	}
	noise := kernel.NewNoise(b.maxRows, width)
	b.noises = append(b.noises, noise)
	return noise.Mask
}

func (b builder) drop(x signal, on bool) signal {
	if !on {
		return x
	}
	return b.then(x, &dropout{&b.worker.engine, b.mask(on, x.width), x.buffer()}, x.node)
}

func (b stacker) dense(x signal, p *parameter) signal {
	y := x.withWidth(p.units)
	d := &dense{engine: b.engine, y: y.buffer()}
	if b.engine.training && p.propagates {
		d.dx = x.buffer()
	}
	return b.then(y, d, x.node, b.parameter(b.packed[p]))
}

func (b stacker) gelu(x signal) signal { return b.then(x, &gelu{b.engine, x.buffer()}, x.node) }

func (b builder) recurrent(x signal, p cellParameters, keepSequence bool, first ...*gorgonia.Node) signal {
	if p.input.perGate {
		copies := x.withWidth(p.input.rows())
		x = b.then(copies, &repeat{copies.buffer(), x.buffer()}, x.node)
	}
	x = b.drop(x, b.dropout.Input)
	r := newRecurrent(&b.worker.engine, b.cfg.Cell, p, x.steps, x.rows, keepSequence)
	r.mask = b.mask(b.dropout.Recurrent, p.input.units)
	in := gorgonia.Nodes{x.node, b.parameter(b.packed[p.input]), b.parameter(b.packed[p.recurrent])}
	return b.then(x.withWidth(p.input.units), r, append(in, first...)...)
}

func (b builder) handover(encoded *gorgonia.Node, units int) *gorgonia.Node {
	h := &handover{
		engine: &b.worker.engine, mask: b.mask(b.dropout.Output, units),
		buffer: state{kernel.NewMatrix(b.maxRows, units), kernel.NewMatrix(b.maxRows, units)},
	}
	if b.sharesEncoder {
		h.examples = &b.rows
	}
	return b.addLayer(h, b.maxRows, units, encoded)
}
