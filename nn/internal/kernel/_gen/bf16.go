package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	avo "github.com/mmcloughlin/avo/operand"
)

// An evex is an instruction of AVX512-BF16, which neither avo nor Go's assembler
// knows. All are EVEX.512.pp.0F38.W0 opcode /r.
type evex struct {
	name   string
	prefix uint32 // pp: 2 is F3, 3 is F2
	opcode uint32
}

var (
	// dst += a[2i]·b[2i] + a[2i+1]·b[2i+1] in each float32 lane i
	vdpbf16ps = evex{"VDPBF16PS", 2, 0x52}
	// dst = the 16 floats of b, rounded; a is unused and must be 0
	vcvtneps2bf16 = evex{"VCVTNEPS2BF16", 2, 0x72}
	// dst = the 16 floats of b, then those of a, rounded
	vcvtne2ps2bf16 = evex{"VCVTNE2PS2BF16", 3, 0x72}
)

// encode writes the six bytes of an instruction on three registers. A capital
// stands for an inverted bit of a register's number, 4 being the highest:
//
//	0x62 | D3 B4 B3 D4 0010 | 0 A3 A2 A1 A0 1 pp | 0100 A4 000 | opcode | 11 d2 d1 d0 b2 b1 b0
func (x *x86) encode(e evex, dst, a, b vector) {
	inverted := func(v vector, bit int) uint32 { return ^uint32(v) >> bit & 1 }
	p0 := inverted(dst, 3)<<7 | inverted(b, 4)<<6 | inverted(b, 3)<<5 | inverted(dst, 4)<<4 | 0b0010
	p1 := (^uint32(a)&15)<<3 | 0b100 | e.prefix
	p2 := 0b0100<<4 | inverted(a, 4)<<3
	modRM := 0b11<<6 | uint32(dst&7)<<3 | uint32(b&7)
	x.c.Comment(fmt.Sprintf("%s Z%d, Z%d, Z%d", e.name, b, a, dst))
	x.c.Instruction(&ir.Instruction{Opcode: "LONG", Operands: []avo.Op{avo.U32(0x62 | p0<<8 | p1<<16 | p2<<24)}})
	x.c.Instruction(&ir.Instruction{Opcode: "WORD", Operands: []avo.Op{avo.U16(e.opcode | modRM<<8)}})
}

// pair rounds a and b and interleaves them. It spoils a, so it must be the last
// step to read it.
func (x *x86) pair(dst, a, b vector) {
	var sources []uint32
	for i := range uint32(16) {
		sources = append(sources, i|(16+i)<<16)
	}
	x.encode(vcvtne2ps2bf16, dst, b, a)
	x.c.VMOVUPS(x.pooled(sources...), x.v(a))
	x.c.VPERMW(x.v(dst), x.v(a), x.v(dst))
}
