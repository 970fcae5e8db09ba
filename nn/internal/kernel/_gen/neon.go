package main

import (
	"bytes"
	"fmt"
)

// neon writes arm64 assembly as text, since avo is for x86 alone. Go's assembler
// knows few vector float instructions, so arithmetic is written as words.
type neon struct {
	text      bytes.Buffer
	constants pool
}

// Registers beyond those that descriptions use.
const (
	neonScratch   word = 13
	neonConstants word = 14
)

// neonWords holds each instruction on four 32-bit lanes with its registers zero.
// The destination goes in bits 0–4, and the sources in bits 5–9 and 16–20.
var neonWords = map[opcode]neonWord{
	opAdd: {"fadd", 0x4e20d400}, opSub: {"fsub", 0x4ea0d400},
	opMul: {"fmul", 0x6e20dc00}, opDiv: {"fdiv", 0x6e20fc00},
	opMin: {"fmin", 0x4ea0f400}, opMax: {"fmax", 0x4e20f400},
	opSqrt: {"fsqrt", 0x6ea1f800}, opToFloat: {"scvtf", 0x4e21d800},
	opFMA:    {"fmla", 0x4e20cc00},
	opIntAdd: {"add", 0x4ea08400}, opIntSub: {"sub", 0x6ea08400}, opIntMul: {"mul", 0x4ea09c00},
	opAnd: {"and", 0x4e201c00}, opXor: {"eor", 0x6e201c00},
	opShiftLeft: {"shl", 0x4f005400}, opShiftRight: {"ushr", 0x6f000400}, opShiftSigned: {"sshr", 0x4f000400},
}

type neonWord struct {
	name string
	bits uint32
}

func newNEON() machine {
	n := new(neon)
	n.text.WriteString("#include \"textflag.h\"\n")
	return n
}

func (*neon) spec() spec {
	return spec{name: "NEON", arch: "arm64", lanes: 4, vectors: 32, tileBlocks: 1}
}

func (n *neon) line(format string, a ...any) { fmt.Fprintf(&n.text, "\t"+format+"\n", a...) }

func (n *neon) encode(w neonWord, dst vector, src ...vector) {
	comment := fmt.Sprintf("%s v%d", w.name, dst)
	w.bits |= uint32(dst)
	for i, v := range src {
		w.bits |= uint32(v) << []int{5, 16}[i]
		comment += fmt.Sprintf(", v%d", v)
	}
	n.line("WORD $0x%08x // %s", w.bits, comment)
}

func (n *neon) begin(name string) {
	fmt.Fprintf(&n.text, "\nTEXT ·%s(SB), NOSPLIT, $0-8\n", name)
	n.line("MOVD a+0(FP), R%d", args)
	n.line("MOVD $constants<>(SB), R%d", neonConstants)
}

func (n *neon) end() { n.line("RET") }

func (n *neon) assembly() []byte {
	n.text.WriteString("\n")
	for i, bits := range n.constants {
		fmt.Fprintf(&n.text, "DATA constants<>+%d(SB)/4, $0x%08x\n", 4*i, bits)
	}
	fmt.Fprintf(&n.text, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 4*len(n.constants))
	return n.text.Bytes()
}

func (n *neon) argument(dst word, offset int) { n.line("MOVD %d(R%d), R%d", offset, args, dst) }
func (n *neon) addConstant(dst word, k int)   { n.line("ADD $%d, R%d", k, dst) }
func (n *neon) copyWord(dst, src word)        { n.line("MOVD R%d, R%d", src, dst) }
func (n *neon) clearWord(dst word)            { n.line("MOVD ZR, R%d", dst) }
func (n *neon) label(name string)             { fmt.Fprintf(&n.text, "\n%s:\n", name) }
func (n *neon) jump(label string)             { n.line("B %s", label) }

func (n *neon) addArgument(dst word, offset int) {
	n.argument(neonScratch, offset)
	n.line("ADD R%d, R%d", neonScratch, dst)
}

func (n *neon) countDown(counter word, label string) {
	n.line("SUBS $1, R%d", counter)
	n.line("BNE %s", label)
}

func (n *neon) jumpBelow(w word, k int, label string) {
	n.line("CMP $%d, R%d", k, w)
	n.line("BLT %s", label)
}

func (n *neon) load(dst vector, base word, offset int) {
	n.line("FMOVQ %d(R%d), F%d", offset, base, dst)
}

func (n *neon) store(src vector, base word, offset int) {
	n.line("FMOVQ F%d, %d(R%d)", src, offset, base)
}

func (n *neon) storeHalf(src vector, base word, offset int) {
	n.line("FMOVD F%d, %d(R%d)", src, offset, base)
}

func (n *neon) broadcast(dst vector, base word, offset int) {
	n.line("FMOVS %d(R%d), F%d", offset, base, dst)
	n.line("VDUP V%d.S[0], V%[1]d.S4", dst)
}

func (n *neon) constant(dst vector, bits uint32) {
	n.load(dst, neonConstants, n.constants.offset(bits, bits, bits, bits))
}

func (n *neon) compute(op opcode, dst vector, src ...vector) {
	if op == opFMA {
		if addend := src[2]; dst != addend {
			n.line("VMOV V%d.B16, V%d.B16", addend, dst)
		}
		src = src[:2]
	}
	n.encode(neonWords[op], dst, src...)
}

func (n *neon) shift(op opcode, dst, src vector, bits int) {
	field := 64 - bits
	if op == opShiftLeft {
		field = 32 + bits
	}
	w := neonWords[op]
	n.encode(neonWord{fmt.Sprintf("%s #%d", w.name, bits), w.bits | uint32(field)<<16}, dst, src)
}

func (n *neon) zip(low, high, a, b vector) {
	n.line("VZIP1 V%d.S4, V%d.S4, V%d.S4", b, a, low)
	n.line("VZIP2 V%d.S4, V%d.S4, V%d.S4", b, a, high)
}

func (n *neon) loadFactor(factor vector, base, index word) {
	n.line("FMOVS (R%d)(R%d), F%d", base, index, factor)
}

// accumulate multiplies by the factor's first lane, which spares a broadcast.
func (n *neon) accumulate(sum, v, factor vector, _ bool) {
	n.encode(neonWord{"fmla by lane 0", 0x4f801000}, sum, v, factor)
}
