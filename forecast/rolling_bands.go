package forecast

import (
	"math"
)

const (
	rollingReach          = 0.05      // how fast a band's reach follows its misses
	leastReach, mostReach = 0.05, 1e6 // in standard deviations
)

// rollingBands holds, for each level, how many standard deviations its two sides reach.
// A miss widens a side and a hit narrows it, so that misses settle at the level's share:
// the quantile tracker of adaptive conformal inference.
type rollingBands struct {
	reach [][2]float64
	rate  float64
}

func newRollingBands(m Model) *rollingBands {
	b, stretch := &rollingBands{reach: make([][2]float64, len(m.Levels))}, gaussianStretch(m.Levels)
	for i := range b.reach {
		b.reach[i][0], b.reach[i][1] = stretch(i, 0)
	}
	if m.Calibration == Conformal {
		b.rate = rollingReach
	}
	return b
}

// set fills the bounds of the values from the first on. The minimum holds until one is below it.
func (b *rollingBands) set(f Forecast, values []float64, first int, minimum float64) {
	for step := first; step < len(values); step++ {
		f.Mean[step] = max(f.Mean[step], minimum)
		mean, sd, value := f.Mean[step], f.SD(step), values[step]
		var below, above float64
		for i, interval := range f.Intervals {
			below, above = max(below, b.reach[i][0]*sd), max(above, b.reach[i][1]*sd)
			interval.Lo[step], interval.Hi[step] = max(mean-below, minimum), mean+above
			if sd > 0 && !math.IsNaN(mean) {
				share := 1 - upperShare(interval.Level)
				b.follow(&b.reach[i][0], value < mean-b.reach[i][0]*sd, share)
				b.follow(&b.reach[i][1], value > mean+b.reach[i][1]*sd, share)
			}
		}
		if value < minimum {
			minimum = math.Inf(-1)
		}
	}
}

func (b *rollingBands) follow(reach *float64, missed bool, share float64) {
	if missed {
		share--
	}
	*reach = min(max(*reach*math.Exp(-b.rate*share), leastReach), mostReach)
}
