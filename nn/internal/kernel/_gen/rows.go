package main

import (
	"cmp"
	"slices"
)

// Integer registers of a row kernel. Operand i is at firstOperand+i.
const (
	rowsLeft word = 1 + iota
	blocksLeft
	firstOperand
)

// together is the most vectors whose steps are interleaved, so that each fills
// the waits in the others' long chains of dependent steps.
const together = 2

func (k rowKernel) describe() *formula {
	f := new(formula)
	k.formula(f)
	return f
}

func (k rowKernel) routine() routine {
	return routine{k.name, func(m machine) { emitRows(m, k.describe()) }, k.applies}
}

// emitRows loops over arguments.rows rows of arguments.count blocks. After each
// row it adds each operand's stride, which the caller has reduced to the gap.
func emitRows(m machine, f *formula) {
	c := newCompiler(m, f)
	for i := range f.widths {
		m.argument(firstOperand+word(i), argPointer(i))
	}
	m.argument(rowsLeft, argRows)
	m.label("row")
	m.argument(blocksLeft, argCount)
	if m.spec().lanes == block {
		m.label("blocks")
		m.jumpBelow(blocksLeft, c.width, "rest")
		c.blocks(c.width)
		m.addConstant(blocksLeft, -c.width)
		m.jump("blocks")
		m.label("rest")
		m.jumpBelow(blocksLeft, 1, "next")
	}
	m.label("block")
	c.blocks(1)
	m.countDown(blocksLeft, "block")
	m.label("next")
	for i := range f.widths {
		m.addArgument(firstOperand+word(i), argStride(i))
	}
	m.countDown(rowsLeft, "row")
}

// An invariant identifies the vector that a constant or scalar step gives.
type invariant struct {
	op   opcode
	n    int
	bits uint32
}

func invariantOf(s step) invariant { return invariant{s.op, s.n, s.bits} }

// A compiler gives registers to the values of a formula. Invariants stay in the
// registers that values leave over; the rest are loaded at each use.
type compiler struct {
	m       machine
	f       *formula
	lastUse []int
	width   int // vectors interleaved
	free    []vector
	pinned  map[invariant]vector
}

func newCompiler(m machine, f *formula) *compiler {
	c := &compiler{m: m, f: f, lastUse: make([]int, len(f.steps)), width: together, pinned: map[invariant]vector{}}
	for i, s := range f.steps {
		for _, v := range s.in {
			c.lastUse[v] = i
		}
	}
	const scratch = 3 // two unpinned invariants and a result
	live, total := c.mostLive(), m.spec().vectors
	for c.width*live+scratch > total {
		c.width /= 2
	}
	for v := range vector(total) {
		c.free = append(c.free, v)
	}
	wanted := c.invariantsByUse()
	for _, inv := range wanted[:min(len(wanted), total-c.width*live-scratch)] {
		c.pinned[inv] = c.loadInvariant(inv)
	}
	return c
}

func (c *compiler) mostLive() int {
	most := 0
	for i := range c.f.steps {
		live := 0
		for v, s := range c.f.steps[:i+1] {
			if !s.invariant() && c.lastUse[v] > i {
				live++
			}
		}
		most = max(most, live)
	}
	return most
}

func (c *compiler) invariantsByUse() []invariant {
	var all []invariant
	uses := map[invariant]int{}
	for _, s := range c.f.steps {
		if inv := invariantOf(s); s.invariant() {
			if uses[inv]++; uses[inv] == 1 {
				all = append(all, inv)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b invariant) int { return cmp.Compare(uses[b], uses[a]) })
	return all
}

func (c *compiler) take() vector {
	v := c.free[0]
	c.free = c.free[1:]
	return v
}

func (c *compiler) loadInvariant(inv invariant) vector {
	v := c.take()
	if inv.op == opConstant {
		c.m.constant(v, inv.bits)
	} else {
		c.m.broadcast(v, args, argScalar(inv.n))
	}
	return v
}

// A strand is the work on one vector: its place, and its values' registers.
type strand struct {
	block, lane int
	registers   []vector
}

// blocks emits the formula for n blocks and moves the operands past them.
func (c *compiler) blocks(n int) {
	var strands []strand
	for at := 0; at < n*block; at += c.m.spec().lanes {
		strands = append(strands, strand{at / block, at % block, make([]vector, len(c.f.steps))})
	}
	for group := range slices.Chunk(strands, c.width) {
		for i, s := range c.f.steps {
			for _, st := range group {
				if !s.invariant() {
					c.step(i, st)
				}
			}
		}
	}
	for i, floats := range c.f.widths {
		if floats > 0 {
			c.m.addConstant(firstOperand+word(i), 4*n*floats)
		}
	}
}

func (c *compiler) step(i int, st strand) {
	s := c.f.steps[i]
	in, dying := c.inputs(i, st)
	var dst vector
	if !s.stores() {
		dst = c.destination(s, in, dying)
		st.registers[i] = dst
	}
	c.emit(s, st, dst, in)
	for _, v := range dying {
		if s.stores() || v != dst {
			c.free = append(c.free, v)
		}
	}
}

// inputs returns the registers that step i reads, and those it is the last to read.
func (c *compiler) inputs(i int, st strand) (in, dying []vector) {
	for _, v := range c.f.steps[i].in {
		register, dies := st.registers[v], c.lastUse[v] == i
		if source := c.f.steps[v]; source.invariant() {
			var pinned bool
			if register, pinned = c.pinned[invariantOf(source)]; !pinned {
				register = c.loadInvariant(invariantOf(source))
			}
			dies = !pinned
		}
		in = append(in, register)
		if dies && !slices.Contains(dying, register) {
			dying = append(dying, register)
		}
	}
	return in, dying
}

// destination lets a multiply-add overwrite an input that is no longer needed,
// which saves a copy. Every other result gets a register of its own.
func (c *compiler) destination(s step, in, dying []vector) vector {
	if s.op == opFMA {
		if slices.Contains(dying, in[2]) {
			return in[2]
		}
		if len(dying) > 0 && c.m.spec().inPlaceFMA {
			return dying[0]
		}
	}
	return c.take()
}

func (c *compiler) emit(s step, st strand, dst vector, in []vector) {
	base := firstOperand + word(s.operand)
	offset := 4 * (st.block*c.f.widths[s.operand] + s.n*block + st.lane)
	switch s.op {
	case opLoad:
		c.m.load(dst, base, offset)
	case opStore:
		c.m.store(in[0], base, offset)
	case opStoreHalf:
		c.m.storeHalf(in[0], base, offset)
	case opRowScalar:
		c.m.broadcast(dst, base, 0)
	case opShiftLeft, opShiftRight, opShiftSigned:
		c.m.shift(s.op, dst, in[0], s.n)
	default:
		c.m.compute(s.op, dst, in...)
	}
}
