package job

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

// seriesHealth describes one series.
type seriesHealth struct {
	ID          string
	Start, End  data.Time
	Steps       int
	Gaps        int       // steps without a row
	Empty       int       // rows without a value
	Duplicates  int       // rows beyond the first at their time
	Outliers    int       // lone values far from their neighbours and from other seasons
	Outlier     data.Time // the largest, if there are any
	ConstantRun int       // the longest stretch of one value, if it is long enough to remark on
	Behind      int       // steps from the last value to the panel's end
	Stale       bool
}

// examine describes each series of the panel.
func examine(found data.Inspection) (all []seriesHealth) {
	stale, end := map[string]bool{}, found.Panel.End()
	for _, id := range found.Reading.Stale {
		stale[id] = true
	}
	for _, s := range found.Panel.Series {
		h := healthOf(s, found.Season)
		h.Duplicates, h.Stale = found.Duplicates[s.ID], stale[s.ID]
		if len(s.Values) > 0 {
			h.Behind = max(0, s.StepsUntil(end)-s.Observed())
		}
		all = append(all, h)
	}
	return all
}

func healthOf(s data.Series, season int) seriesHealth {
	h := seriesHealth{ID: s.ID, Start: s.TimeAt(0), End: s.TimeAt(len(s.Values) - 1), Steps: len(s.Values)}
	run, longest, repeats := 0, 0, 0
	for i, x := range s.Values {
		switch absent := s.Rows.IsAbsent(i); {
		case !absent && !math.IsNaN(x) || s.IsClosed(i):
		case absent:
			h.Gaps++
		default:
			h.Empty++
		}
		if i == 0 || x != s.Values[i-1] {
			run = 0
		} else {
			repeats++
		}
		run++
		longest = max(longest, run)
	}
	// Slow sellers repeat 0 by chance: a stretch counts only if the rest of the series makes it unlikely.
	chance := float64(repeats-longest+2) / float64(h.Steps-longest+2)
	if longest >= 7 && float64(h.Steps)*math.Pow(chance, float64(longest-1)) < 0.001 || longest == h.Steps && longest > 2 {
		h.ConstantRun = longest
	}
	var largest int
	if h.Outliers, largest = outliers(s.Values, season); h.Outliers > 0 {
		h.Outlier = s.TimeAt(largest)
	}
	return h
}

// outliers counts the values that stick out, on one side, from both their
// neighbours and from the same step of the seasons before and after.
func outliers(values []float64, season int) (count, largest int) {
	const times = 8 // the upper quartile of the changes: about nine standard deviations of normal noise
	near, far := typicalChange(values, 1), typicalChange(values, season)
	if near == 0 {
		return 0, 0
	}
	worst, least := 0.0, times*min(near, max(far, near/4))
	for i, x := range values {
		if i > 0 && math.Abs(x-values[i-1]) <= least { // as nearly all are
			continue
		}
		if d := protrusion(values, i, 1); d > least {
			if seasonal := protrusion(values, i, season); (seasonal > times*far/2 || seasonal < 0) && d > 2*near {
				if count++; d > worst {
					worst, largest = d, i
				}
			}
		}
	}
	return count, largest
}

// protrusion returns how far a value lies outside the range of those a lag before and after it, or -1 if there are none.
func protrusion(values []float64, i, lag int) float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, j := range [...]int{i - lag, i + lag} {
		if j >= 0 && j < len(values) && !math.IsNaN(values[j]) {
			low, high = min(low, values[j]), max(high, values[j])
		}
	}
	if low > high {
		return -1
	}
	return max(0, values[i]-high, low-values[i])
}

// typicalChange returns the upper quartile of the size of a sample of the changes over a lag.
func typicalChange(values []float64, lag int) float64 {
	const sample = 64
	changes, n := make([]float64, 0, sample), len(values)-lag
	for k := range max(0, min(n, sample)) {
		// Stepping by the golden ratio keeps the sample from falling in step with a season.
		i := k
		if n > sample {
			_, fraction := math.Modf(float64(k) * math.Phi)
			i = int(fraction * float64(n))
		}
		if d := math.Abs(values[i+lag] - values[i]); !math.IsNaN(d) {
			changes = append(changes, d)
		}
	}
	if len(changes) < 8 {
		return 0
	}
	slices.Sort(changes)
	return changes[len(changes)*3/4]
}
