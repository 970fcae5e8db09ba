package eval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

// losses returns a contender's mean loss by series and run of held steps.
func (v *Verdict) losses(e *Evaluation) lossTable {
	measure, periods := ScaledCRPS, min(v.test.Steps, mostPeriods)
	if v.result.Measure == MAE {
		measure = MAE
	}
	losses, growth := make(lossTable, len(e.Forecasts)), bandGrowth(v.result.Models[1], e)
	for series, forecasts := range e.Forecasts {
		sums := make([]average, periods)
		for i := range forecasts {
			f := &forecasts[i]
			first, _ := v.test.Held.Index(f.Timeline.At(0))
			for step, y := range f.Actual {
				if held := first + step; known(y) && held >= 0 && held < v.test.Steps {
					scale := v.result.scales[f.Fold][series]
					loss := measure.loss(f, step, scale, seriesWeights{})
					if measure == ScaledCRPS && v.test.Factors != nil {
						loss += asPublished(&f.Forecast, step, v.test.Factors(f.ID, step), growth).CRPSChange(y) / scale.Absolute
					}
					sums[held*periods/v.test.Steps].add(loss)
				}
			}
		}
		for _, sum := range sums {
			losses[series] = append(losses[series], sum.mean())
		}
	}
	return losses
}

// bandGrowth returns by level the mean log of a contender's band widths over the current model's.
func bandGrowth(current, contender *Evaluation) (growth []average) {
	for series, forecasts := range contender.Forecasts {
		for i, f := range forecasts[:min(len(forecasts), len(current.Forecasts[series]))] {
			for level, band := range f.Intervals {
				if level == len(growth) {
					growth = append(growth, average{})
				}
				old := current.Forecasts[series][i].Intervals[level]
				if g := math.Log((floats.Sum(band.Hi) - floats.Sum(band.Lo)) / (floats.Sum(old.Hi) - floats.Sum(old.Lo))); !math.IsInf(g, 0) {
					growth[level].add(g)
				}
			}
		}
	}
	return growth
}

// asPublished returns a step's distribution under the current model's factors, less what its own bands have grown by.
func asPublished(f *forecast.Forecast, step int, factors []float64, growth []average) calibrate.Stretched {
	d := calibrate.Stretched{
		Own: calibrate.Bands{f.Mean[step]}, OwnQuantile: func(p float64) float64 { return f.Quantile(step, p) },
		Support: calibrate.Support{Whole: f.Counts, Floor: f.Minimum, Cap: calibrate.CapAt(f.Maximum())},
	}
	for level, band := range f.Intervals {
		taken := calibrate.Overlap(math.Log(factors[level]), growth[level].sum/max(growth[level].count, 1))
		d.Own, d.Levels, d.Factors = append(d.Own, band.Lo[step], band.Hi[step]), append(d.Levels, band.Level), append(d.Factors, factors[level]/math.Exp(taken))
	}
	return d
}

func clearlyWorse(model, rival lossTable, margin float64) bool {
	if mine, theirs := model.Mean(), rival.Mean(); mine > hopeless*theirs+rounding || !(mine > theirs) {
		return mine > theirs
	}
	model, rival = relative(model, rival)
	gain := gainOver(model, rival)
	if math.IsNaN(gain.P) {
		gain = gainOver(bySeries(model), bySeries(rival))
	}
	return gain.Share < -margin && gain.P < 2*0.05
}

// relative divides each series' losses by their size, so that no one series decides.
func relative(a, b lossTable) (relativeA, relativeB lossTable) {
	for series := range a {
		size := lossTable{a[series], b[series]}.Mean()
		ownA, ownB := slices.Clone(a[series]), slices.Clone(b[series])
		for i := range ownA {
			ownA[i], ownB[i] = ratio(ownA[i], size), ratio(ownB[i], size)
		}
		relativeA, relativeB = append(relativeA, ownA), append(relativeB, ownB)
	}
	return relativeA, relativeB
}

// bySeries makes each series' mean loss a piece of evidence of its own.
func bySeries(losses lossTable) lossTable {
	means := make([]float64, len(losses))
	for series := range losses {
		means[series] = losses[series : series+1].Mean()
	}
	return lossTable{means}
}
