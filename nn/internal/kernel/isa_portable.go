//go:build noasm || !(amd64 || arm64)

package kernel

const flushDenormals = 0

func accelerated() []ISA { return nil }

func hasBF16() bool { return false }

func (ISA) call(routine, *arguments) { panic("kernel: built without assembly") }

func floatMode() uint32 { return 0 }

func setFloatMode(uint32) {}
