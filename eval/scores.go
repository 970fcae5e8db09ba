package eval

import (
	"math"

	"github.com/plume-forecast/plume/forecast"
)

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

	// The scaled metrics divide by the mean absolute (RMSSE: squared) seasonal
	// difference of the series' training part, as the M4 and M5 competitions do.
	// For a whole panel they are the mean over the series that have a scale.
	MASE, RMSSE float64
	MSIS        float64 // at the highest level

	Bands []BandScore // by rising level
	// Parts is the mean share of the predictive variance that comes from dropout,
	// from the members and from noise, in that order.
	Parts [3]float64
}

// A BandScore says how one interval fared.
type BandScore struct {
	Level    float64 // in percent
	Coverage float64 // the share of values inside, bounds included
	Width    float64 // mean of hi − lo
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

// A scale is the size of a series' seasonal differences. It is zero if they are
// all zero, or if there are none.
type scale struct{ absolute, squared float64 }

func scaleOf(values []float64, season int) scale {
	var s scale
	var n float64
	for i := season; i < len(values); i++ {
		if d := values[i] - values[i-season]; known(d) {
			s.absolute += math.Abs(d)
			s.squared += d * d
			n++
		}
	}
	if s.squared == 0 {
		return scale{}
	}
	return scale{s.absolute / n, s.squared / n}
}

// A tally holds the sums behind some [Scores].
type tally struct {
	points, signed, absolute, squared, size, variance, crps     float64
	scaledPoints, scaledAbsolute, scaledSquared, scaledInterval float64
	spreadPoints                                                float64 // those with any variance
	parts                                                       [3]float64
	covered, width                                              []float64 // [level]
}

func newTally(levels int) tally {
	sums := make([]float64, 2*levels)
	return tally{covered: sums[:levels], width: sums[levels:]}
}

// set makes t the tally of one value.
func (t *tally) set(f *forecast.Forecast, i int, y float64, s scale) {
	e, parts := f.Mean[i]-y, [3]float64{f.VarDropout[i], f.VarMembers[i], f.VarNoise[i]}
	*t = tally{
		points: 1, signed: e, absolute: math.Abs(e), squared: e * e, size: math.Abs(y),
		variance: parts[0] + parts[1] + parts[2], crps: f.CRPS(i, y), covered: t.covered, width: t.width,
	}
	if t.variance > 0 {
		t.spreadPoints = 1
		for k, part := range parts {
			t.parts[k] = part / t.variance
		}
	}
	for k, band := range f.Intervals {
		t.covered[k], t.width[k] = 0, band.Hi[i]-band.Lo[i]
		if band.Lo[i] <= y && y <= band.Hi[i] {
			t.covered[k] = 1
		}
	}
	if s.absolute > 0 {
		top := f.Intervals[len(f.Intervals)-1]
		t.scaledPoints, t.scaledAbsolute, t.scaledSquared = 1, t.absolute/s.absolute, t.squared/s.squared
		t.scaledInterval = IntervalScore(y, top.Lo[i], top.Hi[i], top.Level) / s.absolute
	}
}

func (t *tally) add(u *tally) {
	t.points += u.points
	t.signed += u.signed
	t.absolute += u.absolute
	t.squared += u.squared
	t.size += u.size
	t.variance += u.variance
	t.crps += u.crps
	t.scaledPoints += u.scaledPoints
	t.scaledAbsolute += u.scaledAbsolute
	t.scaledSquared += u.scaledSquared
	t.scaledInterval += u.scaledInterval
	t.spreadPoints += u.spreadPoints
	for k := range t.parts {
		t.parts[k] += u.parts[k]
	}
	for k := range t.covered {
		t.covered[k] += u.covered[k]
		t.width[k] += u.width[k]
	}
}

func (t *tally) scores(levels []float64) Scores {
	s := Scores{
		Points:   int(t.points),
		RMSE:     math.Sqrt(ratio(t.squared, t.points)),
		Variance: ratio(t.variance, t.points),
		MAE:      ratio(t.absolute, t.points),
		WAPE:     100 * ratio(t.absolute, t.size),
		Bias:     100 * ratio(t.signed, t.size),
		CRPS:     ratio(t.crps, t.points),
		Size:     ratio(t.size, t.points),
		MASE:     ratio(t.scaledAbsolute, t.scaledPoints),
		RMSSE:    math.Sqrt(ratio(t.scaledSquared, t.scaledPoints)),
		MSIS:     ratio(t.scaledInterval, t.scaledPoints),
		Bands:    make([]BandScore, len(levels)),
	}
	for k, level := range levels {
		s.Bands[k] = BandScore{Level: level, Coverage: ratio(t.covered[k], t.points), Width: ratio(t.width[k], t.points)}
	}
	for k, part := range t.parts {
		s.Parts[k] = ratio(part, t.spreadPoints)
	}
	return s
}

// ratio is NaN, and not infinite, where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}
