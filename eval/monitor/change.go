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
	Lo, Hi  float64 // the sums of the bounds of the earlier forecast's widest band
	// FirmSteps counts the steps at which that band reached less than halfway to 0.
	FirmSteps int
	// Distance is |Is − Was| in half-widths of that band; 0 where it has none.
	Distance float64
}

// Severalfold reports whether the forecast has grown or shrunk threefold, and left the earlier band.
// A band without width, as of a series that seldom sells, says nothing of where the mean may go.
func (c Change) Severalfold() bool {
	was, is := math.Abs(c.Was), math.Abs(c.Is)
	return max(was, is) >= wildFactor*min(was, is) && c.Lo < c.Hi && (c.Is < c.Lo || c.Is > c.Hi)
}

// Firm reports whether most steps were firm. Those of a slow or lumpy seller are not.
func (c Change) Firm() bool { return 2*c.FirmSteps > c.Steps }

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
		c, toOld, band := Change{ID: f.ID}, align(f.Timeline, old.Timeline), old.Intervals[len(old.Intervals)-1]
		for step, mean := range f.Mean {
			if was := toOld.value(old.Mean, step); !math.IsNaN(was) {
				c.Steps, c.Was, c.Is = c.Steps+1, c.Was+was, c.Is+mean
				lo, hi := toOld.value(band.Lo, step), toOld.value(band.Hi, step)
				c.Lo, c.Hi = c.Lo+lo, c.Hi+hi
				if was > 0 && lo > was/2 || was < 0 && hi < was/2 {
					c.FirmSteps++
				}
			}
		}
		if reach := (c.Hi - c.Lo) / 2; reach > 0 {
			c.Distance = math.Abs(c.Is-c.Was) / reach
		}
		if c.Steps > 0 {
			changes = append(changes, c)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(b.Distance, a.Distance) })
	return changes
}
