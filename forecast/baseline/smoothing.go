package baseline

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/smoothing"
)

// Smoothing forecasts with a blend of additive exponential smoothings, with and without a trend
// and a season, each weighted by how well it had forecast the horizon. The variance is that of
// the blend's recent errors, and rises as [MovingAverage]'s does.
//
// [Naive] stands in for a series of under 8 steps, or one that never changes.
func Smoothing(y []float64, season, horizon int) (mean, variance []float64) {
	const shortest = 8 // steps; with fewer, any change passes for a trend
	mean, variance = Naive(y, horizon)
	last := lastObserved(y, len(y)-1, 1)
	gap, season := len(y)-1-last, max(season, 1)
	y = y[max(last+1-remembered(season, horizon), 0) : last+1]
	unit, sparse := typicalChange(y, season)
	if !(unit > 0) || len(y) < shortest {
		return mean, variance
	}
	origin, scaled := y[len(y)-1], make([]float32, len(y))
	for i, value := range y {
		scaled[i] = float32(min(max((value-origin)/unit, -1e9), 1e9)) // squares must fit a float32
	}
	blend, _ := smoothing.New(context.Background(), scaled, len(y), season, horizon, sparse) // only a context stops it
	for step := range mean {
		mean[step] = origin + unit*float64(blend.Ahead(len(y), gap+step))
	}
	if first, all := blendErrors(blend, scaled, horizon); !math.IsNaN(all) {
		fillRising(variance, first*unit*unit, all*unit*unit, len(y)-1, gap)
	}
	return mean, variance
}

// remembered returns how many steps still bear on the blend. Its slowest pattern fades by e in 20
// seasons, and its weights in 6 horizons. Long seasons get fewer rounds, which bounds the cost.
func remembered(season, horizon int) int {
	return max(min(max(512, 64*season, 18*horizon), 1<<14), 16*season)
}

// typicalChange returns the mean absolute change between observed values or, if that is less,
// over a season. A sparse series is zero at over a quarter of its steps: it must be judged by
// squared errors, as absolute ones would favour forecasting nothing.
func typicalChange(y []float64, season int) (change float64, sparse bool) {
	var changes, counts [2]float64
	var zeros float64
	before := math.NaN()
	for i, value := range y {
		if math.IsNaN(value) {
			continue
		}
		earlier := [2]float64{before, math.NaN()}
		if i >= season {
			earlier[1] = y[i-season]
		}
		for k, other := range earlier {
			if !math.IsNaN(other) {
				changes[k], counts[k] = changes[k]+math.Abs(value-other), counts[k]+1
			}
		}
		if before = value; value == 0 {
			zeros++
		}
	}
	change = changes[0] / counts[0]
	if seasonal := changes[1] / counts[1]; seasonal < change && len(y) >= 2*season {
		change = max(seasonal, change/1000)
	}
	return change, 4*zeros > counts[0]+1
}

// blendErrors returns the mean squared error of the blend's forecasts from its latest
// cutoffs: at the first step, and over the horizon, of which each cutoff gives a few steps.
func blendErrors(blend *smoothing.Blend, values []float32, horizon int) (first, all float64) {
	const leastCutoffs, stepsEach = 100, 8
	var squares, counts [2]float64
	add := func(sum, known, step int) {
		if miss := float64(values[known+step] - blend.Ahead(known, step)); !math.IsNaN(miss) {
			squares[sum], counts[sum] = squares[sum]+miss*miss, counts[sum]+1
		}
	}
	stride := (horizon + stepsEach - 1) / stepsEach
	for known := max(blend.Start, len(values)-max(leastCutoffs, 6*horizon, 6*blend.Season)); known < len(values); known++ {
		add(0, known, 0)
		for step := known % stride; step < min(horizon, len(values)-known); step += stride {
			add(1, known, step)
		}
	}
	return squares[0] / counts[0], squares[1] / counts[1]
}
