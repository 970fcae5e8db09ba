package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A solution is one coefficient for each of a problem's terms.
type solution struct {
	multiplies   bool
	coefficients []float64 // where effects add, in units of the problem's scale
	misfit       float64   // comparable between effects that add and that multiply
	explained    float64
}

// A solver finds a solution: by least squares where effects add, and where they multiply by
// Newton's method on the Poisson likelihood, which keeps means right whatever the noise.
type solver struct {
	*problem
	multiplies   bool
	coefficients []float64
	chosen       []bool

	weights, gains []float64   // of each row: in the regression, and in its local level
	residuals      []float64   // on the scale of the coefficients
	weighted       [][]float64 // the design, centred and weighted; kept for its memory
}

// solve starts from the given coefficients, or with nil from those that the panel shares.
func (p *problem) solve(multiplies bool, start []float64) solution {
	const longestStep, settled = 2, 0.01 // in the logarithm of a factor
	f := solver{problem: p, multiplies: multiplies, coefficients: make([]float64, len(p.terms)), chosen: make([]bool, len(p.terms))}
	f.weighted = make([][]float64, len(p.terms))
	rounds := 2
	if multiplies {
		rounds = 10
	}
	for j := range f.coefficients {
		f.coefficients[j] = f.prior(j)
	}
	copy(f.coefficients, start)
	for ; rounds > 0 && p.free() > 3; rounds-- {
		f.measure()
		step := floats.SubTo(make([]float64, len(p.terms)), f.propose(), f.coefficients)
		moved := floats.Norm(p.centred(p.combine(step)), math.Inf(1))
		if math.IsNaN(moved) {
			break
		}
		if multiplies && moved > longestStep {
			floats.Scale(longestStep/moved, step)
		}
		if floats.Add(f.coefficients, step); multiplies && moved < settled {
			break
		}
	}
	s := solution{multiplies: multiplies, coefficients: f.coefficients, misfit: p.misfit(multiplies, f.coefficients)}
	without := make([]float64, len(p.terms))
	for j, t := range p.terms {
		if p.method == Multiscale && t.shape == drift {
			without[j] = s.coefficients[j]
		}
	}
	if before := p.misfit(multiplies, without); s.misfit < before {
		s.explained = 1 - s.misfit*s.misfit/(before*before)
	}
	return s
}

// prior returns the coefficient that a term has without evidence of its own.
func (f *solver) prior(j int) float64 {
	if f.multiplies {
		return f.terms[j].shared
	}
	return 0
}

func (p *problem) combine(coefficients []float64) []float64 {
	sum := make([]float64, len(p.target))
	for j, x := range p.design {
		if coefficients[j] != 0 {
			floats.AddScaled(sum, coefficients[j], x)
		}
	}
	return sum
}

// measure finds each row's residual and weight under the present coefficients.
func (f *solver) measure() {
	target, poisson := f.target, f.multiplies && f.logs == nil
	if f.multiplies && !poisson {
		target = f.logs
	}
	fitted, gains := f.fitted(poisson, target, f.combine(f.coefficients))
	f.weights, f.gains, f.residuals = slices.Clone(f.recency), gains, make([]float64, len(f.target))
	squares := make([]float64, len(f.target))
	for i, y := range target {
		switch {
		case !poisson:
			f.residuals[i] = y - fitted[i]
		case fitted[i] > 0:
			f.residuals[i], f.weights[i] = y/fitted[i]-1, f.weights[i]*fitted[i]
		default:
			f.weights[i] = 0
		}
		if f.method == Multiscale { // a row's level has followed it by its gain, and that much of its residual is gone
			if f.weights[i] /= 1 - gains[i]; gains[i] > 1-1e-9 {
				f.weights[i] = 0
			}
		}
		squares[i] = f.weights[i] * f.residuals[i] * f.residuals[i]
	}
	if f.downweightOutliers(squares); f.method == Neighbours {
		f.gains = f.problem.gains(f.weights)
	}
}

// downweightOutliers has a block whose squared residuals are far beyond the usual count ever less.
func (f *solver) downweightOutliers(squares []float64) {
	const far = 12
	squares = f.blocks.means(squares)
	usual := squares
	if f.method == Multiscale && f.multiplies { // a level that fades through a run of zeros says nothing of the noise
		usual = f.blocks.means(f.target)
		for block, mean := range usual {
			usual[block] = squares[block] * arith.OneIf[float64](mean > 0)
		}
	}
	limit := far * positiveMedian(usual)
	for i, block := range f.blocks.of {
		if squares[block] > limit {
			f.weights[i] *= limit / squares[block]
		}
	}
}

// propose returns the coefficients that are best if the likelihood is quadratic. Terms enter one
// at a time while their evidence, a squared t statistic, is enough, and are shrunk by what it lacks.
func (f *solver) propose() []float64 {
	n := len(f.terms)
	gram, inflation := f.normalEquations()
	coefficients, needed, entered := make([]float64, n), make([]float64, n), make([]bool, n)
	for j := range n {
		coefficients[j], needed[j] = f.prior(j), f.neededEvidence(j)
		if f.terms[j].shape != drift {
			needed[j] += 2 * math.Log(float64(max(f.among, 1)))
		}
	}
	for {
		best, evidence, margin := -1, 0.0, 1.0
		for j := range n {
			if entered[j] || !(gram[j][j] > 1e-9*gram[n][j]) || f.undoes(j, gram[j][n]) {
				continue
			}
			e := gram[j][n] * gram[j][n] / gram[j][j] / inflation[j]
			if m := e / needed[j]; m > margin {
				best, evidence, margin = j, e, m
			}
		}
		if best < 0 {
			return coefficients
		}
		pivot := gram[best][best] * (1 + 1/evidence)
		if f.method == Multiscale {
			after, size := slices.Clone(coefficients), gram[best][n]/pivot
			for j := range n {
				after[j] -= arith.OneIf[float64](entered[j]) * gram[j][best] * size
			}
			after[best] += size
			if turning := f.turns(coefficients, after); evidence <= turning {
				needed[best] = turning
				continue
			}
		}
		entered[best], f.chosen[best] = true, true
		eliminate(gram[:n], best, pivot)
		for j := range n {
			if entered[j] {
				coefficients[j] = gram[j][n] + f.prior(j)
			}
		}
	}
}

