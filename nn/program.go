package nn

import (
	"fmt"
	"strings"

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
	case gorgonia.BinaryOp:
		// Gorgonia itself adds the gradients of a value that two layers read. It names its ops
		// but does not export them.
		if name, _, _ := strings.Cut(o.String(), " "); name == "+" {
			return g.newOp("sum", 2, n.Shape(), g.sum)
		}
	}
	g.unknown = fmt.Errorf("nn cannot run Gorgonia's op %v; write it as a layer", n.Op())
	return g.newOp("unknown", 0, n.Shape(), nil)
}

// sum adds two gradients of one value. It overwrites the first, which nothing else reads.
func (g *graph) sum(in []gorgonia.Value) value {
	a, b := *in[0].(*value), in[1].(*value)
	switch {
	case a.sequence.Data == nil:
		a.sequence = b.sequence
	case b.sequence.Data != nil:
		for t := range a.sequence.steps {
			g.isa.Add(a.sequence.at(t), a.sequence.at(t), b.sequence.at(t))
		}
	}
	switch {
	case !a.state.present():
		a.state = b.state
	case b.state.present():
		g.isa.Add(a.state.output, a.state.output, b.state.output)
		g.isa.Add(a.state.carried, a.state.carried, b.state.carried)
	}
	return a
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
