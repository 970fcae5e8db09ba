package effect

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A solution is one coefficient for each of a problem's terms.
type solution struct {
	coefficients []float64
	misfit       float64 // comparable between effects that add and that multiply
	explained    float64
}

// A fitting is a solution on its way: least squares where effects add, and where they multiply
// Newton's method on the Poisson likelihood, which keeps means right whatever the noise.
type fitting struct {
	*problem
	multiplies   bool
	coefficients []float64
	chosen       []bool

	fitted, weights []float64   // of each row
	misses          []float64   // on the scale of the coefficients
	weighted        [][]float64 // the design, centred and weighted; kept for its memory
}

func (p *problem) solve(multiplies bool) solution {
	const longestStep, settled = 2, 0.01 // in the logarithm of a factor
	f := fitting{problem: p, multiplies: multiplies, coefficients: make([]float64, len(p.terms)), chosen: make([]bool, len(p.terms))}
	f.weighted = make([][]float64, len(p.terms))
	f.measure()
	before, rounds := f.misfit(), 2
	if multiplies {
		rounds = 10
		for j, t := range p.terms {
			f.coefficients[j] = t.shared
		}
		f.measure()
	}
	for ; rounds > 0 && len(p.target)-p.groups > 3; rounds-- {
		step := floats.SubTo(make([]float64, len(p.terms)), f.propose(), f.coefficients)
		moved := floats.Norm(p.centred(p.combine(step)), math.Inf(1))
		if math.IsNaN(moved) {
			break
		}
		if multiplies && moved > longestStep {
			floats.Scale(longestStep/moved, step)
		}
		floats.Add(f.coefficients, step)
		if f.measure(); multiplies && moved < settled {
			break
		}
	}
	s := solution{coefficients: f.coefficients, misfit: f.misfit()}
	if s.misfit < before {
		s.explained = 1 - s.misfit*s.misfit/(before*before)
	}
	if !multiplies {
		floats.Scale(p.scale, s.coefficients)
	}
	return s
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

// misfit is the error of carrying the other rows of its group to each row, as the network would.
// It counts the noise that a large factor takes from a small one.
func (f *fitting) misfit() (sum float64) {
	effects := f.centred(f.combine(f.coefficients))
	plain, seen := make([]float64, len(effects)), make([]float64, len(effects))
	totals, counts := make([]float64, f.groups), make([]float64, f.groups)
	for i, g := range f.group {
		if plain[i], seen[i] = f.target[i]-effects[i], 1; f.multiplies {
			effects[i] = math.Exp(min(max(effects[i], -30), 30))
			if plain[i] = f.target[i] / effects[i]; effects[i] < LeastFactor {
				plain[i], seen[i] = 0, 0
			}
		}
		totals[g], counts[g] = totals[g]+plain[i], counts[g]+seen[i]
	}
	for i, g := range f.group {
		if others := counts[g] - seen[i]; others > 0 {
			level := (totals[g] - plain[i]) / others
			fitted := level + effects[i]
			if f.multiplies {
				fitted = level * effects[i]
			}
			sum += math.Abs(f.target[i] - fitted)
		}
	}
	return sum
}

// measure finds each row's fitted value, miss and weight under the present coefficients.
func (f *fitting) measure() {
	const wild = 12 // times the usual squared miss: a group beyond it counts ever less
	f.fitted = f.centred(f.combine(f.coefficients))
	f.weights, f.misses = slices.Clone(f.recency), make([]float64, len(f.target))
	levels, squares := f.means(f.target, f.even), make([]float64, len(f.target))
	if f.multiplies {
		for i, x := range f.fitted {
			f.fitted[i] = math.Exp(min(max(x, -30), 30))
		}
		floats.Div(levels, f.means(f.fitted, f.even))
	}
	for i, g := range f.group {
		if !f.multiplies {
			f.fitted[i] += levels[g]
			f.misses[i] = f.target[i] - f.fitted[i]
		} else if f.fitted[i] *= levels[g]; f.fitted[i] > 0 {
			f.misses[i], f.weights[i] = f.target[i]/f.fitted[i]-1, f.weights[i]*f.fitted[i]
		} else {
			f.weights[i] = 0
		}
		squares[i] = f.weights[i] * f.misses[i] * f.misses[i]
	}
	squares = f.means(squares, f.even)
	limit := wild * positiveMedian(squares)
	for i, g := range f.group {
		if squares[g] > limit {
			f.weights[i] *= limit / squares[g]
		}
	}
}

// propose returns the coefficients that are best if the likelihood is quadratic. Terms enter one
// at a time while their evidence, a squared t statistic, is enough, and are shrunk by what it lacks.
func (f *fitting) propose() []float64 {
	n := len(f.terms)
	gram, inflation := f.normalEquations()
	coefficients, entered := make([]float64, n), make([]bool, n)
	for {
		best, evidence, margin := -1, 0.0, 1.0
		for j := range n {
			if entered[j] || !(gram[j][j] > 1e-9*gram[n][j]) {
				continue
			}
			if f.undoes(j, gram[j][n]) {
				continue
			}
			e := gram[j][n] * gram[j][n] / gram[j][j] / inflation[j]
			if m := e / f.neededEvidence(j); m > margin {
				best, evidence, margin = j, e, m
			}
		}
		if best < 0 {
			break
		}
		entered[best], f.chosen[best] = true, true
		eliminate(gram[:n], best, gram[best][best]*(1+1/evidence))
	}
	for j, t := range f.terms {
		if entered[j] {
			coefficients[j] = gram[j][n]
		}
		if f.multiplies {
			coefficients[j] += t.shared
		}
	}
	return coefficients
}

// undoes reports whether a term is an input's recent mean, and would pull against what the input
// does alone. Short swings cannot show that an effect wears off when a change lasts.
func (f *fitting) undoes(j int, direction float64) bool {
	t := f.terms[j]
	return t.shape == straight && t.width > 0 && direction*t.alone < 0
}

// neededEvidence rises with the number of chances that noise had to pass for an effect.
func (f *fitting) neededEvidence(j int) float64 {
	t, chances := f.terms[j], 2*math.Log(float64(max(f.tried, 1)))
	switch {
	case t.shape == drift || f.chosen[j] && t.plain():
		return 1
	case t.plain():
		return 2.5 + chances
	}
	return 6 + chances
}

// normalEquations returns XᵀX beside Xᵀy over the variance of the noise, for departures from the
// shared coefficients, and below them the diagonal again. It also returns how much the persistence
// of each term and of the misses inflates the term's evidence.
func (f *fitting) normalEquations() (gram [][]float64, inflation []float64) {
	n := len(f.terms)
	roots := make([]float64, len(f.weights))
	for i, w := range f.weights {
		roots[i] = math.Sqrt(w)
	}
	misses := floats.MulTo(make([]float64, len(roots)), f.misses, roots)
	free := -float64(f.groups)
	for _, w := range f.weights {
		if w > 0 {
			free++
		}
	}
	variance := floats.Dot(misses, misses)/max(free, float64(len(roots))/float64(groupSize*groupSize), 1) + 1e-18
	target, x, shares := slices.Clone(misses), f.weighted, f.shares(f.weights)
	for j, t := range f.terms {
		if x[j] == nil {
			x[j] = make([]float64, len(roots))
		}
		floats.Mul(f.centreInto(x[j], f.design[j], shares), roots)
		departure := f.coefficients[j]
		if f.multiplies {
			departure -= t.shared
		}
		floats.AddScaled(target, departure, x[j])
	}
	gram, inflation = make([][]float64, n+1), make([]float64, n)
	for j := range gram {
		gram[j] = make([]float64, n+1)
	}
	carried, usualRecency := persistence(misses), stat.Mean(f.recency, nil)
	for j := range n {
		for k := range j + 1 {
			gram[j][k] = floats.Dot(x[j], x[k]) / variance
			gram[k][j] = gram[j][k]
		}
		gram[j][n], gram[n][j] = floats.Dot(x[j], target)/variance, gram[j][j]
		r := min(carried*persistence(x[j]), 0.98)
		inflation[j] = (1 + r) / (1 - r) * f.recencyOf(x[j]) / usualRecency
	}
	return gram, inflation
}

// recencyOf returns the mean recency of the rows where a term varies. Recent rows weigh more
// without being any less noisy, and so are weaker evidence than their weight says.
func (f *fitting) recencyOf(x []float64) float64 {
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
