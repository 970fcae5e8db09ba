package baseline

import "math"

// Naive repeats the last observed value. The variance h steps after that value
// is h·σ², where σ² is the mean squared one-step change: a random walk's.
//
// Both results are NaN if nothing was observed.
func Naive(y []float64, horizon int) (mean, variance []float64) {
	return SeasonalNaive(y, 1, horizon)
}

// SeasonalNaive repeats the last value observed at the same point of the
// season. The variance k seasons after that value is k·σ², where σ² is the
// mean squared change over one season.
//
// [Naive] stands in for a series shorter than a season, and at any point of
// the season that was never observed.
func SeasonalNaive(y []float64, season, horizon int) (mean, variance []float64) {
	if season < 1 || season > len(y) {
		season = 1
	}
	mean, variance = make([]float64, horizon), make([]float64, horizon)
	last := lastObserved(y, len(y)-1, 1)
	if last < 0 {
		for h := range horizon {
			mean[h], variance[h] = math.NaN(), math.NaN()
		}
		return mean, variance
	}
	perStep, ok := meanSquaredChange(y, 1)
	if !ok {
		perStep = loneVariance(y[last])
	}
	perSeason, ok := meanSquaredChange(y, season)
	if !ok {
		perSeason = perStep
	}
	for phase := range min(season, horizon) {
		from, lag, unit := lastObserved(y, len(y)+phase-season, season), season, perSeason
		if from < 0 {
			from, lag, unit = last, 1, perStep
		}
		for h := phase; h < horizon; h += season {
			mean[h], variance[h] = y[from], unit*float64((len(y)+h-from)/lag)
		}
	}
	return mean, variance
}

// lastObserved steps back from i by lag to an observed value. The index is
// negative if there is none.
func lastObserved(y []float64, i, lag int) int {
	for i >= 0 && math.IsNaN(y[i]) {
		i -= lag
	}
	return i
}

// meanSquaredChange estimates the variance of a change over lag steps. A change
// across a gap of k lags has k times that variance.
func meanSquaredChange(y []float64, lag int) (variance float64, ok bool) {
	var sum, count float64
	for i := lag; i < len(y); i++ {
		if math.IsNaN(y[i]) {
			continue
		}
		if j := lastObserved(y, i-lag, lag); j >= 0 {
			change := y[i] - y[j]
			sum += change * change * float64(lag) / float64(i-j)
			count++
		}
	}
	return sum / count, count > 0
}

// loneVariance is the variance assumed when a single value shows no spread:
// the next could be off by as much as its size.
func loneVariance(y float64) float64 {
	if y == 0 {
		return 1
	}
	return y * y
}
