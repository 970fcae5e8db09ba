package nn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A Network is a [Config] and its weights. Only SetWeights and CopyEncoder change
// it; its other methods may be called concurrently.
type Network struct {
	cfg     Config
	isa     kernel.ISA
	layout  *layout
	weights []float32
}

// New returns a network with random weights. A forecaster's output layer and
// linear map start at zero, so that it begins by giving each example's Offset.
func New(cfg Config, seed uint64) (*Network, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	isa, err := kernel.Select()
	if err != nil {
		return nil, err
	}
	cfg.Hidden = slices.Clone(cfg.Hidden)
	n := &Network{cfg: cfg, isa: isa, layout: newLayout(cfg)}
	n.weights = kernel.Floats(n.layout.size)
	n.initialise(seed)
	return n, nil
}

// Config returns the architecture.
func (n *Network) Config() Config {
	cfg := n.cfg
	cfg.Hidden = slices.Clone(cfg.Hidden)
	return cfg
}

// Clone returns an independent copy.
func (n *Network) Clone() *Network { return n.withWeights(n.weights) }

func (n *Network) withWeights(weights []float32) *Network {
	clone := *n
	clone.weights = cloneFloats(weights)
	return &clone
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
func (n *Network) Weights() []Tensor {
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
func (n *Network) SetWeights(tensors []Tensor) error {
	plain := make([]float32, 0, n.cfg.Parameters())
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

// CopyEncoder takes the encoder's weights from a network with the same cell,
// hidden units and encoder width.
func (n *Network) CopyEncoder(from *Network) error {
	a, b := n.cfg, from.cfg
	if a.Cell != b.Cell || a.Encoder.Width != b.Encoder.Width || !slices.Equal(a.Hidden, b.Hidden) {
		return errors.New("the encoders differ in cell, hidden units or width")
	}
	for i, dst := range n.layout.encoder {
		src := from.layout.encoder[i]
		dst.input.setPlain(n.weights, src.input.appendPlain(nil, from.weights))
		dst.recurrent.setPlain(n.weights, src.recurrent.appendPlain(nil, from.weights))
	}
	return nil
}
