package grid

import (
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
)

// noteShiftedHours points out opening hours that move by an hour from one week to the
// next, as they do when they follow a local clock and the times are written in UTC.
func noteShiftedHours(r *records.Records, g *Grid, found spacing) {
	const leastSessions = 3
	f := g.Frequency
	if r.Axis.Place != nil || !r.Axis.Zoned() && r.Axis.Kind != column.Unix || g.periods != nil ||
		f.Unit() != calendar.Microseconds || f.Count() > civil.Hour || found.Fullness() > 0.9 {
		return
	}
	rows := r.VisibleRows(r.Longest())
	lengths := map[int64]int64{} // of the sessions, by their start
	var moved []int              // the first rows of successive sessions that have moved
	for first, end := 0, 1; end <= len(rows); end++ {
		last := r.Axis.Wall(int(rows[end-1]))
		if end < len(rows) && r.Axis.Wall(int(rows[end]))-last <= 2*civil.Hour {
			continue
		}
		start := r.Axis.Wall(int(rows[first]))
		length, weekAgo := last-start, start-7*civil.Day
		if length > 0 && (lengths[weekAgo-civil.Hour] == length || lengths[weekAgo+civil.Hour] == length) {
			moved = append(moved, int(rows[first]))
		} else {
			moved = moved[:0]
		}
		if len(moved) == leastSessions {
			r.Log.Notef("the hours with rows move by an hour at %s (line %d); if they follow a local clock, set data.timezone, such as America/New_York",
				r.Axis.TimeAt(moved[0]), r.Line(moved[0]))
			return
		}
		lengths[start], first = length, end
	}
}
