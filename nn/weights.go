package nn

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A weightSet is the parameters of any network, and how they are multiplied.
type weightSet struct {
	isa     kernel.ISA
	bf16    bool
	layout  *layout
	weights []float32
}

func newWeightSet(l *layout, precision Precision) (weightSet, error) {
	isa, err := kernel.Select()
	return weightSet{isa, precision == BFloat16 && isa.HasBF16(), l, kernel.Floats(l.size)}, err
}

// with returns the same set, holding a copy of other values.
func (n weightSet) with(weights []float32) weightSet {
	n.weights = cloneFloats(weights)
	return n
}

// cloneFloats keeps the alignment that kernels like.
func cloneFloats(x []float32) []float32 { return append(kernel.Floats(len(x))[:0], x...) }

// A Tensor is a named array, with its last axis contiguous.
type Tensor struct {
	Name   string
	Shape  []int
	Values []float32
}

// tensors names and shapes the parts of p, leaving out their values.
func (p *parameter) tensors() []Tensor {
	tensors := []Tensor{{Name: p.name + ".weight", Shape: []int{p.inputs, p.gates * p.units}}}
	if p.biased {
		tensors = append(tensors, Tensor{Name: p.name + ".bias", Shape: []int{p.gates * p.units}})
	}
	return tensors
}

func (t Tensor) size() int {
	size := 1
	for _, n := range t.Shape {
		size *= n
	}
	return size
}

// Weights returns a copy of the weights, in a layout that does not depend on the
// kernels. A matrix is [input][gate × unit]. An LSTM's gates are input, forget,
// candidate and output; a GRU's are reset, update and candidate.
func (n *weightSet) Weights() []Tensor {
	var all []Tensor
	plain := n.layout.plain(n.weights)
	for _, p := range n.layout.all {
		for _, t := range p.tensors() {
			t.Values, plain = slices.Clip(plain[:t.size()]), plain[t.size():]
			all = append(all, t)
		}
	}
	return all
}

// SetWeights replaces the weights with tensors such as Weights returns, in any
// order. After an error the network is unchanged.
func (n *weightSet) SetWeights(tensors []Tensor) error {
	plain := make([]float32, 0, n.layout.size)
	used := 0
	for _, p := range n.layout.all {
		for _, want := range p.tensors() {
			values, err := findValues(tensors, want)
			if err != nil {
				return err
			}
			plain = append(plain, values...)
			used++
		}
	}
	if used != len(tensors) {
		return fmt.Errorf("got %d tensors of weights, but the network has %d", len(tensors), used)
	}
	n.layout.setPlain(n.weights, plain)
	return nil
}

func findValues(tensors []Tensor, want Tensor) ([]float32, error) {
	i := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == want.Name })
	if i < 0 {
		return nil, fmt.Errorf("weights %q are missing", want.Name)
	}
	got := tensors[i]
	if !slices.Equal(got.Shape, want.Shape) || len(got.Values) != want.size() {
		return nil, fmt.Errorf("weights %q have shape %v and %d values, but the network needs shape %v",
			want.Name, got.Shape, len(got.Values), want.Shape)
	}
	if slices.ContainsFunc(got.Values, func(x float32) bool { return !finite(float64(x)) }) {
		return nil, fmt.Errorf("weights %q are not all finite", want.Name)
	}
	return got.Values, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// DenseWeights returns a copy of the weights as Gorgonia tensors, by name.
func (n *weightSet) DenseWeights() map[string]*tensor.Dense {
	all := map[string]*tensor.Dense{}
	for _, t := range n.Weights() {
		all[t.Name] = tensor.New(tensor.WithShape(t.Shape...), tensor.WithBacking(t.Values))
	}
	return all
}

// SetDenseWeights is SetWeights for Gorgonia tensors of float32, which may be views.
func (n *weightSet) SetDenseWeights(weights map[string]*tensor.Dense) error {
	tensors := make([]Tensor, 0, len(weights))
	for name, dense := range weights {
		if dense == nil || dense.Dtype() != tensor.Float32 {
			return fmt.Errorf("weights %q are not a tensor of float32", name)
		}
		values := make([]float32, 0, dense.Size())
		order := dense.Iterator()
		for i, err := order.Next(); err == nil; i, err = order.Next() {
			values = append(values, dense.GetF32(i))
		}
		tensors = append(tensors, Tensor{name, dense.Shape(), values})
	}
	return n.SetWeights(tensors)
}

// BFloat16 returns the tensor's values as little-endian bfloat16.
func (t Tensor) BFloat16() (raw []byte) {
	for _, value := range t.Values {
		raw = binary.LittleEndian.AppendUint16(raw, kernel.Halved(value))
	}
	return raw
}
