package analog

import (
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// siblingSteps is the length from which a series' own values say more than its siblings'. Tuning
// never sees siblings, so they are used on less than pretraining has them for.
const siblingSteps = example.YoungSteps / 2

// siblingLevel returns the level of the series that are like a young one. Their recent values hold
// their promotions, which are taken out. And sizes differ by factors, so that the mean of a mixed
// panel lies far above most of its items: the level is that of the siblings of about this one's size.
func (r *reader) siblingLevel(series data.Series, inputs [][]float64, e *effect.Estimate) example.Level {
	mean, variance := r.siblings(series)
	level := example.Level{Mean: mean, SD: math.Sqrt(variance)}
	if r.Method == effect.Neighbours || !(mean > 0) {
		return level
	}
	var own, theirs arith.Moments
	factors := r.factors(inputs, inputs)
	for step, y := range series.Values {
		expected := mean
		if factors != nil {
			expected *= factors[step]
		}
		if e != nil && e.Multiplies {
			factor := max(math.Exp(e.Observed()[step]), effect.LeastFactor)
			y, expected = y/factor, expected/factor
		}
		if y < 0 {
			return level
		} else if own.Add(y) {
			theirs.Add(expected)
		}
	}
	if !(own.Mean > 0) {
		return level
	}
	// All are variances of logarithms. Few values say little of their noise, so it starts from two usual ones.
	const usualNoise, farApart = 0.1, 4
	n, all, gap := float64(own.Count), math.Log1p(variance/(mean*mean)), math.Log(own.Mean/theirs.Mean)
	noise := math.Log1p((own.Sums/(own.Mean*own.Mean) + 2*min(all, usualNoise)) / (n + 1))
	between := max(all-noise, gap*gap-farApart*noise/n, 0)
	weight := between / (between + noise/n + 1e-12)
	level.Mean = theirs.Mean * math.Exp(weight*gap-(1-weight)*between/2)
	level.SD = level.Mean * math.Sqrt(math.Expm1(min(noise, all)+weight*noise/n))
	return level
}
