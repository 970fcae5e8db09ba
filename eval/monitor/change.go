package monitor

import (
	"cmp"
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast"
)

// A Change compares the means of two forecasts over the steps that both cover.
type Change struct {
	ID      string
	Steps   int
	Was, Is float64 // the sums of the means
	// Distance is |Is − Was| in half-widths of the earlier forecast's widest band; 0 where that has none.
	Distance float64
}

// Changes returns the change in each series that two runs share a step of, the furthest first.
func Changes(before, now []forecast.Forecast) (changes []Change) {
	olds := make(map[string]*forecast.Forecast, len(before))
	for i := range before {
		olds[before[i].ID] = &before[i]
	}
	for _, f := range now {
		old := olds[f.ID]
		if old == nil {
			continue
		}
		c, toOld, reach, band := Change{ID: f.ID}, align(f.Timeline, old.Timeline), 0.0, old.Intervals[len(old.Intervals)-1]
		for step, mean := range f.Mean {
			if was := toOld.value(old.Mean, step); !math.IsNaN(was) {
				c.Steps, c.Was, c.Is = c.Steps+1, c.Was+was, c.Is+mean
				reach += (toOld.value(band.Hi, step) - toOld.value(band.Lo, step)) / 2
			}
		}
		if reach > 0 {
			c.Distance = math.Abs(c.Is-c.Was) / reach
		}
		if c.Steps > 0 {
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Distance, a.Distance) })
	return changes
}
