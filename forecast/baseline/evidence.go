package baseline

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
)

// A regression is the points, reduced to what a fit of any degree up to some
// limit needs: the factor of a lower degree is a corner of a higher one's.
type regression struct {
	model         Polynomial
	basis         basis
	offset, scale float64
	points        float64
	data          factor  // of [Φ t]
	minNoise      float64 // the variance that rounding alone leaves in t
}

func newRegression(model Polynomial, x, y []float64, maxDegree int) *regression {
	r := &regression{model: model, points: float64(len(x)), data: newFactor(maxDegree + 2)}
	lo, hi := floats.Min(x), floats.Max(x)
	r.basis = basis{centre: lo/2 + hi/2, radius: orOne(hi/2 - lo/2)}

	lo, hi = floats.Min(y), floats.Max(y)
	size := orOne(max(-lo, hi))
	if r.scale = hi/2 - lo/2; r.scale == 0 {
		r.scale = size
	}
	if model.Alpha == 0 {
		r.offset = lo/2 + hi/2
	}
	rounding := 1e-15 * size / r.scale
	r.minNoise = rounding * rounding

	row := make([]float64, r.data.size)
	for i := range x {
		r.basis.at(x[i], row[:maxDegree+1])
		row[maxDegree+1] = (y[i] - r.offset) / r.scale
		r.data.add(row)
	}
	return r
}

func orOne(v float64) float64 {
	if v == 0 {
		return 1
	}
	return v
}

// prior returns the combinations of weights that are each N(0, 1/α).
func (r *regression) prior(terms int) [][]float64 {
	if r.model.Alpha > 0 {
		return r.basis.powers(terms)
	}
	return identity(terms)[1:] // the constant is free, so shifting y shifts the fit
}

// fit returns the posterior at one degree. MacKay's fixed point (Bishop 3.5.2)
// finds whichever of α and β the model leaves unset.
func (r *regression) fit(degree int) *Posterior {
	const maxRounds, tolerance = 100, 1e-4
	terms, unit := degree+1, r.scale*r.scale
	p := &Posterior{
		basis: r.basis, offset: r.offset, scale: r.scale,
		weights: make([]float64, terms), root: newFactor(terms + 1),
		alpha: orOne(r.model.Alpha * unit), beta: orOne(r.model.Beta * unit),
		logEvidence: math.Inf(-1),
	}
	prior, scratch := r.prior(terms), make([]float64, terms+1)
	for round := 1; ; round++ {
		before := p.logEvidence
		r.condition(p, prior, scratch)
		if round == maxRounds || !(math.Abs(p.logEvidence-before) > tolerance) {
			return p
		}
		r.reestimate(p, prior, scratch[:terms])
	}
}

// condition sets the weights and evidence for p's α and β, from the QR of
// √β·Φ stacked on √α·I.
func (r *regression) condition(p *Posterior, prior [][]float64, row []float64) {
	terms, rootBeta := len(p.weights), math.Sqrt(p.beta)
	clear(p.root.cells)
	var unexplained float64
	for i := range r.data.size {
		source := r.data.row(i)
		target := source[r.data.size-1]
		if i >= terms {
			unexplained += target * target
			continue
		}
		floats.ScaleTo(p.root.row(i)[:terms], rootBeta, source[:terms])
		p.root.row(i)[terms] = rootBeta * target
	}
	p.root.row(terms)[terms] = rootBeta * math.Sqrt(unexplained+r.points*r.minNoise)

	logPrior := float64(len(prior)) * math.Log(p.alpha) / 2
	for j, combination := range prior {
		floats.ScaleTo(row[:terms], math.Sqrt(p.alpha), combination)
		row[terms] = 0
		p.root.add(row)
		if r.model.Alpha > 0 {
			logPrior += math.Log(combination[j]) // the change of basis is triangular
		}
	}
	misfit := p.root.row(terms)[terms]
	p.logEvidence = logPrior + r.points*math.Log(rootBeta) - misfit*misfit/2
	for i := range terms {
		p.weights[i] = p.root.row(i)[terms]
		p.logEvidence -= math.Log(math.Abs(p.root.row(i)[i]))
	}
	p.solve(blas.NoTrans, p.weights)
}

// reestimate moves the unset precisions one step toward the greatest evidence.
func (r *regression) reestimate(p *Posterior, prior [][]float64, scratch []float64) {
	const tiny = 1e-9
	terms := len(p.weights)
	var size, fromPrior float64 // fromPrior counts the weights that the data leaves undetermined
	for _, combination := range prior {
		w := floats.Dot(combination, p.weights)
		size += w * w
		copy(scratch, combination)
		fromPrior += p.alpha * p.spread(scratch)
	}
	if r.model.Alpha == 0 && len(prior) > 0 {
		p.alpha = max(float64(len(prior))-fromPrior, tiny) / max(size, r.minNoise)
	}
	if r.model.Beta > 0 {
		return
	}
	squares := r.points * r.minNoise
	for i := range r.data.size {
		row := r.data.row(i)
		residual := row[r.data.size-1] - floats.Dot(row[:terms], p.weights)
		squares += residual * residual
	}
	if freedom := r.points - float64(terms) + fromPrior; freedom > tiny {
		p.beta = freedom / squares
	}
}

// best returns the admissible fit with the greatest evidence. Fits are offered
// in order of degree, and a tie goes to the lower.
func (r *regression) best(admissible func(*Posterior) bool) *Posterior {
	if r.model.Degree != nil {
		return r.fit(*r.model.Degree)
	}
	best := r.fit(0)
	for degree := 1; degree <= r.data.size-2; degree++ {
		if p := r.fit(degree); admissible(p) && p.logEvidence > best.logEvidence+1e-3 {
			best = p
		}
	}
	return best
}
