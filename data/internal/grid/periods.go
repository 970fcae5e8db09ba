package grid

import (
	"math"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/records"
)

// periods sorts times on the wall clock into the steps of a coarser frequency.
type periods struct {
	frequency calendar.Frequency
	line      calendar.Timeline
	// The last day that was looked up, and its label.
	day, dayLabel int64
}

// newPeriods returns the periods of f, which name stands for. They do not depend on where the rows begin.
func newPeriods(f calendar.Frequency, name string) *periods {
	var start int64
	if f.Unit() == calendar.Months {
		if start = calendar.FirstMonth(name); f.EndsPeriods() {
			start--
		}
	}
	return &periods{frequency: f, line: calendar.TimelineOf(start, f, calendar.AsDate, nil), day: math.MinInt64}
}

// label returns the time of the step that stands for the period of a time.
func (p *periods) label(wall int64) int64 {
	day, _ := civil.Split(wall)
	switch f := p.frequency; {
	case f.Unit() == calendar.Microseconds:
		return wall - civil.Mod(wall, f.Count())
	case f.Unit() == calendar.BusinessDays: // a weekend belongs to none
		return day * civil.Day
	case day != p.day:
		step, onGrid := p.line.Index(calendar.NewTime(day*civil.Day, 0, calendar.AsDate, 0))
		if !onGrid && f.EndsPeriods() {
			step++
		}
		p.day, p.dayLabel = day, p.line.At(step).Value()
	}
	return p.dayLabel
}

// note says which of its days names a period, where that is not plain.
func (p *periods) note(r *records.Records) {
	if p.frequency.EndsPeriods() {
		r.Log.Notef("the rows are combined into periods (%s) that are each named for their last day", p.frequency.Describe())
	}
}
