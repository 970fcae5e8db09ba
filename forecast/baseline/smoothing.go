package baseline

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/smoothing"
)

// Smoothing forecasts with a blend of additive exponential smoothings, with and without a trend
// and a season, each weighted by how well it had forecast the horizon. The variance is that of
// the blend's recent errors, and rises as [MovingAverage]'s does.
//
// A steady drift is taken out first and carried on in full, since smoothings lag behind it.
// [Naive] stands in for a series of under 8 steps, or one that never changes.
func Smoothing(y []float64, season, horizon int) (mean, variance []float64) {
	season = max(season, 1)
	last := lastObserved(y, len(y)-1, 1)
	slope, slopeError := drift(y[max(last+1-remembered(season, horizon), 0):last+1], season)
	if slope == 0 {
		return smooth(y, season, horizon)
	}
	level := make([]float64, len(y))
	for step, value := range y {
		level[step] = value - slope*float64(step-last)
	}
	mean, variance = smooth(level, season, horizon)
	for step := range mean {
		lead := float64(len(y) + step - last)
		mean[step], variance[step] = mean[step]+slope*lead, variance[step]+slopeError*slopeError*lead*lead
	}
	return mean, variance
}

const shortest = 8 // steps; with fewer, any change passes for a trend

// drift returns the change in a step, and its standard error, if the means of about eight blocks of
// whole seasons have moved more steadily than a random walk's would. Otherwise both are 0.
func drift(y []float64, season int) (slope, standardError float64) {
	const blocks, leastBlocks, leastScore = 8, 4, 5
	if len(y) < leastBlocks*season {
		season = 1
	}
	width := max(len(y)/blocks/season, 1) * season
	var steps, means, slopes []float64
	for end := len(y); end >= width; end -= width {
		var step, mean, count float64
		for i := end - width; i < end; i++ {
			if !math.IsNaN(y[i]) {
				step, mean, count = step+float64(i), mean+y[i], count+1
			}
		}
		if count == 0 {
			continue
		}
		if n := len(means); n > 0 {
			slopes = append(slopes, (mean/count-means[n-1])/(step/count-steps[n-1]))
		}
		steps, means = append(steps, step/count), append(means, mean/count)
	}
	if len(y) < shortest || len(means) < leastBlocks {
		return 0, 0
	}
	slope, sd := stat.MeanStdDev(slopes, nil)
	if standardError = sd / math.Sqrt(float64(len(slopes))); !(math.Abs(slope) > leastScore*standardError) {
		return 0, 0
	}
	return slope, standardError
}

func smooth(y []float64, season, horizon int) (mean, variance []float64) {
	mean, variance = Naive(y, horizon)
	last := lastObserved(y, len(y)-1, 1)
	gap := len(y) - 1 - last
	y = y[max(last+1-remembered(season, horizon), 0) : last+1]
	unit, sparse := typicalChange(y, season)
	if !(unit > 0) || len(y) < shortest {
		return mean, variance
	}
	origin, scaled := y[len(y)-1], make([]float32, len(y))
	for i, value := range y {
		scaled[i] = float32(min(max((value-origin)/unit, -1e9), 1e9)) // squares must fit a float32
	}
	scored := min(horizon, len(y)/2)                                                        // no smoothing could be judged at leads as long as the series
	blend, _ := smoothing.New(context.Background(), scaled, len(y), season, scored, sparse) // only a context stops it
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
