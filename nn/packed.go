package nn

import (
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// packed is a parameter made ready for products. Threads share it, read-only.
type packed struct {
	*parameter
	kernel.Multiplier
	forward, backward kernel.Right
	biasRow           kernel.Matrix

	// above is the input weights of an LSTM whose recurrent weights these are.
	// Forward holds both, so that one product gives the sums of the gates.
	above  *parameter
	joined bool // these are such input weights, and forward is unused
}

// packedWeights are all the parameters of a network.
type packedWeights map[*parameter]*packed

func (n *weightSet) newPacked() packedWeights {
	all := packedWeights{}
	for _, p := range n.layout.all {
		all[p] = &packed{parameter: p, Multiplier: kernel.Multiplier{ISA: n.isa, BF16: n.bf16 && !p.exact}}
	}
	for _, cell := range slices.Concat(n.layout.encoder, n.layout.decoder) {
		if cell.input.gates == LSTM.gates() {
			all[cell.recurrent].above, all[cell.input].joined = cell.input, true
		}
	}
	return all
}

func (all packedWeights) pack(flat []float32, training bool) {
	for p, w := range all {
		if w.above != nil {
			w.SetRight(&w.forward, w.above.matrix(flat), p.matrix(flat))
		} else if !w.joined {
			w.SetRight(&w.forward, p.matrix(flat))
		}
		if p.biased {
			w.biasRow = kernel.Vector(p.bias(flat))
		}
		if training && p.propagates {
			w.SetRightTransposed(&w.backward, p.matrix(flat))
		}
	}
}

// An engine does one thread's products with packed weights, and holds what all
// its layers share.
type engine struct {
	kernel.ISA
	left     kernel.Left
	right    kernel.Right
	training bool
	gradient []float32       // flat; where backward passes write
	done     <-chan struct{} // long layers give up once it is closed
}

func (e *engine) cancelled() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// apply sets y = bias + x·W.
func (e *engine) apply(w *packed, y, x kernel.Matrix) {
	w.SetLeft(&e.left, x)
	w.Product(y, w.biasRow, &e.left, &w.forward)
}

// propagate sets dx = dy·Wᵀ.
func (e *engine) propagate(w *packed, dx, dy kernel.Matrix) {
	w.SetLeft(&e.left, dy.Columns(0, w.cols()))
	w.Product(dx, kernel.Matrix{}, &e.left, &w.backward)
}

// accumulate adds xᵀ·dy to the gradient of W, and the rows of dy to that of its
// bias. The first call of a backward pass replaces them instead.
func (e *engine) accumulate(w *packed, x, dy kernel.Matrix, first bool) {
	if first {
		clear(w.bias(e.gradient))
	}
	w.ViewRight(&e.right, dy, w.bias(e.gradient))
	e.accumulateAgain(w, x, first)
}

// accumulateAgain reuses the dy of the last accumulate, for a W without a bias.
func (e *engine) accumulateAgain(w *packed, x kernel.Matrix, first bool) {
	dw, initial := w.matrix(e.gradient), kernel.Matrix{}
	if !first {
		initial = dw
	}
	w.SetLeftTransposed(&e.left, x)
	w.Product(dw, initial, &e.left, &e.right)
}

// gradientOf returns the gradient of W as a value of the graph.
func (e *engine) gradientOf(w *packed) value {
	return value{sequence: sequence{Matrix: w.matrix(e.gradient), steps: 1}}
}
