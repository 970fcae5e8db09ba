package check

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
)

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
	clock, selling := activityOf(panel)
	gap, looks := c.gap(clock, selling, max(panel.Frequency.StepsPerWeek(), 1))
	for _, s := range panel.Series {
		last := s.Timeline.At(s.Observed() - 1)
		day, _ := last.Calendar()
		before, dated := s.Timeline.At(s.Observed() - 2).Calendar() // a step may be named by its end
		switch {
		case s.Observed() == 0 || !c.Due.IsZero() && !day.After(c.Due):
		case dated && before.After(c.Now.Add(24*time.Hour)):
			future = append(future, record.Remark{ID: s.ID, Reason: fmt.Sprintf("rows are dated in the future, up to %s", last)})
		case looks != "" && last.Compare(gap.After) > 0:
			future = append(future, record.Remark{ID: s.ID, Reason: looks})
		}
	}
	return future, gap
}

// activityOf counts, at each step of a timeline that starts with the panel, the series with a value other than 0.
func activityOf(panel data.Panel) (clock data.Timeline, selling []int) {
	clock = slices.MinFunc(panel.Series, func(s, t data.Series) int { return s.Timeline.At(0).Compare(t.Timeline.At(0)) }).Timeline
	for _, s := range panel.Series {
		start, _ := clock.Index(s.Timeline.At(0))
		selling = append(selling, make([]int, max(start+len(s.Values)-len(selling), 0))...)
		for i, value := range s.Values {
			selling[start+i] += OneIf[int](math.Abs(value) > 0)
		}
	}
	return clock, selling
}

// gap finds a gap, and says what fault it looks like unless it looks like a closure.
func (c Calendar) gap(clock data.Timeline, selling []int, week int) (_ *Gap, looks string) {
	const leastSteps = 3
	busy, known, longest := []int{}, 0, 0
	for step, n := range selling {
		if n > 0 {
			busy = append(busy, step)
		}
	}
	if c.End != nil {
		known, _ = clock.Index(*c.End)
	}
	for i, last := range busy {
		from, to, later := max(last, known), len(selling), len(busy)-i-1
		if later > 0 {
			to = busy[i+1]
		}
		gap := Gap{clock.At(from), to - from - 1, later > 0}
		if gap.Steps <= longest || gap.Steps < leastSteps*max(later, 1) {
			longest = max(longest, to-last-1)
			continue
		}
		mistyped := fmt.Sprintf("a date may be mistyped: there is a value at %s, and none in the %d steps before", clock.At(to), gap.Steps)
		switch hole := holeBefore(clock, selling, to, week); {
		case !gap.Ends && !c.Due.IsZero():
			looks = fmt.Sprintf("the %d steps after %s are all 0, and came sooner than time passes, as padding would", gap.Steps, gap.After)
		case gap.Ends && hole > 0:
			looks = fmt.Sprintf("%s nor at %s", mistyped, clock.At(hole))
		case gap.Ends && selling[last] > 1 && slices.Max(selling[to:]) <= max(selling[last]/4, 1): // a reopening brings back more series
			looks = mistyped
		}
		return &gap, looks
	}
	return nil, ""
}

// holeBefore returns the step a month or a year before another if its rows are missing, though
// not those of the step or the week before it, and else 0. A mistyped date leaves such a hole.
func holeBefore(clock data.Timeline, selling []int, step, week int) int {
	day, dated := clock.At(step).Calendar()
	for i := step - 1; dated && i >= week; i-- {
		if selling[i] == 0 && selling[i-1] > 0 && selling[i-week] > 0 {
			if hole, _ := clock.At(i).Calendar(); hole.AddDate(0, 1, 0).Equal(day) || hole.AddDate(1, 0, 0).Equal(day) {
				return i
			}
		}
	}
	return 0
}

// Stopped says so if a series nearly always had values, and has lately gone without for over twice as
// long as it did before, up to the end of its panel. If it ends in 0, that counts as no value.
func Stopped(s data.Series, end data.Time) string {
	const lookBack, valuesPerGap, nearZero, stockOut, named = 100, 9, 4, 7, 28
	zeros, week := at(s.Values, len(s.Values)-1) == 0, s.Timeline.Frequency().StepsPerWeek()
	last, values, gaps, gap, least, smallest, sum := -1, 0, 0, 0, 2, math.Inf(1), 0.0
	for i := len(s.Values) - 1; i >= max(last-lookBack, 0); i-- {
		if size := math.Abs(s.Values[i]); size > 0 || size == 0 && !zeros {
			last, values, gap, smallest, sum = max(last, i), values+1, 0, min(smallest, size), sum+size
		} else if last >= 0 {
			closed := week > 1 && !(math.Abs(at(s.Values, i-week)) > 0) // as it was a week before
			gaps, gap, least = gaps+OneIf[int](!closed), gap+1, max(least, 2*(gap+2))
		}
	}
	if zeros && nearZero*smallest*float64(values) < sum { // a series that comes near 0 may stay there for a few steps
		least = max(least, stockOut)
	}
	switch without := s.StepsUntil(end) - 1 - last; {
	case without < least || without >= least+named || values < max(leastValues, valuesPerGap*gaps):
		return ""
	case zeros:
		return fmt.Sprintf("nothing but 0 since %s, for %d steps", s.Timeline.At(last), without)
	default:
		return fmt.Sprintf("no value since %s, for %d steps", s.Timeline.At(last), without)
	}
}
