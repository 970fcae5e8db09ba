package monitor

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

const (
	slipFactor = 8    // just under the least slip of units, and above any ordinary revision of a full step
	leastRun   = 3    // values, where one or two could be late or cancelled orders
	rareRun    = 1e-3 // the chance below which a run of zeros is not the series' own
)

// slipOf looks for stored values that have left their series' scale, however few of them.
func slipOf(old *data.Series, now data.Series) (Disagreement, bool) {
	e, toNow := extentOf(old.Values), align(old.Timeline, now.Timeline)
	if len(e.sizes) == 0 {
		return Disagreement{}, false
	}
	slices.Sort(e.sizes)
	smallest, median, largest := e.sizes[0], e.sizes[len(e.sizes)/2], e.sizes[len(e.sizes)-1]
	soared := Disagreement{ID: now.ID, Kind: Soared, Of: len(e.sizes)}
	run := Disagreement{ID: now.ID, Kind: Collapsed, Of: len(e.sizes)}
	longest := run
	for i, was := range old.Values {
		is := toNow.value(now.Values, i)
		if was == 0 || math.IsNaN(was+is) {
			continue
		}
		// One spike in the history stretches the range, so a hundredfold rise is held against the median.
		// The newest step may yet get a large order.
		factor := math.Abs(is / was)
		if i < len(old.Values)-1 && factor >= slipFactor && e.farBeyond(is) || factor >= magnitude*magnitude && math.Abs(is) > magnitude*median {
			soared.count(old.Timeline.At(i), was, is)
		}
		// A glitch that is corrected lands among the other values, and so has not collapsed.
		if math.Abs(is)*slipFactor > smallest {
			run.Values = 0
		} else if run.count(old.Timeline.At(i), was, is); run.Values > longest.Values {
			longest = run
		}
	}
	steady := len(e.sizes) >= leastToJudge && largest <= magnitude*median
	if soared.Values >= leastRun || soared.Values > 0 && steady {
		return soared, true
	}
	zeroShare := float64(e.zeros+1) / float64(e.zeros+len(e.sizes)+2)
	return longest, longest.Values >= leastRun && math.Pow(zeroShare, float64(longest.Values)) < rareRun
}
