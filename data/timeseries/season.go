package timeseries

import (
	"cmp"
	"math"
	"slices"
)

// Bounds on the search for a season.
const (
	seasonSeries  = 16
	seasonValues  = 1 << 14 // shared among the series
	longestSeason = 2000
)

// seasonOfValues finds the lag at which the series come closest to repeating, as
// the YIN pitch detector does. It is 1 if no lag stands out.
func seasonOfValues(series []Series) int {
	sample := seasonSample(series)
	if season := seasonOf(sample, false); season > 1 {
		return season
	}
	// A wandering level can drown a season that the changes still show.
	for i, values := range sample {
		sample[i] = make([]float64, len(values)-1)
		for t := range sample[i] {
			sample[i][t] = values[t+1] - values[t]
		}
	}
	return seasonOf(sample, true)
}

// seasonSample returns the ends of the longest series, whatever their order in the panel.
func seasonSample(series []Series) (sample [][]float64) {
	var longest []*Series
	for i := range series {
		if len(series[i].Values) >= 6 {
			longest = append(longest, &series[i])
		}
	}
	slices.SortFunc(longest, func(a, b *Series) int {
		return cmp.Or(len(b.Values)-len(a.Values), cmp.Compare(a.ID, b.ID))
	})
	longest = longest[:(len(longest)+1)/2]
	n := min(len(longest), seasonSeries)
	for i := range n {
		values := longest[i*len(longest)/n].Values
		sample = append(sample, values[max(0, len(values)-min(seasonValues/n, 3*longestSeason)):])
	}
	return sample
}

// seasonOf returns the first lag whose mismatch dips nearly as deep as any, and deeper than chance would.
func seasonOf(sample [][]float64, areChanges bool) int {
	if len(sample) == 0 {
		return 1
	}
	length := len(sample[len(sample)-1])
	lags := min(length/2, max(length/3, 60), longestSeason) + 1
	mismatch, points := make([]float64, lags+1), 0
	for _, values := range sample {
		if addMismatch(mismatch, values) {
			points += len(values)
		}
	}
	// Dividing by the mean over shorter lags keeps mere smoothness from counting.
	relative, sum := make([]float64, lags+1), 0.0
	for lag := 1; lag <= lags; lag++ {
		sum += mismatch[lag]
		relative[lag] = (mismatch[lag] + 1e-12) / (sum/float64(lag) + 1e-12)
	}
	best := slices.Min(relative[1:])
	first := 1 + slices.IndexFunc(relative[1:], func(r float64) bool { return 1-r >= 0.75*(1-best) })
	threshold := min(0.75, 1-4/math.Sqrt(float64(points)), 0.05*float64(points)/float64(max(1, first))) // a random walk can fake a few cycles
	if areChanges {                                                                                     // those of mere noise already dip to 0.8
		threshold = min(0.65, 0.9-4/math.Sqrt(float64(points)))
	}
	if first < 2 || best > max(0.1, threshold) {
		return 1
	}
	return sharpen(mismatch, first)
}

// sharpen finds the bottom of the dip that starts at a lag, and checks it against its multiples.
func sharpen(mismatch []float64, first int) int {
	lowest := func(from, to int) int {
		dip := mismatch[from:min(to+1, len(mismatch))]
		return from + slices.Index(dip, slices.Min(dip))
	}
	season := lowest(first, first+first/3)
	if season == len(mismatch)-1 { // still falling
		return 1
	}
	for k, slack := 2, season/20; slack > 0 && k <= 8 && k*(season+slack) < len(mismatch); k *= 2 {
		season = (lowest(k*season-2*slack, k*season+2*slack) + k/2) / k
	}
	return season
}

// addMismatch adds, for each lag, the variance of a series' differences at that
// lag, relative to its mean over all lags. It reports false for a series that has none.
func addMismatch(total, values []float64) bool {
	own, mean := make([]float64, len(total)), 0.0
	for lag := 1; lag < len(own); lag++ {
		var n, sum, squares, last float64
		for t, x := range values[lag:] {
			if d := x - values[t]; !math.IsNaN(d) {
				n, sum, squares, last = n+1, sum+d, squares+d*d, x
			}
		}
		if own[lag] = own[lag-1]; n > 1 {
			own[lag] = (squares - sum*sum/n) / (n - 1)
		}
		if own[lag] < 1e-12*squares/n+1e-24*last*last { // rounding error on a straight line
			own[lag] = 0
		}
		mean += own[lag] / float64(len(own))
	}
	if !(mean > 0) || math.IsInf(mean, 0) {
		return false
	}
	for lag := range own {
		total[lag] += own[lag] / mean
	}
	return true
}
