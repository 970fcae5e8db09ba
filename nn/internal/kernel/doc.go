// Package kernel holds the arithmetic of package nn: matrix products, gates,
// noise and the optimiser, in assembly for AVX-512, AVX2 and NEON. Each routine
// has a twin in Go, which builds everywhere and defines the right answer. The
// noasm build tag leaves only the twins.
//
// Kernels work on whole blocks of 16 floats, so the rows of a [Matrix] are padded
// to a multiple of [Block]. An output may be the same matrix as an input, but may
// not otherwise overlap one. A matrix too small for its part causes a panic.
package kernel

//go:generate go run -C _gen .
