package nn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

func (n *Network) initialise(seed uint64) {
	rng := rand.New(rand.NewPCG(seed, mix(seed, 0)))
	if n.cfg.autoencoder() {
		n.initialiseLikeKeras(rng)
	} else {
		n.initialiseLikePyTorch(rng)
	}
}

// initialiseLikePyTorch draws weights and biases evenly within ±1/√units.
func (n *Network) initialiseLikePyTorch(rng *rand.Rand) {
	drawn := []*parameter{n.layout.hidden}
	for _, cell := range slices.Concat(n.layout.encoder, n.layout.decoder) {
		drawn = append(drawn, cell.input, cell.recurrent)
	}
	for _, p := range drawn {
		p.setPlain(n.weights, uniform(rng, (p.inputs+1)*p.gates*p.units, 1/math.Sqrt(float64(p.units))))
	}
}

// initialiseLikeKeras makes input weights Glorot's, recurrent weights orthogonal,
// and biases zero except for an LSTM's forget gate.
func (n *Network) initialiseLikeKeras(rng *rand.Rand) {
	glorot := func(p *parameter) (matrix, bias []float32) {
		cols := p.gates * p.units
		return uniform(rng, p.inputs*cols, math.Sqrt(6/float64(p.inputs+cols))), make([]float32, cols)
	}
	for _, cell := range n.layout.encoder {
		units := cell.input.units
		matrix, bias := glorot(cell.input)
		if n.cfg.Cell == LSTM {
			copy(bias[units:], slices.Repeat([]float32{1}, units))
		}
		cell.input.setPlain(n.weights, append(matrix, bias...))
		cell.recurrent.setPlain(n.weights, orthonormalRows(rng, units, len(bias)))
	}
	n.layout.output.setPlain(n.weights, slices.Concat(glorot(n.layout.output)))
}

func uniform(rng *rand.Rand, n int, limit float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(limit) * (2*rng.Float32() - 1)
	}
	return x
}

// orthonormalRows applies Gram–Schmidt to Gaussian rows; rows ≤ cols.
func orthonormalRows(rng *rand.Rand, rows, cols int) []float32 {
	var basis [][]float64
	matrix := make([]float32, 0, rows*cols)
	for range rows {
		row := make([]float64, cols)
		for j := range row {
			row[j] = rng.NormFloat64()
		}
		for _, earlier := range basis {
			floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(row, 2), row)
		basis = append(basis, row)
		for _, x := range row {
			matrix = append(matrix, float32(x))
		}
	}
	return matrix
}

// mix derives the i-th seed from a seed, by SplitMix64.
func mix(seed uint64, i int) uint64 {
	x := seed + (uint64(i)+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
