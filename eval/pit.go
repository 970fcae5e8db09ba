package eval

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/forecast"
)

// A PIT is the histogram of the probability integral transform: the share of
// outcomes in each twentieth of their predictive distributions. It is flat for
// honest forecasts, a U where bands are too narrow and a hump where too wide.
type PIT [20]float64

// Central returns the share of outcomes within the middle tenths/10 of their distributions.
func (h PIT) Central(tenths int) float64 {
	var share float64
	for _, bin := range h[len(h)/2-tenths : len(h)/2+tenths] {
		share += bin
	}
	return share
}

// add spreads one outcome evenly over [from, to], the probabilities that it
// spans: Czado, Gneiting and Held's histogram for counts, without random draws.
func (h *PIT) add(from, to float64) {
	bins := float64(len(h))
	if to-from < 1e-9 {
		h[min(max(int(to*bins), 0), len(h)-1)]++
		return
	}
	for i := range h {
		h[i] += max(min(to, float64(i+1)/bins)-max(from, float64(i)/bins), 0) / (to - from)
	}
}

// transform returns the probabilities of a value below y, and of one at most y.
// reach holds each interval's normal quantile.
func transform(f *forecast.Forecast, i int, y float64, reach []float64) (from, to float64) {
	switch {
	case f.Counts:
		return f.CDF(i, math.Ceil(y)-1), f.CDF(i, y)
	case f.SD(i) == 0 && y == f.Mean[i]:
		return 0, 1
	}
	to = distuv.UnitNormal.CDF(normalScore(f, i, y, reach))
	switch {
	case y < f.Minimum:
		return 0, 0
	case y == f.Minimum:
		return 0, to
	}
	return to, to
}

// normalScore says how many standard deviations y is from the mean, on a ruler
// stretched to pass through the bounds, so that it reflects their calibration.
func normalScore(f *forecast.Forecast, i int, y float64, reach []float64) float64 {
	miss := y - f.Mean[i]
	if miss == 0 {
		return 0
	}
	var z, distance float64 // of the last bound passed
	unit := f.SD(i)
	for k, band := range f.Intervals {
		bound := band.Hi[i]
		if miss < 0 {
			bound = band.Lo[i]
		}
		next := math.Abs(bound - f.Mean[i])
		if bound <= f.Minimum || next <= distance {
			break
		}
		if unit = (next - distance) / (reach[k] - z); next >= math.Abs(miss) {
			break
		}
		z, distance = reach[k], next
	}
	return math.Copysign(z+(math.Abs(miss)-distance)/unit, miss)
}
