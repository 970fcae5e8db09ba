package baseline

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// A Posterior is a fitted [Polynomial]. It is safe for concurrent use.
type Posterior struct {
	basis         basis
	offset, scale float64   // y = offset + scale·t; the fields below are in units of t
	weights       []float64 // the posterior mean
	root          factor    // R, with RᵀR = S⁻¹
	alpha, beta   float64
	logEvidence   float64
}

// Degree returns the degree, given or chosen.
func (p *Posterior) Degree() int { return len(p.weights) - 1 }

// Alpha returns the prior's precision. If the evidence chose it, it applies to
// the Legendre coefficients and not to the powers of x.
func (p *Posterior) Alpha() float64 { return p.alpha / (p.scale * p.scale) }

// NoiseVariance returns 1/β.
func (p *Posterior) NoiseVariance() float64 { return p.scale * p.scale / p.beta }

// At returns the predictive distribution at x:
//
//	mean = φ(x)ᵀw    variance = 1/β + φ(x)ᵀSφ(x)
func (p *Posterior) At(x float64) (mean, variance float64) {
	phi := make([]float64, len(p.weights))
	mean = p.curve(x, p.weights, phi)
	return mean, p.NoiseVariance() + p.scale*p.scale*p.spread(phi)
}

// Coefficients returns the posterior mean and variance of the coefficient of
// each power of x, from the constant up.
func (p *Posterior) Coefficients() (mean, variance []float64) {
	for _, row := range p.basis.powers(len(p.weights)) {
		mean = append(mean, p.scale*floats.Dot(row, p.weights))
		variance = append(variance, p.scale*p.scale*p.spread(row))
	}
	mean[0] += p.offset
	return mean, variance
}

// Sample draws one curve from the posterior and returns its values at xs,
// without noise.
func (p *Posterior) Sample(random *rand.Rand, xs []float64) []float64 {
	weights, phi := make([]float64, len(p.weights)), make([]float64, len(p.weights))
	for i := range weights {
		weights[i] = random.NormFloat64()
	}
	p.solve(blas.NoTrans, weights)
	floats.Add(weights, p.weights)
	curve := make([]float64, len(xs))
	for i, x := range xs {
		curve[i] = p.curve(x, weights, phi)
	}
	return curve
}

// curve evaluates a polynomial at x in the units of y, and leaves φ(x) in phi.
func (p *Posterior) curve(x float64, weights, phi []float64) float64 {
	p.basis.at(x, phi)
	return p.offset + p.scale*floats.Dot(phi, weights)
}

// spread returns vᵀSv, and destroys v.
func (p *Posterior) spread(v []float64) float64 {
	p.solve(blas.Trans, v)
	return floats.Dot(v, v)
}

// solve replaces v by R⁻¹v or R⁻ᵀv.
func (p *Posterior) solve(t blas.Transpose, v []float64) {
	r := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: len(v), Stride: p.root.size, Data: p.root.cells}
	blas64.Trsv(t, r, blas64.Vector{N: len(v), Inc: 1, Data: v})
}
