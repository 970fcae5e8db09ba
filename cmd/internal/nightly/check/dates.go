package check

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
)

// An activity counts, at each step of a panel, the series that have a value other than 0.
type activity struct {
	clock  data.Timeline // step 0 is the panel's first
	counts []int
	week   int // in steps
}

func activityOf(panel data.Panel) activity {
	first := slices.MinFunc(panel.Series, func(s, t data.Series) int { return s.Timeline.At(0).Compare(t.Timeline.At(0)) })
	a := activity{clock: first.Timeline, week: max(panel.Frequency.StepsPerWeek(), 1)}
	for _, s := range panel.Series {
		start := a.step(s.Timeline.At(0))
		a.counts = append(a.counts, make([]int, max(start+len(s.Values)-len(a.counts), 0))...)
		for i, value := range s.Values {
			a.counts[start+i] += count(math.Abs(value) > 0)
		}
	}
	return a
}

func (a activity) step(t data.Time) int {
	step, _ := a.clock.Index(t)
	return step
}

func (a activity) busy(step int) bool { return step >= 0 && step < len(a.counts) && a.counts[step] > 0 }

// A Gap is new steps at which no series has a value other than 0, longer than any before, with few
// steps after it or none. A closure makes one, and so do a mistyped date and rows that pad a file.
type Gap struct {
	After data.Time
	Steps int
	Ends  bool // values follow it
}

// A Calendar says which dates are credible tonight.
type Calendar struct {
	Now time.Time
	End *data.Time // of the last file; nil for none
	// Due is how far the data can have come since then; zero if that is not known.
	Due time.Time
}

// Future returns the series with rows that are dated in the future, each with what it looks like, and any new gap.
// Dates up to Due are believed, so a closure that lasted as long as its gap is never in doubt.
func (c Calendar) Future(panel data.Panel) (future []record.Remark, gap *Gap) {
	a := activityOf(panel)
	gap = a.gap(c.End)
	var after []data.Series
	for _, s := range panel.Series {
		last := s.Timeline.At(s.Observed() - 1)
		day, _ := last.Calendar()
		before, dated := s.Timeline.At(s.Observed() - 2).Calendar() // a step may be named by its end
		switch {
		case s.Observed() == 0 || !c.Due.IsZero() && !day.After(c.Due):
		case dated && before.After(c.Now.Add(24*time.Hour)):
			future = append(future, record.Remark{ID: s.ID, Reason: fmt.Sprintf("rows are dated in the future, up to %s", last)})
		case gap != nil && last.Compare(gap.After) > 0:
			after = append(after, s)
		}
	}
	for _, s := range after {
		from := a.step(gap.After)
		reason := fmt.Sprintf("a date may be mistyped: there is a value at %s, and none in the %d steps before", a.clock.At(from+gap.Steps+1), gap.Steps)
		switch origin, mistyped := a.origin(from + gap.Steps + 1); {
		case !gap.Ends && !c.Due.IsZero():
			reason = fmt.Sprintf("the %d steps after %s are all 0, and came sooner than time passes, as padding would", gap.Steps, gap.After)
		case gap.Ends && mistyped:
			reason += " nor at " + origin.String()
		case !gap.Ends || a.counts[from] < 2 || len(after) > max(a.counts[from]/4, 1): // a reopening brings back more series
			continue
		}
		future = append(future, record.Remark{ID: s.ID, Reason: reason})
	}
	return future, gap
}

func (a activity) gap(known *data.Time) *Gap {
	const leastSteps = 3
	var busy []int
	for step := range a.counts {
		if a.busy(step) {
			busy = append(busy, step)
		}
	}
	longest := 0
	for i, from := range busy {
		to, later := len(a.counts), len(busy)-i-1
		if later > 0 {
			to = busy[i+1]
		}
		if known != nil {
			from = max(from, a.step(*known))
		}
		if steps := to - from - 1; steps > longest && steps >= leastSteps*max(later, 1) {
			return &Gap{a.clock.At(from), steps, later > 0}
		}
		longest = max(longest, to-busy[i]-1)
	}
	return nil
}

// origin returns the step a month or a year before another, if its rows are missing, though not
// those of the step or the week before it. The rows of a mistyped date leave such a hole.
func (a activity) origin(step int) (data.Time, bool) {
	day, dated := a.clock.At(step).Calendar()
	for i := step - 1; dated && i > 0; i-- {
		if !a.busy(i) && a.busy(i-1) && a.busy(i-a.week) {
			if hole, _ := a.clock.At(i).Calendar(); hole.AddDate(0, 1, 0).Equal(day) || hole.AddDate(1, 0, 0).Equal(day) {
				return a.clock.At(i), true
			}
		}
	}
	return data.Time{}, false
}

// Stopped returns the series that nearly always had values, and have lately gone without for far
// longer than they did before. If a series ends in 0, that counts as no value.
func Stopped(panel data.Panel) (stopped []record.Remark) {
	const lookBack, valuesPerGap, nearZero, stockOut, named = 100, 9, 4, 7, 28
	a := activityOf(panel)
	// A value is due when another series has one. Should all stop together, it is due as in the week before.
	for step := len(a.counts) - 1; step >= 0 && !a.busy(step); step-- {
		a.counts[step] = -1
	}
	for step, n := range a.counts {
		if n < 0 {
			a.counts[step] = count(a.busy(step - a.week))
		}
	}
	for _, s := range panel.Series {
		start, zeros := a.step(s.Timeline.At(0)), at(s.Values, len(s.Values)-1) == 0
		last, values, gaps, gap, longest, without, smallest, sum := -1, 0, 0, 0, 0, 0, math.Inf(1), 0.0
		for i := len(a.counts) - start - 1; i >= max(last-lookBack, 0) && (last < 0 || without > 0); i-- {
			if size := math.Abs(at(s.Values, i)); size > 0 || size == 0 && !zeros {
				last, values, gap, smallest, sum = max(last, i), values+1, 0, min(smallest, size), sum+size
			} else if a.busy(start+i) && last < 0 {
				without++
			} else if a.busy(start + i) {
				gaps, gap, longest = gaps+1, gap+1, max(longest, gap+1)
			}
		}
		least, reason := 2*(longest+1), "no value since %s, while other series have had %d more"
		if zeros {
			reason = "nothing but 0 since %s, for %d steps, though it was hardly ever 0 before"
			if nearZero*smallest*float64(values) < sum { // a series that comes near 0 may stay there for a few steps
				least = max(least, stockOut)
			}
		}
		if without >= least && without < least+named && values >= max(leastValues, valuesPerGap*gaps) {
			stopped = append(stopped, record.Remark{ID: s.ID, Reason: fmt.Sprintf(reason, s.Timeline.At(last), without)})
		}
	}
	return stopped
}
