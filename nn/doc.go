// Package nn trains and samples recurrent networks with Monte Carlo dropout.
// It knows nothing of time or series: callers fill [Example] buffers on demand.
//
// A [Config] describes a network, [New] draws its first weights, a [Trainer]
// fits them, and [Network.Sample] makes passes with dropout still on. On one
// instruction set, the same seeds give the same bits with any number of threads.
//
// Gorgonia holds the graph of layers and differentiates it. Each layer is one
// custom op on SIMD kernels. The environment variable PLUME_ISA forces their
// instruction set: avx512, avx2, neon or portable.
package nn
