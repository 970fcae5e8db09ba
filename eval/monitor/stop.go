package monitor

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

// A Stop is a series that nearly always had values, and has gone without for far longer than it ever
// lately did. In a series that was nearly never 0, a 0 is no value.
type Stop struct {
	ID     string
	Last   data.Time // of its last value
	Zeros  bool      // it has been written as 0 since then
	Steps  int       // since then, at which it should have had values
	Excess int       // of those, beyond the least that make a stop
}

// Stopped returns the series that have stopped, and that have gained no value since an earlier panel.
func (a Activity) Stopped(before data.Panel) (stops []Stop) {
	// A series is due a value when another has one. Those other than 0 leave out the days on which
	// all are closed; those that rows gave show a stop even if all series stop together.
	selling, written := a, a
	if selling.zeroGaps = true; !a.zeroGaps {
		selling = ActivityOf(a.panel, true)
	}
	written.zeroGaps, written.counts = true, make([]int, len(a.counts))
	for k, s := range a.panel.Series {
		for step := range s.Values {
			if isWritten(&s, step) {
				written.counts[a.starts[k]+step]++
			}
		}
	}
	olds := before.ByID()
	for k, s := range a.panel.Series {
		for _, view := range []Activity{a, selling, written} {
			if stop, stopped := view.stopOf(k, olds[s.ID]); stopped {
				stops = append(stops, stop)
				break
			}
		}
	}
	return stops
}

func isWritten(s *data.Series, step int) bool {
	return !math.IsNaN(valueAt(s.Values, step)) && !s.Rows.IsAbsent(step)
}

func (a Activity) stopOf(series int, old *data.Series) (Stop, bool) {
	const lookBack, leastValues, valuesPerGap, nearZero, stockOut = 100, 8, 9, 4, 7
	s, counts := &a.panel.Series[series], a.counts[a.starts[series]:]
	last := a.lastStep(s.Values)
	if last < 0 || old == nil || s.Timeline.At(last).Compare(old.Timeline.At(a.lastStep(old.Values))) > 0 {
		return Stop{}, false
	}
	stop := Stop{ID: s.ID, Last: s.Timeline.At(last), Zeros: isWritten(s, last+1)}
	for _, count := range counts[last+1:] {
		stop.Steps += min(count, 1)
	}
	values, gaps, gap, longest, smallest, sum := 0, 0, 0, 0, math.Inf(1), 0.0
	for step := last; stop.Steps > 0 && step >= max(last-lookBack, 0); step-- {
		if a.present(s.Values[step]) {
			size := math.Abs(s.Values[step])
			values, gap, smallest, sum = values+1, 0, min(smallest, size), sum+size
		} else if counts[step] > 0 {
			gaps, gap = gaps+1, gap+1
			longest = max(longest, gap)
		}
	}
	least := 2 * (longest + 1)
	if stop.Zeros && nearZero*smallest*float64(values) < sum { // a series that comes near 0 may stay there for a few steps
		least = max(least, stockOut)
	}
	stop.Excess = stop.Steps - least
	return stop, stop.Excess >= 0 && values >= max(leastValues, valuesPerGap*gaps)
}
