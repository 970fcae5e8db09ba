package eval

import (
	"math"

	"github.com/plume-forecast/plume/eval/internal/indicator"
)

// seriesWeights let the scaled metrics be summed value by value, so that they can be broken
// down by step, fold or segment and still average to the mean over series.
type seriesWeights struct {
	each  float64 // of a value: one over the number that have a scale
	rmsse float64 // of the whole series
}

func (r *Result) weightsOf(forecasts []FoldForecast) seriesWeights {
	var squared average
	for f := range forecasts {
		f := &forecasts[f]
		if s := r.scales[f.Fold][f.Series]; s.Squared > 0 {
			for step, y := range f.Actual {
				squared.add((f.Mean[step] - y) * (f.Mean[step] - y) / s.Squared)
			}
		}
	}
	return seriesWeights{each: 1 / squared.count, rmsse: math.Sqrt(squared.mean())}
}

// The sums of a tally.
const (
	sumPoints = iota
	sumSigned
	sumAbsolute
	sumSquared
	sumSize
	sumTotalMiss
	sumVariance
	sumCRPS
	sumWeight // of the values that have a scale, and so of the next four
	sumMASE
	sumRMSSE
	sumMSIS
	sumScaledCRPS
	sumSpread // values with any variance, and then its three parts
	sumParts
	sumBands = sumParts + 3 // for each level: covered, fairly covered, width
)

// A tally holds the sums behind some [Scores].
type tally []float64

func newTally(levels int) tally { return make(tally, sumBands+3*levels) }

func (t tally) add(u tally) {
	for i, sum := range u[:len(t)] {
		t[i] += sum
	}
}

// set makes t the tally of one value, and adds that value to a histogram.
func (t tally) set(f *FoldForecast, step int, s Scale, w seriesWeights, pit *PIT) {
	clear(t)
	y, distributed := f.Actual[step], f.hasDistribution()
	e := f.Mean[step] - y
	t[sumPoints], t[sumSigned], t[sumAbsolute], t[sumSquared], t[sumSize] = 1, e, math.Abs(e), e*e, math.Abs(y)
	t[sumVariance], t[sumCRPS] = math.NaN(), f.crps(step)
	var from, to float64
	if distributed {
		from, to = f.PIT(step, y)
		pit.add(from, to)
		t.setVariance(f.VarDropout[step], f.VarMembers[step], f.VarNoise[step])
	}
	for k, band := range f.Intervals {
		lo, hi, sums := band.Lo[step], band.Hi[step], t[sumBands+3*k:]
		sums[0], sums[2] = indicator.Of(lo <= y && y <= hi), hi-lo
		if !known(hi - lo) {
			sums[0] = math.NaN()
		}
		if sums[1] = sums[0]; distributed && to-from >= 1e-9 {
			sums[1] = overlap(from, to, 0.5-band.Level/200, 0.5+band.Level/200)
		}
	}
	if s.Absolute > 0 {
		top := f.Intervals[len(f.Intervals)-1]
		t[sumWeight] = w.each
		t[sumMASE], t[sumRMSSE] = w.each*MASE.loss(f, step, s, w), w.each*RMSSE.loss(f, step, s, w)
		t[sumMSIS] = w.each * IntervalScore(y, top.Lo[step], top.Hi[step], top.Level) / s.Absolute
		t[sumScaledCRPS] = w.each * t[sumCRPS] / s.Absolute
	}
}

func (t tally) setVariance(dropout, members, noise float64) {
	variance := dropout + members + noise
	if t[sumVariance] = variance; variance > 0 {
		t[sumSpread], t[sumParts], t[sumParts+1], t[sumParts+2] = 1, dropout/variance, members/variance, noise/variance
	}
}

func (t tally) scores(levels []float64) Scores {
	mean := func(sum int) float64 { return ratio(t[sum], t[sumPoints]) }
	percent := func(sum int) float64 { return 100 * ratio(t[sum], t[sumSize]) }
	scaled := func(sum int) float64 { return ratio(t[sum], t[sumWeight]) }
	s := Scores{
		Points: int(t[sumPoints]),
		RMSE:   math.Sqrt(mean(sumSquared)), Variance: mean(sumVariance), MAE: mean(sumAbsolute), CRPS: mean(sumCRPS), Size: mean(sumSize),
		WAPE: percent(sumAbsolute), Bias: percent(sumSigned), TotalWAPE: percent(sumTotalMiss),
		MASE: scaled(sumMASE), RMSSE: scaled(sumRMSSE), MSIS: scaled(sumMSIS), ScaledCRPS: scaled(sumScaledCRPS),
		Bands: make([]BandScore, len(levels)),
	}
	for k, level := range levels {
		first := sumBands + 3*k
		s.Bands[k] = BandScore{Level: level, Coverage: mean(first), Fair: mean(first + 1), Width: mean(first + 2)}
	}
	for k := range s.Parts {
		s.Parts[k] = ratio(t[sumParts+k], t[sumSpread])
	}
	return s
}
