package window

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
)

const (
	maxEffectSteps = 20_000 // the regression reads no further back
	evidenceRounds = 8
	harmonics      = 15 // of the year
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
		if v := value(step); !arith.IsNaN(v) && v != 0 {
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
	t.add(func(step int) float32 { return arith.Clip(c.values[step], 3) * arith.Clip(c.values[step], 3) / 2 })
}

// addCodes adds a term for each code, set so many steps after it occurs.
func (t *terms) addCodes(codes []float32, count, delay int) {
	for code := range count {
		t.add(func(step int) float32 {
			return arith.OneIf[float32](step-delay >= 0 && step-delay < len(codes) && codes[step-delay] == float32(code))
		})
	}
}

// addHolidays adds what all holidays share, what sets each apart, and the steps on each side.
func (t *terms) addHolidays(codes []float32, count, stepsInDay int) {
	t.group()
	t.add(func(step int) float32 { return arith.OneIf[float32](codes[step] >= 0) })
	for _, delay := range []int{0, stepsInDay, -stepsInDay} {
		t.group()
		t.addCodes(codes, count, delay)
	}
}

// showsYear reports whether so many steps can show a year, of the given period, that the
// season does not already hold.
func showsYear(period float64, season, steps int) bool {
	const mostSteps = 10_000 // in a year: hourly data at the fastest
	return period > 2*float64(max(season, harmonics)) && period < mostSteps && float64(steps) > 1.5*period
}

// addYear adds the year's harmonics, in groups from smooth to sharp.
func (t *terms) addYear(timeline data.Timeline) {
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

// addShifts adds a term for each of the last level shifts among the known steps, only so
// that no other term is bent to explain it.
func (t *terms) addShifts(shifts []int, known int) {
	const most = 8
	seen, _ := slices.BinarySearch(shifts, known-1)
	for _, first := range shifts[max(seen-most, 0):seen] {
		t.group()
		t.add(func(step int) float32 { return arith.OneIf[float32](step >= first) })
	}
}

// effects returns the sum of the terms, weighted by a regression on the known values.
// Values and terms first pass through the same smoothing, which leaves errors that are
// about independent: a wandering level is then not mistaken for an effect.
func (t *terms) effects(known []float32, base *smoothing.Blend) []float32 {
	wanted := t.list
	t.addShifts(base.Shifts, len(known))
	size := len(t.list)
	misses := t.smoothingErrors(known, base.Season, base.Best)
	all := blas32.Symmetric{N: size + 1, Stride: size + 1, Uplo: blas.Upper, Data: make([]float32, (size+1)*(size+1))}
	if misses.Rows > 0 {
		blas32.Syrk(blas.Trans, 1, misses, 0, all)
	}
	gram, products := mat.NewSymDense(size, nil), mat.NewVecDense(size, nil)
	for i := range size {
		products.SetVec(i, float64(all.Data[i*all.Stride+size]))
		for j := i; j < size; j++ {
			gram.SetSym(i, j, float64(all.Data[i*all.Stride+j]))
		}
	}
	weights := t.solve(gram, products, float64(all.Data[len(all.Data)-1]), float64(misses.Rows))
	sum := vector(make([]float32, t.steps))
	for i, term := range wanted {
		blas32.Axpy(float32(weights.AtVec(i)), vector(term.values), sum)
	}
	return sum.Data
}

// smoothingErrors returns a row for each observed step: the errors of smoothing each term, then the values.
func (t *terms) smoothingErrors(known []float32, season int, g smoothing.Gains) blas32.General {
	oldest := max(len(known)-maxEffectSteps, 0)
	from, to := smoothing.FirstSeason(known[oldest:], season)
	from, to = oldest+from, oldest+to
	width := len(t.list) + 1
	misses := blas32.General{Cols: width, Stride: width}
	if to >= len(known) {
		return misses
	}
	appendRow := func(row []float32, step int) []float32 {
		for _, term := range t.list {
			row = append(row, term.values[step]+0*known[step]) // missing where the value is
		}
		return append(row, known[step])
	}
	var first, row []float32
	for step := from; step < to; step++ {
		first = appendRow(first, step)
	}
	smoothings := smoothing.NewSet(slices.Repeat([]smoothing.Gains{g}, width), first)
	misses.Data = make([]float32, 0, (len(known)-to)*width)
	for step := to; step < len(known); step++ {
		if arith.IsNaN(known[step]) {
			smoothings.Skip()
			continue
		}
		row = appendRow(row[:0], step)
		smoothings.Learn((step-to)%season, row, math.MaxFloat32)
		for i := range width {
			misses.Data = append(misses.Data, smoothings.Miss(i))
		}
		misses.Rows++
	}
	return misses
}

func vector(values []float32) blas32.Vector {
	return blas32.Vector{N: len(values), Inc: 1, Data: values}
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
