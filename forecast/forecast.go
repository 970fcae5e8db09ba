package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
)

// A Forecast is the predictive distribution of one series at each step of the horizon. Its
// means, variances, bands, quantiles, CDF, CRPS and samples all describe that one distribution,
// calibrated and cut at its bounds. Its slices are indexed by step, and are there to be read.
// The one exception is a baseline that forecasts the minimum, or very nearly: Mean is then the median.
//
// A Forecast from [New], or written as a literal, is the Gaussian of its means and variances
// or, once Counts is set, the negative binomial.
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

	Counts  bool    // every quantile, bound and sample is a whole number
	Minimum float64 // no value is below it; -Inf where there is none

	Cumulative bool // it is of a running total: nothing in it falls, but at a seasonal reset

	Explanation *Explanation // nil without [Model.Explain]

	// Warnings say that this forecast lacks something, or rests on a guess. They do not name the series.
	Warnings []string

	hidden
}

// hidden holds the rest of the distribution: its shape, its bounds and its past errors.
type hidden = predictive.Holder

// An Interval is a band that should hold Level percent of outcomes.
type Interval struct {
	Level  float64
	Lo, Hi []float64
}

// New returns a Gaussian forecast of the steps that follow a series, with bands of 80% and
// 95%. It is how a model of your own answers. A nil sd makes it a point forecast.
// It panics if sd is given and is not as long as mean.
func New(past data.Series, mean, sd []float64) Forecast {
	if sd != nil && len(sd) != len(mean) {
		panic("forecast: mean and sd differ in length")
	}
	p := predictive.NewPrediction(len(mean))
	copy(p.Mean, mean)
	for step, deviation := range sd {
		p.VarNoise[step] = deviation * deviation
	}
	p.Seed = random.OfID(past.ID)
	return settle(past, p, defaultLevels())
}

// settle makes a family's prediction the forecast of the steps that follow a series. Those
// at which the series is closed are exactly 0.
func settle(past data.Series, p predictive.Prediction, levels []float64) Forecast {
	for step := range p.Mean {
		if past.IsClosed(len(past.Values) + step) {
			p.Close(step)
		}
	}
	return describe(past, p, levels)
}

func describe(past data.Series, p predictive.Prediction, levels []float64) Forecast {
	f := Forecast{
		ID: past.ID, Keys: past.Keys, Method: p.Method, Timeline: past.Timeline.Shift(len(past.Values)),
		Mean: p.Mean, VarDropout: p.VarDropout, VarMembers: p.VarMembers, VarNoise: p.VarNoise,
		Intervals: newIntervals(levels, len(p.Mean)), Counts: p.Whole(), Minimum: p.Floor,
	}
	predictive.SetForm(&f, p.Form)
	p.Settle(f.setBounds)
	p.Last = lastValue(past.Values, p.Mean)
	return f
}

// lastValue returns the last of the values that is not missing. Without any, the first mean stands in.
func lastValue(values, means []float64) float64 {
	for _, y := range slices.Backward(values) {
		if !math.IsNaN(y) {
			return y
		}
	}
	return floats.Sum(means[:min(len(means), 1)])
}

func newIntervals(levels []float64, steps int) []Interval {
	intervals, block := make([]Interval, len(levels)), make([]float64, 2*len(levels)*steps)
	for i, level := range levels {
		intervals[i], block = Interval{level, block[:steps:steps], block[steps : 2*steps : 2*steps]}, block[2*steps:]
	}
	return intervals
}

// upperShare returns the probability below the upper bound of an interval.
func upperShare(level float64) float64 { return 0.5 + level/200 }

func (f Forecast) setBounds(step int, d distribution.Distribution) {
	for _, interval := range f.Intervals {
		p := upperShare(interval.Level)
		interval.Lo[step], interval.Hi[step] = d.Quantile(1-p), d.Quantile(p)
	}
}

func (f Forecast) moments() ensemble.Moments {
	return ensemble.Moments{Mean: f.Mean, VarDropout: f.VarDropout, VarMembers: f.VarMembers, VarNoise: f.VarNoise}
}

