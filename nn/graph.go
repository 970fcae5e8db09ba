package nn

import (
	"fmt"
	"hash"
	"slices"
	"sync"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A layer is a differentiable function that owns its buffers, so each thread
// has its own. Its batch may have fewer rows than it was made for.
type layer interface {
	forward(in []*value) value
	// backward follows forward. It sets dIn for each input that depends on weights.
	backward(in []*value, dOut *value, dIn []value)
}

// building guards Gorgonia's pools, which all graphs share while they are built.
var building sync.Mutex

// A graph joins layers as Gorgonia ops, from which Gorgonia derives the backward
// pass. Hold building while using one.
type graph struct {
	isa     kernel.ISA
	nodes   *gorgonia.ExprGraph
	values  map[*gorgonia.Node]*value // of leaves, and of nodes already in a program
	weights gorgonia.Nodes
	ops     uint32
	unknown error // set once a program meets an op that it cannot run
}

func newGraph(isa kernel.ISA) *graph {
	return &graph{isa: isa, nodes: gorgonia.NewGraph(), values: map[*gorgonia.Node]*value{}}
}

// leaf adds an input, under a name of its own.
func (g *graph) leaf(name string, v *value, shape ...int) *gorgonia.Node {
	n := gorgonia.NewMatrix(g.nodes, tensor.Float32, gorgonia.WithName(name), gorgonia.WithShape(shape...))
	g.values[n] = v
	return n
}

func (g *graph) parameter(w *packed) *gorgonia.Node {
	n := g.leaf(w.name, &value{weights: w}, w.rows(), w.cols())
	g.weights = append(g.weights, n)
	return n
}

// addLayer adds a layer whose output is [rows][width].
func (g *graph) addLayer(l layer, rows, width int, in ...*gorgonia.Node) *gorgonia.Node {
	op := &layerOp{graph: g, layer: l, in: make([]*value, len(in))}
	op.op = g.newOp(fmt.Sprintf("%T", l), len(in), tensor.Shape{rows, width}, op.forward)
	return gorgonia.Must(gorgonia.ApplyOp(op, in...))
}

// gradients adds the backward pass, and returns the gradient of each parameter.
func (g *graph) gradients(loss *gorgonia.Node) (gorgonia.Nodes, error) {
	seed := g.leaf("seed", new(value), loss.Shape()...)
	return gorgonia.Backpropagate(gorgonia.Nodes{loss}, gorgonia.Nodes{seed}, g.weights)
}

// An op is what all custom ops have in common.
type op struct {
	name  string
	id    uint32 // Gorgonia merges nodes that hash alike
	arity int
	shape tensor.Shape
	do    func(in []gorgonia.Value) value
	out   value
}

func (g *graph) newOp(name string, arity int, shape tensor.Shape, do func([]gorgonia.Value) value) *op {
	g.ops++
	return &op{name: name, id: g.ops, arity: arity, shape: shape, do: do}
}

func (o *op) Do(in ...gorgonia.Value) (gorgonia.Value, error) {
	o.out = o.do(in)
	return &o.out, nil
}

func (o *op) Type() hm.Type {
	var matrix hm.Type = gorgonia.TensorType{Dims: 2, Of: tensor.Float32}
	return hm.NewFnType(slices.Repeat([]hm.Type{matrix}, o.arity+1)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return o.shape.Clone(), nil }

func (o *op) Arity() int            { return o.arity }
func (*op) ReturnsPtr() bool        { return false }
func (*op) CallsExtern() bool       { return false }
func (*op) OverwritesInput() int    { return -1 }
func (o *op) WriteHash(h hash.Hash) { fmt.Fprint(h, o.String()) }
func (o *op) Hashcode() uint32      { return o.id }
func (o *op) String() string        { return fmt.Sprintf("%s#%d", o.name, o.id) }

// A layerOp is a layer as one differentiable op.
type layerOp struct {
	*op
	graph *graph
	layer layer
	in    []*value
}

func (o *layerOp) forward(in []gorgonia.Value) value {
	for i, v := range in {
		o.in[i] = v.(*value)
	}
	return o.layer.forward(o.in)
}

func (*layerOp) DiffWRT(inputs int) []bool { return slices.Repeat([]bool{true}, inputs) }

// SymDiff adds one node for the layer's whole backward pass, and one to pick each
// input's gradient from it.
func (o *layerOp) SymDiff(inputs gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	dIn := make([]value, len(inputs))
	backward := o.graph.newOp("backward", 2, output.Shape(), func(in []gorgonia.Value) value {
		o.layer.backward(o.in, in[1].(*value), dIn)
		return value{inputs: dIn}
	})
	all, err := gorgonia.ApplyOp(backward, output, grad)
	if err != nil {
		return nil, err
	}
	grads := make(gorgonia.Nodes, len(inputs))
	for i, input := range inputs {
		pick := o.graph.newOp("pick", 1, input.Shape(), func(in []gorgonia.Value) value { return in[0].(*value).inputs[i] })
		if grads[i], err = gorgonia.ApplyOp(pick, all); err != nil {
			return nil, err
		}
	}
	return grads, nil
}
