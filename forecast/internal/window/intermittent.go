package window

import (
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// intermittent reports whether a series that is mostly zero gets a fading mean. A Gaussian
// network leans to the median, which says that nothing will ever happen; and on few series, a
// negative binomial learns each lump by heart. Networks keep the series where the model asks
// for one likelihood, or where something known ahead may explain the events.
func intermittent(s family.Settings, series data.Series, t traits, few bool) bool {
	automatic := s.AutoCounts() && !s.Stepwise
	explained := len(series.Future) > 0 || s.Holidays != ""
	return automatic && !explained && t.sporadic && t.learnable() && (!s.Counts(t.Traits) || (few && t.lumpy))
}

// fillIntermittent gives every step the series' fading moments.
func fillIntermittent(p *predictive.Prediction, s family.Settings, series data.Series, t traits) {
	p.Method, p.NegativeBinomial = methodIntermittent, s.Counts(t.Traits)
	p.Rounded = t.Whole && !p.NegativeBinomial
	mean, variance := fadingMoments(series.Values)
	for step := range p.Mean {
		p.Mean[step], p.VarDropout[step], p.VarMembers[step], p.VarNoise[step] = mean, 0, 0, variance
	}
}

// eventsRecur reports whether most values above zero had another a step, a season or seven
// seasons before, as sunshine or a weekend market does.
func eventsRecur(values []float64, season int) bool {
	const most = 0.7
	for _, lag := range []int{1, season, 7 * season} {
		var events, repeats float64
		for i := lag; i < len(values); i++ {
			if values[i] > 0 && !math.IsNaN(values[i-lag]) {
				events++
				if values[i-lag] > 0 {
					repeats++
				}
			}
		}
		if repeats > most*events {
			return true
		}
	}
	return false
}

// fadingMoments returns the mean and the variance of the values, with old ones fading at the
// rate that best foresaw each next one.
func fadingMoments(values []float64) (mean, variance float64) {
	const clearGain = 0.98 // a faster rate must cut the squared errors to this share
	var least float64
	for i, rate := range []float64{0.005, 0.03, 0.1} {
		var level, spread, count, squares float64
		for _, value := range values {
			if math.IsNaN(value) {
				continue
			}
			count++
			gain, miss := max(rate, 1/count), value-level
			level, spread, squares = level+gain*miss, (1-gain)*(spread+gain*miss*miss), squares+miss*miss
		}
		if i == 0 || squares < clearGain*least {
			mean, variance, least = level, spread, squares
		}
	}
	return mean, variance
}
