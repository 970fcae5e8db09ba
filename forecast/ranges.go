package forecast

import (
	"fmt"
	"math"
	"slices"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// Ranges are what training saw of the numeric future covariates: their values, and their effects.
type Ranges struct {
	byName map[string][2]float64    // the name in lower case; the least and the greatest
	limits func() *covariate.Limits // nil in a model of format 2
}

// RangesOf returns what training on the panel would see.
func RangesOf(train data.Panel) Ranges {
	r := Ranges{byName: map[string][2]float64{}}
	for column, c := range train.Future {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range train.Series {
			least, greatest := covariate.Range(futureBetween(s, column, 0, len(s.Values)))
			low, high = min(low, least), max(high, greatest)
		}
		if c.Categories == nil && low <= high {
			r.byName[strings.ToLower(c.Name)] = [2]float64{low, high}
		}
	}
	incomplete := func(s data.Series) bool { return checkCovariates(train, s) != nil } // fitting refuses it
	if len(r.byName) > 0 && !slices.ContainsFunc(train.Series, incomplete) {
		r.limits = covariate.LimitsOf(train)
	}
	return r
}

func storedRanges(manifest modelfile.Manifest) Ranges {
	r, limits := Ranges{byName: manifest.Ranges}, manifest.Limits
	if limits != nil {
		r.limits = func() *covariate.Limits { return limits }
	}
	return r
}

func (r Ranges) storedLimits() *covariate.Limits {
	if r.limits == nil {
		return nil
	}
	return r.limits()
}

// around returns the range of a covariate in a series' history or, if that holds no two values, in training.
func (r Ranges) around(name string, history []float64) (low, high float64) {
	low, high = covariate.Range(history)
	if seen, ok := r.byName[strings.ToLower(name)]; ok && !(low < high) {
		return min(low, seen[0]), max(high, seen[1])
	}
	return low, high
}

// Ranges returns what the predictor's training saw. It reports false if the predictor keeps no
// record: it is a baseline, it has no numeric future covariate, or it comes from format 1.
func (p *Predictor) Ranges() (Ranges, bool) { return p.ranges, len(p.ranges.byName) > 0 }

func futureBetween(s data.Series, column, from, to int) []float64 {
	if column >= len(s.Future) {
		return nil
	}
	values := s.Future[column]
	return values[min(from, len(values)):min(to, len(values))]
}

// A RangeError reports a planned value whose effect would be far beyond any in the history. Low and
// High are the covariate's range in the series' history. It matches [data.ErrInvalid].
type RangeError struct {
	ID, Covariate    string
	Time             data.Time
	Value, Low, High float64
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("series %q has %s = %.6g at %s, so far outside the %.6g to %.6g of its history that the effect would be over three times the largest seen; "+
		"correct the value or its unit, or if it is right set forecast.extrapolate: true", e.ID, e.Covariate, e.Value, e.Time, e.Low, e.High)
}

// Unwrap returns [data.ErrInvalid].
func (e *RangeError) Unwrap() error { return data.ErrInvalid }

// CheckRanges returns a [*RangeError] for the first step of a plan whose effect, carried on unchecked,
// would be over three times the largest in the history. A baseline, or a model that may extrapolate, takes any plan.
func (m Model) CheckRanges(seen Ranges, panel data.Panel) error {
	if m.Extrapolate || !m.Kind.Network() || len(seen.byName) == 0 {
		return nil
	}
	for i, s := range panel.Series {
		if checkCovariates(panel, s) != nil { // predicting refuses it
			continue
		}
		if s = m.fillPlan(seen, panel, s).Series; !leavesItsRange(panel, s, m.Horizon) {
			continue
		}
		limits := seen.storedLimits()
		if limits == nil {
			lone := panel
			lone.Series = panel.Series[i : i+1]
			limits = covariate.LimitsOf(lone)()
		}
		if step, name, far := limits.Judge(panel, s, m.shownSteps(panel, s)); far {
			column := slices.IndexFunc(panel.Future, func(c data.Covariate) bool { return strings.EqualFold(c.Name, name) })
			low, high := seen.around(name, futureBetween(s, column, 0, len(s.Values)))
			return &RangeError{s.ID, panel.Future[column].Name, s.Timeline.At(step), s.Future[column][step], low, high}
		}
	}
	return nil
}

// leavesItsRange spares most series a regression: only a plan well outside the series' own history can have so large an effect.
func leavesItsRange(panel data.Panel, s data.Series, horizon int) bool {
	const margin = 0.1 // of the range, or of a positive value's way down to zero
	for column, c := range panel.Future {
		low, high := covariate.Range(futureBetween(s, column, 0, len(s.Values)))
		least, greatest := covariate.Range(futureBetween(s, column, len(s.Values), len(s.Values)+horizon))
		if c.Categories == nil && (low > high || greatest > high+margin*(high-low) || least < low-margin*min(high-low, math.Abs(low))) {
			return true
		}
	}
	return false
}

// widen stretches the sd of each step at which a covariate is outside its range, by the share of
// the range that it is outside, up to twice, and a little where one was guessed. It stands for
// effects that the history could not show; the analog network adds the doubt about those that it did.
func (r Ranges) widen(p predictive.Prediction, guesses map[string][]float64, panel data.Panel, s data.Series) {
	const leastWidth, guessed = 0.2, 0.05 // the first is of a covariate's size, for one that has hardly moved
	if len(panel.Future) == 0 {
		return
	}
	outside := make([]float64, len(p.Mean))
	for column, c := range panel.Future {
		name := strings.ToLower(c.Name)
		bounds, ok := r.byName[name]
		for step, value := range futureBetween(s, column, len(s.Values), len(s.Values)+len(p.Mean)) {
			if beyond := max(bounds[0]-value, value-bounds[1]); ok && beyond > 0 {
				outside[step] = max(outside[step], beyond/max(bounds[1]-bounds[0], leastWidth*math.Abs(bounds[1])))
			}
		}
		for step, likely := range guesses[name] {
			outside[step] = max(outside[step], guessed*min(likely, 1))
		}
	}
	for step, share := range outside {
		if factor := 1 + min(share, 1); factor > 1 {
			covariate.Widen(p, step, factor*factor*p.Variance(step))
		}
	}
}
