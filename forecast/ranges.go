package forecast

import (
	"fmt"
	"math"
	"strings"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// Ranges are the values that training saw of each numeric future covariate.
type Ranges struct{ byName map[string][2]float64 } // the name in lower case; the least and the greatest

// RangesOf returns what training on the panel would see.
func RangesOf(train data.Panel) Ranges {
	r := Ranges{map[string][2]float64{}}
	for column, c := range train.Future {
		low, high := math.Inf(1), math.Inf(-1)
		for _, s := range train.Series {
			for _, value := range futureBetween(s, column, 0, len(s.Values)) {
				if math.Abs(value) <= math.MaxFloat64 {
					low, high = min(low, value), max(high, value)
				}
			}
		}
		if c.Categories == nil && low <= high {
			r.byName[strings.ToLower(c.Name)] = [2]float64{low, high}
		}
	}
	return r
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

// A RangeError reports a future covariate far outside all that training saw. It matches [data.ErrInvalid].
type RangeError struct {
	ID, Covariate    string
	Time             data.Time
	Value, Low, High float64
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("series %q has %s = %.6g at %s, far outside the %.6g to %.6g that training saw; "+
		"correct the value or its unit, or if it is right set forecast.extrapolate: true", e.ID, e.Covariate, e.Value, e.Time, e.Low, e.High)
}

// Unwrap returns [data.ErrInvalid].
func (e *RangeError) Unwrap() error { return data.ErrInvalid }

// How far a covariate may go outside its range, in the range's width or its largest size.
const (
	farForOne  = 2   // a record may be broken by much, but not as by -999
	farForMost = 0.4 // most of a horizon, or a value below zero where none was, as in another unit
)

// CheckRanges returns a [*RangeError] for the first future covariate that is far outside what
// was seen, within the horizon. A baseline, or a model that may extrapolate, takes any value.
func (m Model) CheckRanges(seen Ranges, panel data.Panel) error {
	if m.Extrapolate || !m.Kind.Network() {
		return nil
	}
	for column, c := range panel.Future {
		bounds := seen.byName[strings.ToLower(c.Name)]
		if bounds == [2]float64{} || c.Categories != nil { // all zeros give no scale to judge by
			continue
		}
		for _, s := range panel.Series {
			if step, far := farStep(s, column, m.Horizon, bounds[0], bounds[1]); far {
				return &RangeError{s.ID, c.Name, s.Timeline.At(step), s.Future[column][step], bounds[0], bounds[1]}
			}
		}
	}
	return nil
}

func farStep(s data.Series, column, horizon int, low, high float64) (first int, far bool) {
	const fewest = 3 // steps, for "most" to mean more than one record
	reach, open, outside := max(high-low, -low, high), 0, 0
	for i, value := range futureBetween(s, column, len(s.Values), len(s.Values)+horizon) {
		step, beyond := len(s.Values)+i, max(low-value, value-high)/reach
		if s.IsClosed(step) {
			continue
		}
		if beyond > farForOne || beyond > farForMost && low >= 0 && -value > farForMost*reach {
			return step, true
		}
		if open++; beyond > farForMost {
			if outside++; outside == 1 {
				first = step
			}
		}
	}
	return first, outside >= fewest && 2*outside > open
}

// widen stretches the sd of each step at which a covariate is outside its range, by the share of
// the range that it is outside, up to twice.
func (r Ranges) widen(p predictive.Prediction, panel data.Panel, s data.Series) {
	const leastWidth = 0.2 // of a covariate's size, for one that has hardly moved
	var outside []float64
	for column, c := range panel.Future {
		bounds, ok := r.byName[strings.ToLower(c.Name)]
		for step, value := range futureBetween(s, column, len(s.Values), len(s.Values)+len(p.Mean)) {
			if beyond := max(bounds[0]-value, value-bounds[1]); ok && beyond > 0 {
				if outside == nil {
					outside = make([]float64, len(p.Mean))
				}
				outside[step] = max(outside[step], beyond/max(bounds[1]-bounds[0], leastWidth*math.Abs(bounds[1])))
			}
		}
	}
	for step, share := range outside {
		if factor := 1 + min(share, 1); factor > 1 {
			p.SetVariance(step, factor*factor*p.Variance(step))
		}
	}
}
