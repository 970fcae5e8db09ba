//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

const flushDenormals = 1<<15 | 1<<6 // FTZ and DAZ in MXCSR

func accelerated() []ISA {
	var sets []ISA
	if x := &cpu.X86; x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL {
		sets = append(sets, AVX512)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, AVX2)
	}
	return sets
}

func hasBF16() bool { return cpu.X86.HasAVX512BF16 }

func (isa ISA) call(r routine, a *arguments) {
	if isa == AVX512 {
		callAVX512(r, a)
	} else {
		callAVX2(r, a)
	}
}

func floatMode() uint32
func setFloatMode(mode uint32)
