package main

import "slices"

// block is the number of floats that every instruction set treats as a unit.
const block = 16

// Byte offsets in kernel.arguments, the one parameter of every routine.
const (
	maxOperands = 8
	argRows     = 16 * maxOperands
	argCount    = argRows + 8
	argStep     = argCount + 8
)

func argPointer(i int) int { return 8 * i }
func argStride(i int) int  { return 8 * (maxOperands + i) }
func argScalar(i int) int  { return argStep + 8 + 4*i }

// A word is an integer register, from 0 to 12.
type word int

// args holds the address of the arguments throughout a routine.
const args word = 0

// A vector is a SIMD register.
type vector int

// A spec is what the descriptions of kernels need to know about a machine.
type spec struct {
	name, arch string
	lanes      int  // floats in a vector
	vectors    int  // SIMD registers
	tileBlocks int  // width of the widest tile of a product
	bf16       bool // has the bfloat16 instructions
	// inPlaceFMA says that a multiply-add may overwrite a factor, not only its addend.
	inPlaceFMA bool
}

func (s spec) vectorBytes() int { return 4 * s.lanes }

// An opcode is an operation on each lane of one to three vectors.
type opcode int

const (
	opAdd opcode = iota
	opSub
	opMul
	opDiv
	opMin // NaN if the second operand is
	opMax
	opSqrt
	opFMA // a·b + c
	opIntAdd
	opIntSub
	opIntMul
	opAnd
	opXor
	opToFloat // from int32
	opShiftLeft
	opShiftRight
	opShiftSigned
	opNarrow // to bfloat16, in the lower half of the vector
	opPair   // to bfloat16, a in the lower and b in the upper half of each lane

	// These touch memory, and reach a machine through their own methods.
	opLoad
	opStore
	opStoreHalf
	opRowScalar
	opScalar
	opConstant
)

// A machine writes the assembly of one instruction set. Offsets are in bytes.
type machine interface {
	spec() spec
	begin(name string)
	end()
	assembly() []byte

	argument(dst word, offset int)
	addArgument(dst word, offset int)
	addConstant(dst word, n int)
	copyWord(dst, src word)
	clearWord(dst word)
	label(name string)
	countDown(counter word, label string) // decrements, and jumps unless that gives 0
	jumpBelow(w word, n int, label string)
	jump(label string)

	load(dst vector, base word, offset int)
	store(src vector, base word, offset int)
	storeHalf(src vector, base word, offset int)
	broadcast(dst vector, base word, offset int)
	constant(dst vector, bits uint32)
	compute(op opcode, dst vector, src ...vector)
	shift(op opcode, dst, src vector, bits int)

	// zip interleaves the lanes of a and b into low and high. It may spoil a.
	zip(low, high, a, b vector)

	// loadFactor reads the 32 bits at base+index for accumulate, which adds
	// their product with each lane of v to sum.
	loadFactor(factor vector, base, index word)
	accumulate(sum, v, factor vector, bf16 bool)
}

// A pool is the table of a machine's 32-bit constants.
type pool []uint32

// offset returns the place of a run of values, which it adds if they are new.
func (p *pool) offset(values ...uint32) int {
	for i := range len(*p) - len(values) + 1 {
		if slices.Equal((*p)[i:i+len(values)], values) {
			return 4 * i
		}
	}
	*p = append(*p, values...)
	return 4 * (len(*p) - len(values))
}
