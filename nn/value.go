package nn

import (
	"fmt"
	"unsafe"

	"gorgonia.org/tensor"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A sequence is [step][row][width]: one matrix for each step, one above the other.
type sequence struct {
	kernel.Matrix
	steps int
	// begun, if not nil, counts the rows that have begun by each step. Rows are sorted so that
	// these come first, all end together, and the memory of the others holds nothing.
	begun []int
}

func newSequence(steps, rows, width int) sequence {
	return sequence{Matrix: kernel.NewMatrix(steps*rows, width), steps: steps}
}

func (s sequence) rows() int { return s.Rows / s.steps }

// withRows reuses the memory of s for a batch that is no larger.
func (s sequence) withRows(rows int) sequence {
	return sequence{Matrix: s.Slice(0, s.steps*rows), steps: s.steps}
}

// like reuses the memory of s for the rows of another sequence.
func (s sequence) like(other sequence) sequence {
	s = s.withRows(other.rows())
	s.begun = other.begun
	return s
}

func (s sequence) at(step int) kernel.Matrix { return s.only(step, s.span(step, 1)) }

// only leaves out of a step's matrix the rows that have not begun.
func (s sequence) only(step int, m kernel.Matrix) kernel.Matrix {
	if s.begun != nil {
		m.Rows = s.begun[step]
	}
	return m
}

func (s sequence) span(from, steps int) kernel.Matrix {
	rows := s.rows()
	return s.Slice(from*rows, steps*rows)
}

// across returns one row through all steps, [step][width].
func (s sequence) across(row int) kernel.Matrix {
	return kernel.Matrix{Data: s.Data[row*s.Stride:], Rows: s.steps, Cols: s.Cols, Stride: s.rows() * s.Stride}
}

// A state is what a recurrent layer keeps between steps: h, and what it carries
// past its gates, which is an LSTM's c or a GRU's h again. Both are [row][unit].
type state struct{ output, carried kernel.Matrix }

func (s state) present() bool { return s.output.Data != nil }

// A value is what flows along an edge of the graph. It is a view of memory that
// belongs to the op that made it. The gradient of a value has the same parts,
// and a part that it lacks is zero.
type value struct {
	sequence sequence
	state    state
	weights  *packed
	inputs   []value // from a backward op: the gradient for each input of its layer
}

// The methods of gorgonia.Value describe the sequence.

func (v *value) Shape() tensor.Shape        { return tensor.Shape{v.sequence.Rows, v.sequence.Stride} }
func (v *value) Size() int                  { return v.Shape().TotalSize() }
func (v *value) Data() any                  { return v.sequence.Data[:v.Size()] }
func (*value) Dtype() tensor.Dtype          { return tensor.Float32 }
func (v *value) Uintptr() uintptr           { return uintptr(unsafe.Pointer(unsafe.SliceData(v.sequence.Data))) }
func (v *value) MemSize() uintptr           { return 4 * uintptr(v.Size()) }
func (v *value) Format(f fmt.State, _ rune) { fmt.Fprint(f, v.Shape()) }