// undoes reports whether a term is an input's recent mean, and would pull against what the input
// does alone. Brief changes cannot show that an effect wears off when a change lasts.
func (f *solver) undoes(j int, direction float64) bool {
	t := f.terms[j]
	return t.shape == straight && t.width > 0 && direction*t.marginal < 0
}

// neededEvidence rises with the number of chances that noise had to pass for an effect.
func (f *solver) neededEvidence(j int) float64 {
	t, chances := f.terms[j], 2*math.Log(float64(max(f.tried, 1)))
	switch {
	case t.shape == drift || f.chosen[j] && t.direct():
		return 1
	case t.direct() && f.method == Multiscale && f.prior(j) != 0: // the panel has shown that the input matters
		return 2
	case t.direct():
		return 2.5 + chances
	case f.method == Neighbours:
		return 6 + chances
	case f.columns[t.column].Past:
		return 6 + chances + lagEvidence(t.lag)
	}
	return 6 + 2*math.Log(float64(len(f.terms)))
}

// normalEquations returns XᵀX beside Xᵀy over the variance of the noise, for departures from the
// shared coefficients, and below them the diagonal again. It also returns how much the persistence
// of each term and of the residuals inflates the term's evidence.
func (f *solver) normalEquations() (gram [][]float64, inflation []float64) {
	n := len(f.terms)
	roots := make([]float64, len(f.weights))
	for i, w := range f.weights {
		roots[i] = math.Sqrt(w)
	}
	residuals := floats.MulTo(make([]float64, len(roots)), f.residuals, roots)
	free := 0.0 // a smoothed level takes its group's first row, which has no weight
	if f.method == Neighbours {
		free = -float64(f.groups.count)
	}
	for _, w := range f.weights {
		if w > 0 {
			free++
		}
	}
	variance := floats.Dot(residuals, residuals)/max(free, float64(len(roots))/float64(blockSize*blockSize), 1) + 1e-18
	target, x := slices.Clone(residuals), f.weighted
	for j := range f.terms {
		if x[j] == nil {
			x[j] = make([]float64, len(roots))
		}
		floats.Mul(f.centreInto(x[j], f.design[j], f.gains), roots)
		floats.AddScaled(target, f.coefficients[j]-f.prior(j), x[j])
	}
	gram, inflation = make([][]float64, n+1), make([]float64, n)
	for j := range gram {
		gram[j] = make([]float64, n+1)
	}
	carried, usualRecency := persistence(residuals), stat.Mean(f.recency, nil)
	var longRun [len(slowPersistences)]float64
	if f.method == Multiscale {
		longRun = longRunVariances(residuals)
	}
	for j := range n {
		for k := range j + 1 {
			gram[j][k] = floats.Dot(x[j], x[k]) / variance
			gram[k][j] = gram[j][k]
		}
		gram[j][n], gram[n][j] = floats.Dot(x[j], target)/variance, gram[j][j]
		own := persistence(x[j])
		r := min(carried*own, 0.98)
		inflation[j] = (1 + r) / (1 - r)
		for i, ratio := range longRun {
			if own > slowPersistences[i] {
				inflation[j] = max(inflation[j], ratio)
			}
		}
		inflation[j] = inflation[j] * f.recencyOf(x[j]) / usualRecency
	}
	return gram, inflation
}

var slowPersistences = [...]float64{0.6, 0.8, 0.92}

// longRunVariances returns how many times the residuals' autocorrelation multiplies the variance of
// a coefficient, for a term somewhat above each of slowPersistences. A level that wanders beneath
// much noise hardly shows from one row to the next, yet it is what a slow input is mistaken for.
func longRunVariances(residuals []float64) (ratios [len(slowPersistences)]float64) {
	var earlier [len(ratios)]float64
	for _, r := range residuals {
		for i, least := range slowPersistences {
			ratios[i] += r * (r + 2*earlier[i])
			earlier[i] = (0.5 + least/2) * (earlier[i] + r)
		}
	}
	floats.Scale(1/positiveOr1(floats.Dot(residuals, residuals)), ratios[:])
	return ratios
}

// recencyOf returns the mean recency of the rows where a term varies. Recent rows weigh more
// without being any less noisy, and so are weaker evidence than their weight says.
func (f *solver) recencyOf(x []float64) float64 {
	var weighted, total float64
	for i, value := range x {
		weighted, total = weighted+f.recency[i]*value*value, total+value*value
	}
	return weighted / positiveOr1(total)
}

// eliminate takes one step of Gauss–Jordan elimination, with the given pivot in place of the matrix's.
func eliminate(rows [][]float64, j int, pivot float64) {
	floats.Scale(1/pivot, rows[j])
	rows[j][j] = 1
	for i, row := range rows {
		if i != j {
			floats.AddScaled(row, -row[j], rows[j])
		}
	}
}
