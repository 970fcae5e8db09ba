package kernel

import (
	"fmt"
	"os"
	"runtime"
	"strings"
)

// An ISA is an instruction set. Its methods are the kernels.
type ISA uint8

// The instruction sets.
const (
	Portable ISA = iota // the Go twins
	AVX2
	AVX512
	NEON
)

// Variable is the environment variable that forces an instruction set.
const Variable = "PLUME_ISA"

// String returns the name by which [Variable] selects isa.
func (isa ISA) String() string {
	return [...]string{Portable: "portable", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}[isa]
}

// Available lists the instruction sets that this processor runs, fastest first.
func Available() []ISA { return append(accelerated(), Portable) }

// Select returns the instruction set that [Variable] names, or else the fastest.
func Select() (ISA, error) {
	want := os.Getenv(Variable)
	var names []string
	for _, isa := range Available() {
		if want == "" || strings.EqualFold(want, isa.String()) {
			return isa, nil
		}
		names = append(names, isa.String())
	}
	return 0, fmt.Errorf("%s=%s is not an instruction set of this processor; unset it, or use one of: %s",
		Variable, want, strings.Join(names, ", "))
}

// HasBF16 reports whether isa multiplies bfloat16 in hardware.
func (isa ISA) HasBF16() bool { return isa == AVX512 && hasBF16() }

// FlushingDenormals calls f with denormal numbers treated as zero, because some
// processors take a hundred times as long over them. The mode belongs to the
// thread, so the goroutine keeps its thread to itself until the mode is restored.
func FlushingDenormals(f func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	mode := floatMode()
	defer setFloatMode(mode)
	setFloatMode(mode | flushDenormals)
	f()
}

// Spin keeps every multiplier of one core busy for some rounds, and returns the
// floating-point operations done. Timing it gives the peak. It is 0 for Portable.
func (isa ISA) Spin(rounds int, bf16 bool) float64 {
	if isa == Portable {
		return 0
	}
	floats := [...]int{AVX2: 14 * 8, AVX512: 30 * 16, NEON: 30 * 4}[isa]
	r := peak
	if bf16 {
		r, floats = peakBF16, 2*floats
	}
	isa.call(r, &arguments{count: rounds})
	return 2 * float64(floats) * float64(rounds)
}

// A routine numbers a function that the generator writes for each instruction set.
type routine int

const maxOperands = 8

// arguments is the one parameter of every routine. The generator knows its layout.
type arguments struct {
	pointers [maxOperands]*float32
	strides  [maxOperands]int // in bytes
	rows     int
	count    int
	step     int
	scalars  scalars
}

type scalars [8]float32
