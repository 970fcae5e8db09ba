//go:build !noasm

package kernel

const flushDenormals = 1 << 24 // FZ in FPCR

func accelerated() []ISA { return []ISA{NEON} }

func hasBF16() bool { return false }

func (ISA) call(r routine, a *arguments) { callNEON(r, a) }

func floatMode() uint32
func setFloatMode(mode uint32)
