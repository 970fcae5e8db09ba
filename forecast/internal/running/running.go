// Package running recognises running totals and counters, and turns them into their increments.
package running

import (
	"iter"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A change leads from one reading to the next.
type change struct {
	from, to int // steps
	reset    bool
}

// changes yields those between a series' values. A fall is a reset if it leaves at most half, and
// no more than twice the largest rise so far. A lone low reading, after which the total goes on
// as before, is passed over like a gap.
func changes(values []float64) iter.Seq[change] {
	return func(yield func(change) bool) {
		from, largest := -1, 0.0
		for to, y := range values {
			if math.IsNaN(y) {
				continue
			}
			if from >= 0 {
				halved := y >= 0 && y < values[from] && y <= values[from]/2
				if halved && nextValue(values, to) >= values[from] {
					continue
				}
				if !yield(change{from, to, halved && y <= 2*largest}) {
					return
				}
				largest = max(largest, y-values[from])
			}
			from = to
		}
	}
}

func nextValue(values []float64, step int) float64 {
	for _, y := range values[step+1:] {
		if !math.IsNaN(y) {
			return y
		}
	}
	return math.NaN()
}

// Detect reports strong evidence that a series is a running total. Nothing but a reset may have
// brought it down. That is true of a steep trend too, so one of these must also hold:
//
//   - it was reset after a run of rises;
//   - it started from about zero, and its rises are uneven;
//   - its rises are so uneven that, were falls possible, there would have been some.
//
// For the last two, what one step added must stay. Noise around a trend is taken back by the next step.
func Detect(values []float64) bool {
	const (
		leastRises    = 8
		risesPerReset = 4
		leastPeaks    = 6   // rises above the sum of their two neighbours
		leastUneven   = 0.1 // the mean change from one rise to the next, over the mean rise
		// Squared differences of successive rises are 1.5 times those of rises two apart where noise
		// is taken back, and the same where it stays.
		takenBack = 1.25
	)
	var rises []float64
	var positive, run, resets, first int
	restarted := false
	for c := range changes(values) {
		switch rise := values[c.to] - values[c.from]; {
		case c.reset:
			restarted = restarted || (run >= risesPerReset && nextValue(values, c.to) >= 0)
			resets, run = resets+1, 0
		case rise < 0 || values[c.from] < 0:
			return false
		default:
			if rises == nil {
				first = c.from
			}
			rises = append(rises, rise/float64(c.to-c.from))
			positive, run = positive+arith.OneIf[int](rise > 0), run+arith.OneIf[int](rise > 0)
		}
	}
	if positive < max(leastRises, risesPerReset*resets) {
		return false
	}
	var sum, uneven, successive, apart float64
	var peaks int
	for i := 1; i < len(rises)-1; i++ {
		before, rise, after := rises[i-1], rises[i], rises[i+1]
		sum, uneven, peaks = sum+rise, uneven+math.Abs(rise-before), peaks+arith.OneIf[int](rise > before+after)
		successive, apart = successive+((rise-before)*(rise-before)+(after-rise)*(after-rise))/2, apart+(after-before)*(after-before)
	}
	byChance := 1 + 4/math.Sqrt(float64(len(rises)))
	fromZero := values[first] <= 2*slices.Max(rises[:leastRises/2]) && uneven >= leastUneven*sum
	return restarted || (fromZero && successive <= max(takenBack, byChance)*apart) || (peaks >= leastPeaks && successive <= takenBack*apart)
}

// Increments returns the series of what each step added. A rise across a gap is shared among the
// gap's open steps. A fall says nothing of its step, unless it is a seasonal reset.
func Increments(s data.Series) data.Series {
	values, seasonal := s.Values, resetPeriods(s) != nil
	s.Values = slices.Repeat([]float64{math.NaN()}, len(values))
	for c := range changes(values) {
		rise := values[c.to] - values[c.from]
		if c.reset && seasonal && c.to == c.from+1 {
			rise = values[c.to]
		} else if rise < 0 {
			continue
		}
		share := rise / float64(1+openSteps(s, c.from+1, c.to))
		for step := c.from + 1; step <= c.to; step++ {
			if step == c.to || !s.IsClosed(step) {
				s.Values[step] = share
			}
		}
	}
	return s
}

func openSteps(s data.Series, from, to int) (open int) {
	for step := from; step < to; step++ {
		open += arith.OneIf[int](!s.IsClosed(step))
	}
	return open
}

// Start returns the value that the steps ahead add to, and how many steps after it went unrecorded.
// Resets marks the steps of the horizon at which the total starts from 0 again. The series has a value.
func Start(s data.Series, horizon int) (value float64, unrecorded int, resets []bool) {
	known, period := len(s.Values), resetPeriods(s)
	from := known
	for math.IsNaN(s.Values[from-1]) {
		from--
	}
	value, resets = s.Values[from-1], make([]bool, horizon)
	for step := from; period != nil && step < known+horizon; step++ {
		switch {
		case period(step) == period(step-1):
		case step < known:
			value, from = 0, step
		default:
			resets[step-known] = true
		}
	}
	return value, openSteps(s, from, known), resets
}
