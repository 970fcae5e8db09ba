package grid

import (
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/records"
)

// periods sorts times on the wall clock into the steps of a coarser frequency.
type periods struct {
	frequency calendar.Frequency
	line      calendar.Timeline
	known     [knownDays]dayLabel // by day modulo knownDays
}

const knownDays = 1 << 12

type dayLabel struct {
	day, label int64
	set        bool
}

// newPeriods returns the periods of f, which name stands for. They do not depend on where the rows begin.
func newPeriods(f calendar.Frequency, name string) *periods {
	var start int64
	if f.Unit() == calendar.Months {
		if start = calendar.FirstMonth(name); f.EndsPeriods() {
			start--
		}
	}
	return &periods{frequency: f, line: calendar.TimelineOf(start, f, calendar.AsDate, nil)}
}

// label returns the time of the step that stands for the period of a time.
func (p *periods) label(wall int64) int64 {
	day, _ := civil.Split(wall)
	known := &p.known[day&(knownDays-1)]
	switch f := &p.frequency; {
	case known.set && known.day == day:
	case f.Unit() == calendar.Microseconds:
		return wall - civil.Mod(wall, f.Count())
	case f.Unit() == calendar.BusinessDays: // a weekend belongs to none
		return day * civil.Day
	default:
		step, onGrid := p.line.Index(calendar.NewTime(day*civil.Day, 0, calendar.AsDate, 0))
		if !onGrid && f.EndsPeriods() {
			step++
		}
		*known = dayLabel{day, p.line.At(step).Value(), true}
	}
	return known.label
}

// bounds returns the start of the period of a time, and the start of the next.
func (p *periods) bounds(wall int64) (from, to int64) {
	label := p.label(wall)
	if p.frequency.Unit() == calendar.Microseconds {
		return label, label + p.frequency.Count()
	}
	from = wall - civil.Mod(wall, civil.Day)
	for to = from + civil.Day; p.label(to) == label; {
		to += civil.Day
	}
	for p.label(from-civil.Day) == label {
		from -= civil.Day
	}
	return from, to
}

// note says which of its days names a period, where that is not plain.
func (p *periods) note(r *records.Records) {
	if p.frequency.EndsPeriods() {
		r.Log.Notef("the rows are combined into periods (%s) that are each named for their last day", p.frequency.Describe())
	}
}
