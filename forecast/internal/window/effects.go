package window

import (
	"math"

	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	"github.com/plume-forecast/plume/data"
)

const (
	maxEffectSteps = 20_000 // the regression reads no further back
	evidenceRounds = 8
)

// A term is one regressor. Terms of a group share a prior, which the evidence sets, so a
// group that explains nothing is shrunk away.
type term struct {
	group  int
	values []float32
}

// terms collects the regressors of one series, over its history and the horizon.
type terms struct {
	steps, groups int
	list          []term
}

// group starts a new group.
func (t *terms) group() { t.groups++ }

func (t *terms) add(value func(step int) float32) {
	values, used := make([]float32, t.steps), false
	for step := range values {
		if v := value(step); !isNaN(v) && v != 0 {
			values[step], used = v, true
		}
	}
	if used {
		t.list = append(t.list, term{t.groups - 1, values})
	}
}

// addCovariate adds each category, or a number and its square.
func (t *terms) addCovariate(c column) {
	t.group()
	if c.coded {
		t.addCodes(c.values, c.width, 0)
		return
	}
	t.add(func(step int) float32 { return c.values[step] })
	t.group()
	t.add(func(step int) float32 { return clip(c.values[step], 3) * clip(c.values[step], 3) / 2 })
}

// addCodes adds a term for each code, set so many steps after it occurs.
func (t *terms) addCodes(codes []float32, count, delay int) {
	for code := range count {
		t.add(func(step int) float32 {
			return indicator(step-delay >= 0 && step-delay < len(codes) && codes[step-delay] == float32(code))
		})
	}
}

// addHolidays adds what all holidays share, what sets each apart, and the steps on each side.
func (t *terms) addHolidays(codes []float32, count, stepsInDay int) {
	t.group()
	t.add(func(step int) float32 { return indicator(codes[step] >= 0) })
	for _, delay := range []int{0, stepsInDay, -stepsInDay} {
		t.group()
		t.addCodes(codes, count, delay)
	}
}

// addYear adds the year's harmonics, in groups from smooth to sharp.
func (t *terms) addYear(timeline data.Timeline, harmonics int) {
	first, step := year.phase(timeline, 0), turn(1/year.steps(timeline.Frequency()))
	start, advance := complex(1, 0), complex(1, 0)
	for harmonic := 1; harmonic <= harmonics; harmonic++ {
		if harmonic&(harmonic-1) == 0 {
			t.group()
		}
		start, advance = start*first, advance*step
		for _, phase := range []complex128{start, start * 1i} {
			t.add(func(int) float32 {
				value := real(phase)
				phase *= advance
				return float32(value)
			})
		}
	}
}

func indicator(is bool) float32 {
	if is {
		return 1
	}
	return 0
}

// effects returns the sum of the terms, weighted by a regression on the known values.
// Values and terms first pass through the same smoothing, which leaves errors that are
// about independent: a wandering level is then not mistaken for an effect.
func (t *terms) effects(known []float32, season int, g gains) []float32 {
	from := max(len(known)-maxEffectSteps, 0)
	known = known[from:]
	smoother, masked := newTrack(len(known), season), make([]float32, len(known))
	errorsOf := func(values []float32) blas32.Vector {
		for i, value := range known {
			masked[i] = values[i] + 0*value // missing where the value is
		}
		smoother.run(masked, season, g, false)
		return blas32.Vector{N: len(known), Inc: 1, Data: append([]float32(nil), smoother.errors...)}
	}
	target, rows := errorsOf(known), 0.0
	for _, miss := range target.Data {
		rows += float64(indicator(miss != 0))
	}
	size := len(t.list)
	gram, products, regressors := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil), make([]blas32.Vector, size)
	for i, term := range t.list {
		regressors[i] = errorsOf(term.values[from:])
		products.SetVec(i, float64(blas32.Dot(regressors[i], target)))
		for j := range i + 1 {
			gram.SetSym(i, j, float64(blas32.Dot(regressors[i], regressors[j])))
		}
	}
	weights := t.solve(gram, products, float64(blas32.Dot(target, target)), rows)
	sum := blas32.Vector{N: t.steps, Inc: 1, Data: make([]float32, t.steps)}
	for i, term := range t.list {
		blas32.Axpy(float32(weights.AtVec(i)), blas32.Vector{N: t.steps, Inc: 1, Data: term.values}, sum)
	}
	return sum.Data
}

// solve returns ridge weights, with each group's penalty set by MacKay's evidence updates.
func (t *terms) solve(gram *mat.SymDense, products *mat.VecDense, squares, rows float64) *mat.VecDense {
	size := len(t.list)
	penalties := make([]float64, t.groups)
	for group := range penalties {
		penalties[group] = 1
	}
	weights, system, inverse := mat.NewVecDense(size, nil), mat.NewSymDense(size, nil), mat.NewSymDense(size, nil)
	var factor mat.Cholesky
	for range evidenceRounds {
		system.CopySym(gram)
		for i, term := range t.list {
			system.SetSym(i, i, gram.At(i, i)*(1+1e-5)+penalties[term.group])
		}
		if !factor.Factorize(system) || factor.InverseTo(inverse) != nil {
			break
		}
		weights.MulVec(inverse, products)
		determined, sizes, freedom := make([]float64, t.groups), make([]float64, t.groups), rows
		for i, term := range t.list {
			share := max(1-penalties[term.group]*inverse.At(i, i), 0)
			determined[term.group] += share
			sizes[term.group] += weights.AtVec(i) * weights.AtVec(i)
			freedom -= share
		}
		noise := max(squares-2*mat.Dot(weights, products)+mat.Inner(weights, gram, weights), 1e-6*squares) / max(freedom, 1)
		for group := range penalties {
			penalties[group] = math.Min(math.Max((noise*determined[group]+1e-12)/(sizes[group]+1e-18), 1e-4), 1e6)
		}
	}
	return weights
}
