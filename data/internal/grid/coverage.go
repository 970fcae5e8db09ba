package grid

import (
	"slices"
	"sort"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// A Shortfall is a period of a sum in which only some of the rows' own steps were observed.
type Shortfall struct {
	First, End      int // its rows, as indexes of those given to [Grid.Shortfalls]
	Observed, Steps int
	Absent          int // of the others, those that have no row

	from, to int64 // on the wall clock
}

// A fineStep is a step of the rows' own frequency that has a row.
type fineStep struct {
	wall     int64
	first    int32 // the index of its first row
	observed bool
}

// Shortfalls returns the periods of a series whose sums lack some steps, given its sorted rows. A step
// without a row is lacking only among regular rows; inDoubt reports that one was taken for 0 by a guess.
func (g *Grid) Shortfalls(rows []int32, isObserved func(row int) bool) (short []Shortfall, inDoubt bool) {
	if g.fine == nil || len(rows) == 0 {
		return nil, false
	}
	blank := slices.ContainsFunc(rows, func(row int32) bool { return !isObserved(int(row)) })
	if !blank && (g.fine.isLog || g.Gaps == timeseries.GapsZero || g.isFull(rows)) {
		return nil, false
	}
	f := g.fine.Frequency
	if f.Unit() > calendar.BusinessDays { // the anchor may differ between series
		f, _ = f.AnchoredTo(column.Gather(nil, rows, g.axis.Wall))
	}
	steps := g.fineSteps(rows, isObserved)
	isLog := g.fine.isLog || len(steps)*10 < len(rows)*9 // a log with dates alone has several rows a day
	absentIsZero := isLog || g.Gaps == timeseries.GapsZero
	f = ownSchedule(f, steps, absentIsZero)
	if open := f.OpenSlots(); !open.IsZero() {
		steps = slices.DeleteFunc(steps, func(s fineStep) bool { return !open.IsOpen(s.wall) })
	}
	if !absentIsZero && g.Gaps == "" && isSparse(f, steps) {
		absentIsZero, inDoubt = true, true
	}
	for len(steps) > 0 {
		from, to := g.periods.bounds(steps[0].wall)
		n, observed := 0, 0
		for ; n < len(steps) && steps[n].wall < to; n++ {
			if steps[n].observed {
				observed++
			}
		}
		s := Shortfall{First: int(steps[0].first), End: int(steps[n-1].first), Observed: observed, from: from, to: to}
		for s.First > 0 && g.axis.Wall(int(rows[s.First-1])) >= from {
			s.First--
		}
		for s.End < len(rows) && g.axis.Wall(int(rows[s.End])) < to {
			s.End++
		}
		s.Steps = stepsBetween(f, steps[0].wall, from, to) - g.skipped(f, rows[max(0, s.First-1)], rows[s.End-1])
		if absentIsZero {
			s.Observed = s.Steps - (n - observed)
		} else {
			s.Absent = max(s.Steps-n, 0)
		}
		if observed > 0 && s.Observed < s.Steps {
			short = append(short, s)
		}
		steps = steps[n:]
	}
	return g.withoutClosures(short), inDoubt
}

// withoutClosures takes absent rows for 0 where they recur: in three weeks or longer periods running,
// as after a change of hours, or a year apart, as for a holiday. An outage does neither.
func (g *Grid) withoutClosures(short []Shortfall) []Shortfall {
	if g.Gaps != "" { // the user has said what an absent row means
		return short
	}
	const week, year, drift = 7 * civil.Day, 365 * civil.Day, 4 * civil.Day
	lacking := slices.DeleteFunc(slices.Clone(short), func(s Shortfall) bool { return s.Absent == 0 })
	lacksAt := func(wall, slack int64) bool {
		i := sort.Search(len(lacking), func(i int) bool { return lacking[i].to > wall-slack })
		return i < len(lacking) && lacking[i].from <= wall+slack
	}
	for i, s := range short {
		middle, turn := (s.from+s.to)/2, max(s.to-s.from, week)
		at := func(turns int64) bool { return lacksAt(middle+turns*turn, 0) }
		if at(-1) && (at(-2) || at(1)) || at(1) && at(2) || lacksAt(middle-year, drift) || lacksAt(middle+year, drift) {
			short[i].Observed, short[i].Absent = s.Observed+s.Absent, 0
		}
	}
	return slices.DeleteFunc(short, func(s Shortfall) bool { return s.Observed >= s.Steps })
}

// isFull reports whether each of the rows' own steps, from the first to the last, has one.
func (g *Grid) isFull(rows []int32) bool {
	if !g.fine.Schedule().IsZero() { // a row outside it could make up the count
		return false
	}
	steps, filled := (&Grid{Frequency: g.fine.Frequency, axis: g.axis, distinct: g.distinct, byInstant: g.fine.Unit() == calendar.Microseconds}).extent(rows)
	return filled >= steps
}

// fineSteps lists the steps that have a row. The list lasts until the next call.
func (g *Grid) fineSteps(rows []int32, isObserved func(row int) bool) []fineStep {
	steps, previous := g.fine.scratch[:0], int64(0)
	for i, row := range rows {
		wall, key := g.axis.Wall(int(row)), g.axis.Keys.At(int(row))
		if g.fine.isLog {
			key = civil.FloorDiv(wall, civil.Day)
		}
		if i == 0 || key != previous {
			steps, previous = append(steps, fineStep{wall: wall, first: int32(i)}), key
		}
		if isObserved(int(row)) {
			steps[len(steps)-1].observed = true
		}
	}
	g.fine.scratch = steps
	return steps
}

// ownSchedule returns f without the slots in which a series is hardly ever observed: a shop's closed day is no loss.
func ownSchedule(f calendar.Frequency, steps []fineStep, absentIsZero bool) calendar.Frequency {
	for len(steps) > 0 && !steps[len(steps)-1].observed { // such as rows for the future
		steps = steps[:len(steps)-1]
	}
	if len(steps) == 0 || absentIsZero && !slices.ContainsFunc(steps, func(s fineStep) bool { return !s.observed }) {
		return f
	}
	presence := calendar.NewPresence(f, steps[0].wall, steps[len(steps)-1].wall, len(steps))
	if presence == nil {
		return f
	}
	for _, s := range steps {
		if s.observed {
			presence.Add(s.wall)
		}
	}
	if own := f.On(presence.Usual()); own.StepsPerWeek() < f.StepsPerWeek() {
		return own
	}
	return f
}

// isSparse reports whether a hole follows more than one row in ten. A long outage is one hole, and leaves a series regular.
func isSparse(f calendar.Frequency, steps []fineStep) bool {
	n := len(steps)
	if n == 0 || (stepsBetween(f, steps[0].wall, steps[0].wall, steps[n-1].wall)+1-n)*10 <= n {
		return false
	}
	holes, previous := 0, f.Period(steps[0].wall)
	for _, s := range steps[1:] {
		period := f.Period(s.wall)
		if period-previous > f.Stride() {
			holes++
		}
		previous = period
	}
	return holes*10 > n
}

// stepsBetween counts the steps of f from one time up to but not including another. One of them is at wall.
func stepsBetween(f calendar.Frequency, wall, from, to int64) int {
	lastBefore := func(t int64) int64 {
		period := f.Period(t - 1)
		if f.ValueIn(period) >= t {
			period--
		}
		return civil.FloorDiv(period-f.Period(wall), f.Stride())
	}
	return int(lastBefore(to) - lastBefore(from))
}

// skipped counts the steps on the wall clock that a change of clocks between two rows takes away, or with a minus adds.
func (g *Grid) skipped(f calendar.Frequency, earlier, later int32) int {
	if !g.axis.Zoned() || f.Unit() != calendar.Microseconds || !f.Schedule().IsZero() {
		return 0
	}
	return int(int64(g.axis.Offsets.At(int(later))-g.axis.Offsets.At(int(earlier))) * civil.Second / f.Count())
}

// fineRows is how rows that are summed into periods are spaced among themselves.
type fineRows struct {
	calendar.Frequency      // with its schedule; for a log, its days
	isLog              bool // the rows keep to no step within the day
	scratch            []fineStep
}

// prepareSums leaves out the part periods at the ends, and keeps what [Grid.Shortfalls] needs to judge the others.
func prepareSums(r *records.Records, g *Grid, found spacing) {
	fine, isLog := fineFrequency(r, found)
	dropPartPeriods(r, g, fine, isLog)
	if fine.Unscheduled().Duration()*3 <= g.Frequency.Duration()*2 { // else a period has no steps to count
		g.fine = &fineRows{Frequency: fine, isLog: isLog}
	}
}
