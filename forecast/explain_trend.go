package forecast

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// trendOf returns the trend of a baseline, as in the classical decomposition: it is a centred
// moving average of the history and the baseline, over each period at which they repeat. NaN is a gap.
func trendOf(history, baseline []float64, periods []int) []float64 {
	const mostPeriods = 8 // of the longest, that are read
	if len(periods) > 0 {
		history = history[max(len(history)-max(mostPeriods*periods[len(periods)-1], 512), 0):]
	}
	x := slices.Concat(history, baseline)
	first := slices.IndexFunc(x, func(v float64) bool { return !math.IsNaN(v) })
	if first < 0 || len(periods) == 0 {
		return slices.Clone(baseline)
	}
	trend := x[first:]
	for step := range trend {
		if math.IsNaN(trend[step]) {
			if trend[step] = trend[step-1]; step >= periods[0] {
				trend[step] = trend[step-periods[0]]
			}
		}
	}
	for _, period := range periods {
		if 2*period > len(trend) {
			break
		}
		if smooth := movingAverage(trend, period); repeats(floats.SubTo(make([]float64, len(trend)), trend, smooth), period) {
			copy(trend, smooth)
		}
	}
	return x[len(history):]
}

// movingAverage is centred. Beyond its ends x repeats its last period, and goes on rising as it did.
func movingAverage(x []float64, period int) []float64 {
	n, half := len(x), period/2
	mean := func(from int) float64 { return stat.Mean(x[from:from+period], nil) }
	longer := slices.Concat(x[period-half:period], x, x[n-period:n-period+half])
	floats.AddConst(mean(0)-mean(period), longer[:half])
	floats.AddConst(mean(n-period)-mean(n-2*period), longer[half+n:])
	smooth, sum := make([]float64, n), floats.Sum(longer[:2*half])
	for i := range smooth {
		oldest, newest := longer[i], longer[i+2*half]
		if smooth[i] = (sum + newest) / float64(period); period%2 == 0 { // then both ends are the same place, and count half
			smooth[i] -= (oldest + newest) / float64(2*period)
		}
		sum += newest - oldest
	}
	return smooth
}

// repeats reports whether x is correlated with itself a period before, strongly or beyond chance.
func repeats(x []float64, period int) bool {
	const strong, beyondChance = 0.7, 2.5
	autocorrelation := func(lag int) float64 { return stat.Correlation(x[lag:], x[:len(x)-lag], nil) }
	r, next := autocorrelation(period), autocorrelation(1)
	independent := float64(len(x)-period) * (1 - next*next) / (1 + next*next)
	return r > strong || r*math.Sqrt(independent) > beyondChance
}
