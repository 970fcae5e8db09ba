package nn

import (
	"gorgonia.org/gorgonia"
)

// A program is part of a graph, in an order that can be run.
//
// It stands in for Gorgonia's tape machine, which moves every run to a new
// goroutine: that would leave behind the thread's floating-point mode and often
// the core's cache, and costs a small network a tenth of its time.
type program []instruction

type instruction struct {
	op *op
	in []gorgonia.Value
}

// compile returns what remains to be run for the given nodes, after the programs
// that were compiled before.
func (g *graph) compile(nodes ...*gorgonia.Node) program {
	var p program
	var visit func(n *gorgonia.Node) *value
	visit = func(n *gorgonia.Node) *value {
		if v, ok := g.values[n]; ok {
			return v
		}
		next := instruction{op: g.opOf(n)}
		for children := g.nodes.From(n.ID()); children.Next(); {
			next.in = append(next.in, visit(children.Node().(*gorgonia.Node)))
		}
		p = append(p, next)
		g.values[n] = &next.op.out
		return g.values[n]
	}
	for _, n := range nodes {
		visit(n)
	}
	return p
}

func (g *graph) opOf(n *gorgonia.Node) *op {
	switch o := n.Op().(type) {
	case *layerOp:
		return o.op
	case *op:
		return o
	default: // Gorgonia's own addition, of the gradients of a value that two layers read
		return g.newOp("sum", 2, n.Shape(), sumOfParts)
	}
}

// sumOfParts adds two gradients of a recurrent layer's output: the layer above
// read only its sequence, and the decoder only its state.
func sumOfParts(in []gorgonia.Value) value {
	a, b := in[0].(*value), in[1].(*value)
	if a.state.present() {
		a, b = b, a
	}
	if a.state.present() || b.sequence.Data != nil {
		panic("nn: two layers read the same part of a value")
	}
	return value{sequence: a.sequence, state: b.state}
}

// run stops early, with its results unfinished, if the engine is cancelled.
func (p program) run(e *engine) {
	for _, step := range p {
		if e.cancelled() {
			return
		}
		step.op.out = step.op.do(step.in)
	}
}
