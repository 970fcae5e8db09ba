package main

import "math"

// A formula is what a row kernel does to one vector, in single assignments.
type formula struct {
	widths []int // floats to a block, for each operand
	steps  []step
}

// A value is the result of a step, by its index.
type value int

type step struct {
	op      opcode
	in      []value
	operand int    // of a load or store
	n       int    // the part of a block, a scalar's index, or a shift in bits
	bits    uint32 // of a constant
}

// invariant steps give the same vector throughout a call.
func (s step) invariant() bool { return s.op == opConstant || s.op == opScalar }

func (s step) stores() bool { return s.op == opStore || s.op == opStoreHalf }

// An operand is a matrix in memory. Its block may have several parts of 16
// floats, such as the gates of 16 units.
type operand int

func (f *formula) operandOf(floats int) operand {
	f.widths = append(f.widths, floats)
	return operand(len(f.widths) - 1)
}

func (f *formula) operand() operand { return f.operandOf(block) }

func (f *formula) push(s step) value {
	f.steps = append(f.steps, s)
	return value(len(f.steps) - 1)
}

func (f *formula) loadPart(o operand, part int) value {
	return f.push(step{op: opLoad, operand: int(o), n: part})
}

func (f *formula) storePart(o operand, part int, v value) value {
	f.push(step{op: opStore, operand: int(o), n: part, in: []value{v}})
	return v
}

func (f *formula) load(o operand) value           { return f.loadPart(o, 0) }
func (f *formula) store(o operand, v value) value { return f.storePart(o, 0, v) }

// rowScalar reads an operand of width 0, which holds one value for each row.
func (f *formula) rowScalar(o operand) value { return f.push(step{op: opRowScalar, operand: int(o)}) }

func (f *formula) scalar(i int) value              { return f.push(step{op: opScalar, n: i}) }
func (f *formula) bits(bits uint32) value          { return f.push(step{op: opConstant, bits: bits}) }
func (f *formula) number(x float64) value          { return f.bits(math.Float32bits(float32(x))) }
func (f *formula) do(op opcode, in ...value) value { return f.push(step{op: op, in: in}) }

func (f *formula) shift(op opcode, v value, bits int) value {
	return f.push(step{op: op, in: []value{v}, n: bits})
}

func (f *formula) add(a, b value) value    { return f.do(opAdd, a, b) }
func (f *formula) sub(a, b value) value    { return f.do(opSub, a, b) }
func (f *formula) mul(a, b value) value    { return f.do(opMul, a, b) }
func (f *formula) div(a, b value) value    { return f.do(opDiv, a, b) }
func (f *formula) fma(a, b, c value) value { return f.do(opFMA, a, b, c) }

func (f *formula) oneMinus(v value) value { return f.sub(f.number(1), v) }

// clamp lets NaN through, so that a broken network shows in its loss.
func (f *formula) clamp(v value, low, high float64) value {
	return f.do(opMax, f.number(low), f.do(opMin, f.number(high), v))
}

// polynomial evaluates c[0] + c[1]·x + c[2]·x² + … by Horner's rule.
func (f *formula) polynomial(x value, c ...float64) value {
	last := len(c) - 1
	var sum value
	if c[last] == 1 {
		sum = f.add(x, f.number(c[last-1]))
	} else {
		sum = f.fma(x, f.number(c[last]), f.number(c[last-1]))
	}
	for i := last - 2; i >= 0; i-- {
		sum = f.fma(sum, x, f.number(c[i]))
	}
	return sum
}
