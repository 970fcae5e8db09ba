package window

import (
	"cmp"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A transform maps a series' values to the numbers near zero that the rest of the package
// works with, in which a typical change is about 1.
type transform struct {
	origin float64 // the last value
	reach  float64 // if not 0, values are bent by log(1 + (value − origin)/reach)
	scale  float64
}

// fitTransform applies to values, in place, the transform that their first known steps call for.
func fitTransform(values []float64, known, season int, counts bool) transform {
	t := transform{scale: 1}
	for _, value := range values[:known] {
		if !math.IsNaN(value) {
			t.origin = value
		}
	}
	if shift, ok := logShift(values[:known], season); ok && !counts {
		t.reach = t.origin + shift
	}
	for i, value := range values {
		values[i] = t.apply(value)
	}
	if t.scale = typicalChange(values[:known], season); counts {
		// Small counts keep their own unit: a scale from later steps would tell the
		// windows of an item not yet on sale that sales are to come.
		t.scale = max(t.scale/4, 1)
	}
	for i := range values {
		values[i] /= t.scale
	}
	return t
}

func (t transform) apply(value float64) float64 {
	value -= t.origin
	if t.reach != 0 {
		value = math.Log1p(max(value/t.reach, -0.999))
	}
	return value / t.scale
}

// restore returns the value that x stands for, and how much of it one unit of x is there.
func (t transform) restore(x float64) (value, slope float64) {
	if t.reach == 0 {
		return t.origin + x*t.scale, t.scale
	}
	const maxGrowth = 7 // a thousandfold
	change := t.reach * math.Expm1(min(x*t.scale, maxGrowth))
	return t.origin + change, (t.reach + change) * t.scale
}

// typicalChange returns the mean absolute change over one step or one season, whichever is less.
func typicalChange(values []float64, season int) float64 {
	step := MeanChange(values, 1)
	if seasonal := MeanChange(values, season); seasonal < step && len(values) >= 2*season {
		step = max(seasonal, 1e-3*step)
	}
	if step > 0 {
		return step
	}
	var all arith.Moments
	for _, value := range values {
		all.Add(value)
	}
	return cmp.Or(all.SD(), 1)
}

// logShift looks for a swing that grows with the level. If the swing of a stretch of the series
// is about proportional to its level plus some shift, log(value + shift) has an even swing.
func logShift(values []float64, season int) (shift float64, ok bool) {
	const (
		leastSpan, leastStretches = 8, 4
		leastMovement             = 0.05 // of the level, as a share of its mean
		leastEvidence             = 2    // standard errors
		// In mean levels. A plain logarithm would compound trends too fast; with more, it is as good as straight.
		leastShift, mostShift = 0.3, 10
	)
	span := season * ceilDiv(leastSpan, season)
	var level, swing arith.Moments
	var product float64
	for end := len(values); end >= span; end -= span {
		var stretch arith.Moments
		for _, value := range values[end-span : end] {
			if stretch.Add(value); value < 0 {
				return 0, false
			}
		}
		if change := usualChange(values[end-span : end]); !math.IsNaN(change) {
			step := stretch.Mean - level.Mean
			level.Add(stretch.Mean)
			swing.Add(change)
			product += step * (change - swing.Mean)
		}
	}
	correlation := product / math.Sqrt(level.Sums*swing.Sums)
	studentT := correlation * math.Sqrt(float64(level.Count-2)/max(1-correlation*correlation, 0))
	if level.Count < leastStretches || level.SD() < leastMovement*level.Mean || !(studentT > leastEvidence) {
		return 0, false
	}
	// The logarithm is for a seasonal pattern that grows. Where a season shows none, and values
	// only drift further apart over it, the logarithm would just compound the trend.
	if season > 1 && MeanChange(values, season) > 1.2*MeanChange(values, season/2) {
		return 0, false
	}
	slope := product / level.Sums
	shift = max(swing.Mean/slope-level.Mean, leastShift*level.Mean)
	return shift, shift < mostShift*level.Mean
}

// usualChange returns the mean absolute change over a step without the largest, which may be
// a level shift. It is NaN with fewer than two changes.
func usualChange(values []float64) float64 {
	var sum, largest, count float64
	for i := 1; i < len(values); i++ {
		if change := math.Abs(values[i] - values[i-1]); !math.IsNaN(change) {
			sum, largest, count = sum+change, max(largest, change), count+1
		}
	}
	return (sum - largest) / max(count-1, 0)
}
