package grid

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// layLines gives each group its timeline and its length.
func (g *Grid) layLines(r *records.Records) {
	g.Lines, g.Lengths = make([]calendar.Timeline, len(r.Groups.Keys)), make([]int, len(r.Groups.Keys))
	var times, lastTimes []int64
	f := g.Frequency
	for group := range r.Groups.Keys {
		rows := r.RowsOf(group)
		if len(rows) == 0 {
			continue
		}
		if f.Unit() > calendar.BusinessDays && g.periods == nil { // the anchor of rows may differ between series
			if times = column.Gather(times, rows, g.value); !slices.Equal(times, lastTimes) {
				f, _ = g.Frequency.AnchoredTo(times)
				times, lastTimes = lastTimes, times
			}
		}
		g.Lines[group] = calendar.TimelineOf(f.Period(g.value(int(rows[0]))), f, g.notation(), g.zoneOf(rows))
		last, _ := g.Lines[group].StepOf(g.value(int(rows[len(rows)-1])))
		g.Lengths[group] = int(min(last, load.MaxCells)) + 1
	}
	if last := r.LastRow(r.Axis.Visible); g.Gaps == timeseries.GapsZero && last >= 0 {
		g.extendTo(g.StepTime(r.Axis.TimeAt(last)))
	}
}

// extendTo lengthens every series to a time.
func (g *Grid) extendTo(t calendar.Time) {
	for group, line := range g.Lines {
		if g.Lengths[group] > 0 {
			step, _ := line.Index(t)
			g.Lengths[group] = max(g.Lengths[group], min(step, load.MaxCells)+1)
		}
	}
}

func (g *Grid) notation() calendar.Notation {
	switch f := g.Frequency; {
	case f.Unit() == calendar.Numbers:
		return calendar.AsNumber
	case g.zoned:
		return calendar.AsZoned
	case f.Unit() == calendar.Microseconds:
		return calendar.AsClock
	case g.axis.Kind == column.Years && f.Unit() == calendar.Months && f.Count()%12 == 0:
		return calendar.AsYear
	}
	return calendar.AsDate
}

// zoneOf returns the named zone, or else the offsets that the rows show. It is nil if steps have none.
func (g *Grid) zoneOf(rows []int32) *calendar.Zone {
	const maxChanges = 400
	if !g.zoned {
		return nil
	}
	if g.axis.Place != nil {
		return g.axis.Place
	}
	var changes []calendar.OffsetChange
	for _, row := range rows {
		if offset := g.axis.Offsets.At(int(row)); len(changes) == 0 || offset != changes[len(changes)-1].Offset {
			changes = append(changes, calendar.OffsetChange{From: g.axis.Keys.At(int(row)), Offset: offset})
		}
	}
	changes = changes[max(0, len(changes)-maxChanges):]
	changes[0].From = 0
	return calendar.ZoneOfChanges(changes)
}

// Steps returns the step of each of a group's rows, reusing the memory of into. It is empty if the group has a fault.
func (g *Grid) Steps(into []int32, r *records.Records, group int) ([]int32, error) {
	rows, line := r.RowsOf(group), g.Lines[group]
	into = slices.Grow(into[:0], len(rows))
	f, step := line.Frequency(), int64(-1)
	anchored, schedule, placed := f.Unit() > calendar.Days, f.Schedule(), int64(0)
	for i, row := range rows {
		repeated := !g.distinct && i > 0 && g.axis.Keys.At(int(row)) == g.axis.Keys.At(int(rows[i-1]))
		switch {
		case g.everyRow || g.Numbered && !repeated:
			step++
		case !repeated:
			value, previous := g.value(int(row)), step
			if i == 0 || value != placed { // the rows of a period share one value
				var onGrid bool
				if step, onGrid = line.StepOf(value); !onGrid || step < previous || anchored && !f.HasStepOn(value) || !schedule.OnStep(value) {
					return nil, OffGrid(r, int(row), line)
				}
				placed = value
			}
			if step == previous && g.axis.Visible(int(row)) { // such as two hours of one day, where steps are days
				if err := r.Duplicate(int(rows[i-1]), int(row)); err != nil {
					return nil, err
				}
			}
		}
		into = append(into, int32(step))
	}
	return into, nil
}

// OffGrid is the fault of a row whose time is not on a timeline.
func OffGrid(r *records.Records, row int, line calendar.Timeline) error {
	combine := "set data.duplicates to combine the rows of each step, "
	if setting.Combines(r.Duplicates.Way) && !r.Duplicates.Guessed {
		combine = ""
	}
	return r.FaultAt(row, "column %q: %s is not one of the steps (%s, from %s); correct the time or data.frequency, %sor set `frequency: none` to number the rows",
		r.TimeName(), r.Axis.TimeAt(row), line.Frequency().Describe(), line.At(0), combine)
}
