package baseline

import "math"

// MovingAverage forecasts every step as the mean of the last window values. The window is
// one season (or two steps, without a season), doubled as often as gave the least squared error
// over the horizon from the series' own past cutoffs. The variance is that of those errors:
// it rises in a line from the first step's, so as to average to the horizon's.
//
// [Naive]'s variance stands in for a series of one value. The mean is NaN if nothing was observed.
func MovingAverage(y []float64, season, horizon int) (mean, variance []float64, window int) {
	last := lastObserved(y, len(y)-1, 1)
	sums := newRunningSums(y[:last+1])
	window = max(season, 2)
	first, all := sums.pastErrors(window, horizon)
	for longer := 2 * window; longer/2 <= last; longer *= 2 {
		if f, a := sums.pastErrors(longer, horizon); a < all {
			window, first, all = longer, f, a
		}
	}
	mean, variance = Naive(y, horizon)
	if math.IsNaN(all) {
		return mean, variance, window
	}
	for step := range mean {
		mean[step] = sums.origin + sums.meanBefore(last+1, window)
	}
	fillRising(variance, first, all, last, len(y)-1-last)
	return mean, variance, window
}

// fillRising sets the variances to a line that starts at first, and averages to all over the
// steps that could be measured. The forecast starts after a gap of so many missing steps.
func fillRising(variance []float64, first, all float64, measured, gap int) {
	if math.IsNaN(first) || first > all {
		first = all
	}
	slope := 2 * (all - first) / float64(max(min(len(variance), measured)-1, 1))
	for step := range variance {
		variance[step] = first + slope*float64(gap+step)
	}
}

// runningSums holds, for each i, the sums over the observed values before step i. They are
// taken about the last value, so that a large level costs no precision.
type runningSums struct {
	origin              float64
	count, sum, squares []float64
}

func newRunningSums(y []float64) runningSums {
	n := len(y) + 1
	block := make([]float64, 3*n)
	s := runningSums{count: block[:n], sum: block[n : 2*n], squares: block[2*n:]}
	for i, value := range y {
		s.origin = y[len(y)-1]
		s.count[i+1], s.sum[i+1], s.squares[i+1] = s.count[i], s.sum[i], s.squares[i]
		if v := value - s.origin; !math.IsNaN(v) {
			s.count[i+1], s.sum[i+1], s.squares[i+1] = s.count[i]+1, s.sum[i]+v, s.squares[i]+v*v
		}
	}
	return s
}

func (s runningSums) meanBefore(end, window int) float64 {
	start := max(end-window, 0)
	return (s.sum[end] - s.sum[start]) / (s.count[end] - s.count[start])
}

// pastErrors returns the mean squared error of a window's forecasts from every cutoff
// with a value: at the first step, and over the horizon.
func (s runningSums) pastErrors(window, horizon int) (first, all float64) {
	var squares, counts [2]float64
	steps := len(s.count) - 1
	for cutoff := 1; cutoff < steps; cutoff++ {
		if s.count[cutoff] == s.count[cutoff-1] {
			continue
		}
		level := s.meanBefore(cutoff, window)
		for i, end := range [2]int{cutoff + 1, min(cutoff+horizon, steps)} {
			n := s.count[end] - s.count[cutoff]
			squares[i] += s.squares[end] - s.squares[cutoff] - 2*level*(s.sum[end]-s.sum[cutoff]) + n*level*level
			counts[i] += n
		}
	}
	return max(squares[0], 0) / counts[0], max(squares[1], 0) / counts[1]
}
