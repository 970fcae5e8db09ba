package eval

import "math"

// Scores are the metrics of a set of forecast values, with e = mean − actual.
type Scores struct {
	Points int // values scored

	RMSE     float64 // √mean(e²)
	Variance float64 // mean predictive variance
	MAE      float64 // mean |e|
	WAPE     float64 // 100·Σ|e| / Σ|actual|
	Bias     float64 // 100·Σe / Σ|actual|; positive when forecasts run high
	CRPS     float64 // mean continuous ranked probability score
	Size     float64 // mean |actual|
	// TotalWAPE is WAPE after each forecast's errors are summed over its horizon, as an order's are.
	TotalWAPE float64

	// The scaled metrics divide by the series' [Scale] at the cutoff, as the M4 and M5
	// competitions do. Over several series they are the mean of those that have a scale.
	MASE, RMSSE, ScaledCRPS float64
	MSIS                    float64 // at the highest level

	Bands []BandScore // by rising level
	// Parts is the mean share of the predictive variance that comes from dropout,
	// from the members and from noise, in that order.
	Parts [3]float64
}

// A BandScore says how one interval fared.
type BandScore struct {
	Level    float64 // in percent
	Coverage float64 // the share of values inside, bounds included
	// Fair is Coverage with a value on a bound counted only in part, as the [PIT] does.
	// The bands of counts, and those on a floor, hold more than their level; by this they should not.
	Fair  float64
	Width float64 // mean of hi − lo
}

// Coverage returns the coverage at the highest level.
func (s Scores) Coverage() float64 { return s.Bands[len(s.Bands)-1].Coverage }

// IntervalScore returns Winkler's score of the interval [lo, hi], meant to hold
// level percent of outcomes. With a = 1 − level/100 it is
//
//	hi − lo + (2/a)·max(lo − y, 0) + (2/a)·max(y − hi, 0)
func IntervalScore(y, lo, hi, level float64) float64 {
	return hi - lo + 200/(100-level)*(max(lo-y, 0)+max(y-hi, 0))
}

// A Scale is the usual size of a series' changes: their mean absolute value, for
// MASE, and their mean square, for RMSSE. It is zero if the series never changes.
type Scale struct{ Absolute, Squared float64 }

// ScaleOf measures the changes over a season. Where there are none, as with under a
// season of history, it measures those from each value to the next.
func ScaleOf(values []float64, season int) Scale {
	var absolute, squared average
	add := func(change float64) {
		absolute.add(math.Abs(change))
		squared.add(change * change)
	}
	for i := season; i < len(values); i++ {
		add(values[i] - values[i-season])
	}
	if squared.sum == 0 {
		absolute, squared = average{}, average{}
		last := math.NaN()
		for _, value := range values {
			if add(value - last); known(value) {
				last = value
			}
		}
	}
	if squared.sum == 0 {
		return Scale{}
	}
	return Scale{absolute.mean(), squared.mean()}
}

// A Measure is a metric by which models can be ranked and compared. Lower is better.
type Measure string

// The measures.
const (
	MASE       Measure = "MASE"
	RMSSE      Measure = "RMSSE"
	MAE        Measure = "MAE"
	ScaledCRPS Measure = "scaled CRPS"
)

// Of returns the measure's value among some scores.
func (m Measure) Of(s Scores) float64 {
	switch m {
	case MASE:
		return s.MASE
	case RMSSE:
		return s.RMSSE
	case ScaledCRPS:
		return s.ScaledCRPS
	default:
		return s.MAE
	}
}

// loss returns what one value adds to the measure. The mean over a series is its score.
func (m Measure) loss(f *FoldForecast, step int, s Scale, w seriesWeights) float64 {
	miss := f.Mean[step] - f.Actual[step]
	switch {
	case m == MAE:
		return math.Abs(miss)
	case s.Absolute == 0:
		return math.NaN()
	case m == MASE:
		return math.Abs(miss) / s.Absolute
	case m == ScaledCRPS:
		return f.crps(step) / s.Absolute
	case w.rmsse == 0:
		return 0
	default:
		return (miss*miss/s.Squared/w.rmsse + w.rmsse) / 2 // the root's tangent at the mean
	}
}

func (f *FoldForecast) crps(step int) float64 {
	if !f.hasDistribution() {
		return math.NaN()
	}
	return f.CRPS(step, f.Actual[step])
}

// ratio is NaN, and not infinite, where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}
