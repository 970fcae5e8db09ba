package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/eval/internal/indicator"
)

// LeastFolds is the fewest folds that support a p-value. With fewer, a model that is
// no better than its rival wins every one of them more often than once in twenty.
const LeastFolds = 5

// A Gain compares the errors of two models on the same values.
type Gain struct {
	// Share is the part of the rival's error that the model saves; negative if it adds to it.
	Share float64
	// P is the chance of so large a difference, either way, between equally good
	// models. It is NaN with fewer than [LeastFolds].
	P float64
	// Wins is the share of series on which the model has the lower error.
	Wins  float64
	Folds int // that were compared
}

// Significant reports whether the difference is more than noise, at the 5% level.
func (g Gain) Significant() bool { return g.P < 0.05 }

// lossTable holds a model's mean loss as [series][fold], with NaN where it has none.
type lossTable [][]float64

// Mean returns the mean over series of their mean losses.
func (l lossTable) Mean() float64 {
	var all average
	for _, folds := range l {
		var own average
		for _, loss := range folds {
			own.add(loss)
		}
		all.add(own.mean())
	}
	return all.mean()
}

// gainOver compares two models' losses, which must have the same shape, where both have one.
//
// Errors after one cutoff move together, along the horizon and across series, so a fold
// is one piece of evidence however many values it has. The test is Student's, on each fold's
// mean difference (Ibragimov and Müller's form of the Diebold–Mariano test). With ten
// series or more, the same test across series must agree, and P is the larger of the
// two. So neither one lucky period nor a few lucky series pass for a gain.
func gainOver(model, rival lossTable) Gain {
	const enoughSeries = 10
	var byFold []average
	var bySeries []float64
	var total, wins average
	for series, losses := range model {
		var saved, theirs average
		for fold, loss := range losses {
			if fold == len(byFold) {
				byFold = append(byFold, average{})
			}
			if difference := rival[series][fold] - loss; known(difference) {
				byFold[fold].add(difference)
				saved.add(difference)
				theirs.add(rival[series][fold])
			}
		}
		if saved.count > 0 {
			bySeries = append(bySeries, saved.mean())
			total.add(theirs.mean())
			wins.add(indicator.Of(saved.mean() > rounding*theirs.mean()))
		}
	}
	var folds []float64
	for _, fold := range byFold {
		if fold.count > 0 {
			folds = append(folds, fold.mean())
		}
	}
	saved := stat.Mean(bySeries, nil)
	gain := Gain{Share: ratio(saved, total.mean()), P: math.NaN(), Wins: wins.mean(), Folds: len(folds)}
	switch {
	case len(folds) < LeastFolds:
	case math.Abs(saved) <= rounding*total.mean() || saved*stat.Mean(folds, nil) <= 0:
		gain.P = 1
	case len(bySeries) < enoughSeries:
		gain.P = tTest(folds)
	default:
		gain.P = max(tTest(folds), tTest(bySeries))
	}
	return gain
}

// rounding is the share of a loss below which a difference is none.
const rounding = 1e-9

// tTest returns the two-sided p-value of the values' mean, which is not zero.
func tTest(values []float64) float64 {
	n := float64(len(values))
	mean, sd := stat.MeanStdDev(values, nil)
	if sd == 0 {
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.CDF(-math.Abs(mean)*math.Sqrt(n)/sd)
}

// Compare tests a model against a rival of the same result, by the result's measure.
func (r *Result) Compare(model, rival *Evaluation) Gain {
	if rival == nil || model == rival {
		return Gain{Share: math.NaN(), P: math.NaN(), Wins: math.NaN()}
	}
	return gainOver(r.losses(r.Measure, model), r.losses(r.Measure, rival))
}

// losses returns a model's losses by series and period. A series' mean is its score.
func (r *Result) losses(m Measure, e *Evaluation) lossTable {
	periods := r.Folds[len(r.Folds)-1].period + 1
	losses, sums := lossTable(slices.Collect(slices.Chunk(unknown(len(e.Forecasts)*periods), periods))), make([]average, periods)
	for series, forecasts := range e.Forecasts {
		clear(sums)
		weights := r.weightsOf(forecasts)
		for f := range forecasts {
			f := &forecasts[f]
			for step, y := range f.Actual {
				if known(y) {
					sums[r.Folds[f.Fold].period].add(m.loss(f, step, r.scales[f.Fold][series], weights))
				}
			}
		}
		var points, scored float64
		for _, sum := range sums {
			points, scored = points+sum.count, scored+indicator.Of(sum.count > 0)
		}
		for period, sum := range sums {
			if sum.count > 0 {
				losses[series][period] = sum.sum * scored / points
			}
		}
	}
	return losses
}

// An average is a mean that leaves out NaN.
type average struct{ sum, count float64 }

func (a *average) add(v float64) {
	if known(v) {
		a.sum, a.count = a.sum+v, a.count+1
	}
}

func (a average) mean() float64 { return ratio(a.sum, a.count) }
