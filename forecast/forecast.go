package forecast

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/count"
)

// A Forecast is the predictive distribution of one series at each step of the horizon.
// All its slices are indexed by step.
type Forecast struct {
	ID       string
	Keys     []string      // the id columns apart, when there are several
	Method   string        // the model's kind, or the fallback that stood in for it
	Timeline data.Timeline // At(0) is the first step forecast, At(-1) the cutoff

	Mean       []float64
	VarDropout []float64  // over a member's passes, averaged over members
	VarMembers []float64  // of the members' means
	VarNoise   []float64  // the rest; all of a baseline's variance
	Intervals  []Interval // by rising level; each holds the one before

	// Counts says that the distribution is a negative binomial, with whole-number bounds,
	// whose variance is SD² times Spread. Otherwise it is the Gaussian with Mean and SD.
	Counts bool
	Spread float64
	// Minimum is below no mean, bound or sample; -Inf where there is none.
	Minimum float64

	whole bool // bounds and samples are whole numbers, as a fallback's are for counts
	paths pathModel
}

// An Interval is a band that should hold Level percent of outcomes.
type Interval struct {
	Level  float64
	Lo, Hi []float64
}

// newForecast returns a forecast of zeros for the steps that follow the series.
func newForecast(s data.Series, horizon int, levels []float64) Forecast {
	block := make([]float64, horizon*(4+2*len(levels)))
	next := func() (part []float64) {
		part, block = block[:horizon:horizon], block[horizon:]
		return part
	}
	f := Forecast{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline.Shift(len(s.Values)),
		Mean: next(), VarDropout: next(), VarMembers: next(), VarNoise: next(),
		Intervals: make([]Interval, len(levels)), Spread: 1, Minimum: math.Inf(-1),
	}
	for i, level := range levels {
		f.Intervals[i] = Interval{Level: level, Lo: next(), Hi: next()}
	}
	return f
}

// SD returns the root of the sum of the three variances at a step.
func (f Forecast) SD(step int) float64 { return math.Sqrt(f.variance(step)) }

func (f Forecast) variance(step int) float64 {
	return f.VarDropout[step] + f.VarMembers[step] + f.VarNoise[step]
}

// CDF returns the probability that the value at a step is at most y.
func (f Forecast) CDF(step int, y float64) float64 {
	if f.Counts {
		return f.counts(step, new(count.Distribution)).CDF(y)
	}
	if y == f.Mean[step] && f.SD(step) == 0 {
		return 1
	}
	return distuv.UnitNormal.CDF((y - f.Mean[step]) / f.SD(step))
}

// CRPS returns the continuous ranked probability score of the outcome y at a step.
// For a Gaussian, with z = (y − mean)/σ, it is
//
//	σ·(z·(2Φ(z) − 1) + 2φ(z) − 1/√π)
func (f Forecast) CRPS(step int, y float64) float64 {
	if f.Counts {
		return f.counts(step, new(count.Distribution)).CRPS(y)
	}
	sd, miss := f.SD(step), y-f.Mean[step]
	if sd == 0 {
		return math.Abs(miss)
	}
	z := miss / sd
	return sd * (z*(2*distuv.UnitNormal.CDF(z)-1) + 2*distuv.UnitNormal.Prob(z) - 1/math.SqrtPi)
}

// counts sets d to the distribution of a step, and returns it.
func (f Forecast) counts(step int, d *count.Distribution) *count.Distribution {
	d.Set(f.Mean[step], f.Spread*f.variance(step))
	return d
}

// upperShare returns the probability below the upper bound of an interval.
func upperShare(level float64) float64 { return 0.5 + level/200 }

// A stretcher says how many standard deviations each side of an interval, given by its
// index, reaches at a step.
type stretcher func(interval, step int) (below, above float64)

// gaussianStretch returns the reach of a Gaussian's intervals.
func gaussianStretch(levels []float64) stretcher {
	reach := make([]float64, len(levels))
	for i, level := range levels {
		reach[i] = distuv.UnitNormal.Quantile(upperShare(level))
	}
	return func(interval, _ int) (below, above float64) { return reach[interval], reach[interval] }
}

// setBounds fills the intervals from the moments, and applies the minimum.
func (f Forecast) setBounds(stretch stretcher) {
	var table count.Distribution
	floor := f.floor()
	for step, mean := range f.Mean {
		sd := f.SD(step)
		f.Mean[step] = max(mean, f.Minimum)
		if f.Counts {
			f.counts(step, &table)
		}
		for i, interval := range f.Intervals {
			below, above := stretch(i, step)
			lo, hi := mean-below*sd, f.Mean[step]+above*sd
			if f.Counts {
				p := upperShare(interval.Level)
				lo, hi = table.Quantile(1-p), table.Quantile(p)
			} else if f.whole {
				lo, hi = math.Round(lo), math.Round(hi)
			}
			interval.Lo[step], interval.Hi[step] = max(lo, floor), max(hi, floor)
		}
	}
}

// floor returns the least value that a bound or a sample may have.
func (f Forecast) floor() float64 {
	if f.Counts || f.whole {
		return math.Ceil(f.Minimum)
	}
	return f.Minimum
}

// finite reports whether every number of the forecast is one.
func (f Forecast) finite() bool {
	for step, mean := range f.Mean {
		if sum := mean + f.variance(step); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return false
		}
	}
	return true
}

// New returns a Gaussian forecast of the steps that follow a series, with bands of 80% and
// 95%. It is how a model of your own answers. A nil sd makes it a point forecast.
// It panics if sd is given and is not as long as mean.
func New(past data.Series, mean, sd []float64) Forecast {
	if sd != nil && len(sd) != len(mean) {
		panic("forecast: mean and sd differ in length")
	}
	f := newForecast(past, len(mean), nil)
	copy(f.Mean, mean)
	for step, deviation := range sd {
		f.VarNoise[step] = deviation * deviation
	}
	f.paths.seed = hashID(past.ID)
	return f.WithLevels(Model{}.BandLevels())
}

// WithLevels returns the same forecast with bands of other levels, which are rising percentages.
func (f Forecast) WithLevels(levels []float64) Forecast {
	f.Intervals = newForecast(data.Series{}, len(f.Mean), levels).Intervals
	for _, interval := range f.Intervals {
		for step := range f.Mean {
			p := upperShare(interval.Level)
			interval.Lo[step], interval.Hi[step] = f.Quantile(step, 1-p), f.Quantile(step, p)
		}
	}
	return f
}

// Quantile returns the least value at a step whose CDF is at least p, for 0 < p < 1.
func (f Forecast) Quantile(step int, p float64) float64 {
	if f.Counts {
		return max(f.counts(step, new(count.Distribution)).Quantile(p), f.floor())
	}
	return max(f.Mean[step]+f.SD(step)*f.paths.warp(step, distuv.UnitNormal.Quantile(p)), f.floor())
}

// PIT returns the probabilities that the value at a step is below y, and at most y. They differ
// where y itself has a chance: a count, or the minimum. If the forecast is right, a uniform draw
// between them is uniform on [0, 1].
func (f Forecast) PIT(step int, y float64) (below, atMost float64) {
	return f.CDF(step, math.Nextafter(y, math.Inf(-1))), f.CDF(step, y)
}
