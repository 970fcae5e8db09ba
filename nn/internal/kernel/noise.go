package kernel

import "math"

// Noise draws dropout masks. A row of a mask depends on that row's key alone.
type Noise struct {
	Mask  Matrix
	salts []float32 // both hold the bits of a uint32
	keys  []float32
}

// NewNoise returns a Noise with a mask of the given size.
func NewNoise(rows, cols int) *Noise {
	n := &Noise{Mask: NewMatrix(rows, cols), salts: Floats(Pad(cols)), keys: make([]float32, rows)}
	for j := range n.salts {
		n.salts[j] = math.Float32frombits(hash(uint32(j) + 1))
	}
	return n
}

// SetKey sets the key of a row. Keys should look random.
func (n *Noise) SetKey(row int, key uint32) { n.keys[row] = math.Float32frombits(key) }

// Bernoulli fills the first rows of the mask with 0, at the given rate, or 1/(1−rate).
func (isa ISA) Bernoulli(n *Noise, rows int, rate float64) {
	isa.draw(bernoulli, n, rows, &scalars{float32(rate), float32(1 / (1 - rate))})
}

// Gaussian fills the first rows of the mask from N(1, rate/(1−rate)).
func (isa ISA) Gaussian(n *Noise, rows int, rate float64) {
	isa.draw(gaussian, n, rows, &scalars{float32(math.Sqrt(rate / (1 - rate)))})
}

func (isa ISA) draw(r routine, n *Noise, rows int, s *scalars) {
	isa.each(r, s, n.Mask.Slice(0, rows), Vector(n.salts), Matrix{Data: n.keys, Stride: 1})
}

// hash scrambles 32 bits, by Chris Wellons's lowbias32.
func hash(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// uniform turns random bits into a number strictly between 0 and 1.
func uniform(random uint32) float64 { return (float64(random>>9) + 0.5) / (1 << 23) }