func (f Forecast) prediction() predictive.Prediction {
	form := predictive.FormOf(f.hidden)
	if form == nil || f.Counts != form.Whole() {
		form = predictive.NewForm()
		form.NegativeBinomial, form.Last = f.Counts, lastValue(nil, f.Mean)
	}
	return predictive.Prediction{Method: f.Method, Moments: f.moments(), Form: form}
}

// WithLevels returns the same forecast with bands of other levels, which are rising percentages.
func (f Forecast) WithLevels(levels []float64) Forecast {
	f.Intervals = newIntervals(levels, len(f.Mean))
	p := f.prediction()
	for step := range f.Mean {
		f.setBounds(step, p.At(step))
	}
	return f
}

// Maximum returns the value that none is above; +Inf where there is none.
func (f Forecast) Maximum() float64 {
	if form := predictive.FormOf(f.hidden); form != nil {
		return form.Cap
	}
	return math.Inf(1)
}

// SD returns the standard deviation at a step: the root of the sum of the three variances.
func (f Forecast) SD(step int) float64 { return f.moments().SD(step) }

// Quantile returns the least value at a step whose CDF is at least p. It panics unless 0 < p < 1.
func (f Forecast) Quantile(step int, p float64) float64 {
	if !(p > 0 && p < 1) {
		panic("forecast: a quantile's probability must lie between 0 and 1")
	}
	return f.prediction().At(step).Quantile(p)
}

// CDF returns the probability that the value at a step is at most y.
func (f Forecast) CDF(step int, y float64) float64 { return f.prediction().At(step).CDF(y) }

// PIT returns the probabilities that the value at a step is below y, and at most y. They differ
// where y itself has a chance: a count, or the minimum. If the forecast is right, a uniform draw
// between them is uniform on [0, 1].
func (f Forecast) PIT(step int, y float64) (below, atMost float64) {
	d := f.prediction().At(step)
	return d.CDF(math.Nextafter(y, math.Inf(-1))), d.CDF(y)
}

// CRPS returns the continuous ranked probability score of the outcome y at a step:
//
//	∫ (CDF(x) − [y ≤ x])² dx
func (f Forecast) CRPS(step int, y float64) float64 { return f.prediction().At(step).CRPS(y) }

// Samples returns n whole paths, as [path][step]. Each step follows its distribution, and
// errors are correlated across steps as held-out errors were. The same forecast always gives
// the same paths. Under [Outputs.Joint], the paths of different series that have the same index
// share the shocks that their past errors shared.
func (f Forecast) Samples(n int) [][]float64 { return f.prediction().Samples(n) }

// Reaches returns, for each step, the probability that the series has got to a value by then, from
// whichever side its last value is on. It counts sample paths, so it too wants [Outputs.Joint].
func (f Forecast) Reaches(value float64) []float64 { return f.prediction().Reached(value) }

// Total returns the forecast, as one step, of the sum of the next steps. Its time is the last
// of them. The variance allows for errors that persist, and is shared among the three parts
// as their sums are. It is measured on the series' own past totals under [Outputs.Joint], and is
// otherwise a rougher guess.
func (f Forecast) Total(steps int) (Forecast, error) {
	if steps < 1 || steps > len(f.Mean) {
		return Forecast{}, data.Invalidf("a total of %d steps does not fit the horizon; use 1 to %d", steps, len(f.Mean))
	}
	return f.settleTotal(f.prediction().Total(steps), steps), nil
}

func (f Forecast) settleTotal(sum predictive.Prediction, steps int) Forecast {
	levels := make([]float64, len(f.Intervals))
	for i, interval := range f.Intervals {
		levels[i] = interval.Level
	}
	total := settle(data.Series{ID: f.ID, Keys: f.Keys, Timeline: f.Timeline.Shift(steps - 1)}, sum, levels)
	total.Explanation = f.Explanation.total(steps)
	return total
}
