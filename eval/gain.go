package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Gain compares the errors of two models on the same values.
type Gain struct {
	// Share is the part of the other's scaled error that the model saves; negative if it adds to it.
	Share float64
	// P is the chance of so large a difference, either way, between equally good
	// models. It is NaN where there are too few values to tell.
	P float64
	// Wins is the share of series on which the model has the lower error.
	Wins float64
}

// Significant reports whether the difference is more than noise, at the 5% level.
func (g Gain) Significant() bool { return g.P < 0.05 }

// Compare tests a model against another of the same result.
//
// The test is Diebold and Mariano's, on the difference in scaled error at each
// step after each cutoff, averaged over series. With ten series or more, a
// paired t-test across series must agree: P is the larger of the two. So neither
// one lucky period nor a few lucky series pass for a gain.
func (r *Result) Compare(model, other *Evaluation) Gain {
	const enoughSeries = 10
	gain := Gain{Share: math.NaN(), P: math.NaN(), Wins: math.NaN()}
	if other == nil || model == other {
		return gain
	}
	var bySeries, sums, counts []float64
	var total float64
	for series := range model.Trials {
		mine, theirs := r.losses(model, series), r.losses(other, series)
		if len(mine) == 0 || len(mine) != len(theirs) {
			continue
		}
		var saved, theirSum float64
		for i, l := range mine {
			for len(sums) <= l.slot {
				sums, counts = append(sums, 0), append(counts, 0)
			}
			sums[l.slot] += theirs[i].value - l.value
			counts[l.slot]++
			saved += theirs[i].value - l.value
			theirSum += theirs[i].value
		}
		bySeries = append(bySeries, saved/float64(len(mine)))
		total += theirSum / float64(len(mine))
	}
	if len(bySeries) == 0 {
		return gain
	}
	floats.Div(sums, counts)
	byTime := slices.DeleteFunc(sums, math.IsNaN)

	n := float64(len(bySeries))
	gain.Share = ratio(floats.Sum(bySeries), total)
	gain.Wins = float64(floats.Count(func(saved float64) bool { return saved > 0 }, bySeries)) / n
	mean := stat.Mean(bySeries, nil)
	gain.P = dieboldMariano(mean, byTime, max(len(r.Folds), 2))
	if n >= enoughSeries {
		if across := tTest(mean, stat.Variance(bySeries, nil)/n, n-1); !(across < gain.P) {
			gain.P = across
		}
	}
	return gain
}

// A loss is the scaled error of one value, at its place among all the steps of all folds.
type loss struct {
	slot  int
	value float64
}

// losses returns the errors of a series, whose mean is its [Result.ScaledError].
func (r *Result) losses(e *Evaluation, series int) []loss {
	var losses []loss
	var sum float64
	for _, trial := range e.Trials[series] {
		s := r.scales[trial.Fold][series]
		for i, y := range trial.Actual {
			if !known(y) || s.absolute == 0 {
				continue
			}
			miss := trial.Mean[i] - y
			value := math.Abs(miss) / s.absolute
			if r.Intermittent {
				value = miss * miss / s.squared
			}
			losses, sum = append(losses, loss{trial.Fold*len(trial.Actual) + i, value}), sum+value
		}
	}
	if rmsse := math.Sqrt(sum / float64(len(losses))); r.Intermittent && rmsse > 0 {
		for i, l := range losses {
			losses[i].value = (l.value/rmsse + rmsse) / 2 // the root's tangent at the mean
		}
	}
	return losses
}

// dieboldMariano returns the p-value of a mean difference in loss. Errors after
// one cutoff move together, so the variance of the mean is read from the few
// slowest cosine waves in the differences, no more than there are folds. Their
// number is the test's degrees of freedom (the equal-weighted cosine estimator).
func dieboldMariano(mean float64, differences []float64, folds int) float64 {
	n := float64(len(differences))
	if n < 3 {
		return math.NaN()
	}
	waves := min(folds, max(int(0.4*math.Pow(n, 2.0/3)), 2))
	var power float64
	for k := 1; k <= waves; k++ {
		var amplitude float64
		for t, d := range differences {
			amplitude += d * math.Cos(math.Pi*float64(k)*(float64(t)+0.5)/n)
		}
		power += 2 / n * amplitude * amplitude
	}
	return tTest(mean, power/float64(waves)/n, float64(waves))
}

// tTest returns the two-sided p-value of an estimate with the given variance.
func tTest(estimate, variance, freedom float64) float64 {
	switch {
	case math.Abs(estimate) < 1e-9: // scaled errors are near 1, so this is rounding
		return 1
	case variance == 0:
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.CDF(-math.Abs(estimate)/math.Sqrt(variance))
}
