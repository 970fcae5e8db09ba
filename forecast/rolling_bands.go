package forecast

import (
	"math"

	"github.com/plume-forecast/plume/forecast/calibrate"
	"github.com/plume-forecast/plume/forecast/internal/distribution"
)

const (
	rollingReach          = 0.05      // how fast a band's reach follows its misses
	leastReach, mostReach = 0.05, 1e6 // in standard deviations
)

// rollingBands holds, for each level, how many standard deviations its two sides reach.
type rollingBands struct {
	reach   [][2]calibrate.Tracker
	rate    float64
	minimum float64 // holds until a value is below it
}

func newRollingBands(m Model) *rollingBands {
	b := new(rollingBands)
	for _, level := range m.Levels {
		side := calibrate.NewTracker(distribution.Normal{}.Quantile(upperShare(level)), leastReach, mostReach)
		b.reach = append(b.reach, [2]calibrate.Tracker{side, side})
	}
	if m.Calibration == Conformal {
		b.rate = rollingReach
	}
	return b
}

// set fills the bounds of the values from the first on.
func (b *rollingBands) set(f Forecast, values []float64, first int) {
	for step := first; step < len(values); step++ {
		f.Mean[step] = max(f.Mean[step], b.minimum)
		mean, sd, value := f.Mean[step], f.SD(step), values[step]
		var below, above float64
		for i, interval := range f.Intervals {
			below, above = max(below, b.reach[i][0].Factor()*sd), max(above, b.reach[i][1].Factor()*sd)
			interval.Lo[step], interval.Hi[step] = max(mean-below, b.minimum), mean+above
			if sd > 0 && !math.IsNaN(mean) {
				share := 1 - upperShare(interval.Level)
				b.reach[i][0].Observe(value < mean-b.reach[i][0].Factor()*sd, share, b.rate)
				b.reach[i][1].Observe(value > mean+b.reach[i][1].Factor()*sd, share, b.rate)
			}
		}
		if value < b.minimum {
			b.minimum = math.Inf(-1)
		}
	}
}
