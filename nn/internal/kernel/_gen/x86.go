package main

import (
	"bytes"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// x86 writes AVX-512 or AVX2 through avo, whose operands come in Go's order:
// the destination last.
type x86 struct {
	s         spec
	c         *build.Context
	constants pool
}

func newAVX512() machine {
	s := spec{name: "AVX512", arch: "amd64", lanes: 16, vectors: 32, tileBlocks: 4, bf16: true, inPlaceFMA: true}
	return &x86{s: s, c: build.NewContext()}
}

func newAVX2() machine {
	s := spec{name: "AVX2", arch: "amd64", lanes: 8, vectors: 16, tileBlocks: 1, inPlaceFMA: true}
	return &x86{s: s, c: build.NewContext()}
}

func (x *x86) spec() spec { return x.s }

func (x *x86) w(w word) reg.Register {
	return []reg.Register{
		reg.RAX, reg.RBX, reg.RCX, reg.RDX, reg.RSI, reg.RDI,
		reg.R8, reg.R9, reg.R10, reg.R11, reg.R12, reg.R13, reg.R14,
	}[w]
}

func (x *x86) v(v vector) reg.Register {
	if x.s.lanes == 8 {
		return reg.Vector.Lookup(reg.Index(v), reg.S256)
	}
	return reg.Vector.Lookup(reg.Index(v), reg.S512)
}

func (x *x86) at(base word, offset int) avo.Mem { return avo.Mem{Base: x.w(base), Disp: offset} }

func (x *x86) pooled(values ...uint32) avo.Mem {
	return avo.NewDataAddr(avo.NewStaticSymbol("constants"), x.constants.offset(values...))
}

func (x *x86) begin(name string) {
	x.c.Function(name)
	x.c.Attributes(attr.NOSPLIT)
	x.c.SignatureExpr("func(a *struct{})")
	x.c.Load(x.c.Param("a"), x.w(args))
}

func (x *x86) end() {
	x.c.VZEROUPPER()
	x.c.RET()
}

func (x *x86) assembly() []byte {
	x.c.StaticGlobal("constants")
	x.c.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, bits := range x.constants {
		x.c.AppendDatum(avo.U32(bits))
	}
	file, err := x.c.Result()
	must(err)
	must(pass.Compile.Execute(file))
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	must(err)
	return text[bytes.Index(text, []byte("#include")):]
}

func (x *x86) argument(dst word, offset int)    { x.c.MOVQ(x.at(args, offset), x.w(dst)) }
func (x *x86) addArgument(dst word, offset int) { x.c.ADDQ(x.at(args, offset), x.w(dst)) }
func (x *x86) addConstant(dst word, n int)      { x.c.ADDQ(avo.I32(n), x.w(dst)) }
func (x *x86) copyWord(dst, src word)           { x.c.MOVQ(x.w(src), x.w(dst)) }
func (x *x86) clearWord(dst word)               { x.c.XORQ(x.w(dst), x.w(dst)) }
func (x *x86) label(name string)                { x.c.Label(name) }
func (x *x86) jump(label string)                { x.c.JMP(avo.LabelRef(label)) }

func (x *x86) countDown(counter word, label string) {
	x.c.DECQ(x.w(counter))
	x.c.JNZ(avo.LabelRef(label))
}

func (x *x86) jumpBelow(w word, n int, label string) {
	x.c.CMPQ(x.w(w), avo.I32(n))
	x.c.JLT(avo.LabelRef(label))
}

func (x *x86) load(dst vector, base word, offset int)  { x.c.VMOVUPS(x.at(base, offset), x.v(dst)) }
func (x *x86) store(src vector, base word, offset int) { x.c.VMOVUPS(x.v(src), x.at(base, offset)) }
func (x *x86) constant(dst vector, bits uint32)        { x.c.VBROADCASTSS(x.pooled(bits), x.v(dst)) }

func (x *x86) storeHalf(src vector, base word, offset int) {
	x.c.VMOVUPS(reg.Vector.Lookup(reg.Index(src), reg.S256), x.at(base, offset))
}

func (x *x86) broadcast(dst vector, base word, offset int) {
	x.c.VBROADCASTSS(x.at(base, offset), x.v(dst))
}

func (x *x86) compute(op opcode, dst vector, src ...vector) {
	switch op {
	case opFMA:
		x.fma(dst, src[0], src[1], src[2])
	case opSqrt:
		x.c.VSQRTPS(x.v(src[0]), x.v(dst))
	case opToFloat:
		x.c.VCVTDQ2PS(x.v(src[0]), x.v(dst))
	case opNarrow:
		x.encode(vcvtneps2bf16, dst, 0, src[0])
	case opPair:
		x.pair(dst, src[0], src[1])
	default:
		map[opcode]func(...avo.Op){
			opAdd: x.c.VADDPS, opSub: x.c.VSUBPS, opMul: x.c.VMULPS, opDiv: x.c.VDIVPS,
			opMin: x.c.VMINPS, opMax: x.c.VMAXPS,
			opIntAdd: x.c.VPADDD, opIntSub: x.c.VPSUBD, opIntMul: x.c.VPMULLD,
			opAnd: x.c.VANDPS, opXor: x.c.VXORPS,
		}[op](x.v(src[1]), x.v(src[0]), x.v(dst))
	}
}

func (x *x86) fma(dst, a, b, c vector) {
	switch dst {
	case c:
		x.c.VFMADD231PS(x.v(b), x.v(a), x.v(dst))
	case a:
		x.c.VFMADD213PS(x.v(c), x.v(b), x.v(dst))
	case b:
		x.fma(dst, b, a, c)
	default:
		x.c.VMOVAPS(x.v(c), x.v(dst))
		x.fma(dst, a, b, dst)
	}
}

func (x *x86) shift(op opcode, dst, src vector, bits int) {
	map[opcode]func(...avo.Op){
		opShiftLeft: x.c.VPSLLD, opShiftRight: x.c.VPSRLD, opShiftSigned: x.c.VPSRAD,
	}[op](avo.U8(bits), x.v(src), x.v(dst))
}

func (x *x86) zip(low, high, a, b vector) {
	if x.s.lanes == 8 { // AVX2 unpacks within halves, which must then change places
		x.c.VUNPCKHPS(x.v(b), x.v(a), x.v(high))
		x.c.VUNPCKLPS(x.v(b), x.v(a), x.v(a))
		x.c.VPERM2F128(avo.U8(0x20), x.v(high), x.v(a), x.v(low))
		x.c.VPERM2F128(avo.U8(0x31), x.v(high), x.v(a), x.v(high))
		return
	}
	for half, dst := range []vector{low, high} {
		var sources []uint32
		for i := range uint32(8) {
			lane := 8*uint32(half) + i
			sources = append(sources, lane, 16+lane)
		}
		x.c.VMOVUPS(x.pooled(sources...), x.v(dst))
		x.c.VPERMI2PS(x.v(b), x.v(a), x.v(dst))
	}
}

func (x *x86) loadFactor(factor vector, base, index word) {
	x.c.VBROADCASTSS(avo.Mem{Base: x.w(base), Index: x.w(index), Scale: 1}, x.v(factor))
}

func (x *x86) accumulate(sum, v, factor vector, bf16 bool) {
	if bf16 {
		x.encode(vdpbf16ps, sum, v, factor)
	} else {
		x.fma(sum, v, factor, sum)
	}
}
