package column

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// Resolved is a column of times with nothing left open.
type Resolved struct {
	// Keys holds microseconds since 1970 on the wall clock, or step numbers times 10^Decimals, or Bad.
	// Once zones are applied, it holds instants where the rows have offsets.
	Keys     Chunks[int64]
	Offsets  Chunks[int32] // empty, or for each row its offset or cell.NoOffset
	Kind     Kind
	Decimals uint8
	Months   uint8  // the length of the periods named, if they are months or quarters
	Clock    int64  // the time of day that every row has, or -1
	As       string // for the user
}

// A Kind is what a column's times are.
type Kind uint8

// The kinds of times.
const (
	Calendar Kind = iota
	Steps
	Years
	Unix // calendar times in UTC
)

// Zoned reports whether the rows have offsets.
func (r *Resolved) Zoned() bool { return r.Offsets.Len() > 0 }

// Wall returns a row's time on the wall clock.
func (r *Resolved) Wall(row int) int64 {
	if r.Zoned() {
		return r.Keys.At(row) + int64(r.Offsets.At(row))*civil.Second
	}
	return r.Keys.At(row)
}

// TimeAt returns a row's time.
func (r *Resolved) TimeAt(row int) calendar.Time {
	switch wall := r.Wall(row); {
	case r.Kind == Steps:
		return calendar.NewTime(wall, 0, calendar.AsNumber, r.Decimals)
	case r.Kind == Years:
		return calendar.NewTime(wall, 0, calendar.AsYear, 0)
	case r.Clock == 0:
		return calendar.NewTime(wall, 0, calendar.AsDate, 0)
	case r.Zoned():
		return calendar.NewTime(wall, r.Offsets.At(row), calendar.AsZoned, 0)
	default:
		return calendar.NewTime(wall, 0, calendar.AsClock, 0)
	}
}

// FindClock sets Clock, given each row's time on the wall clock.
func (r *Resolved) FindClock(wall func(row int) int64) {
	r.Clock = -1
	rows := r.Keys.unlike(uint64(civil.Day))
	if r.Zoned() {
		rows = visit(r.Keys.Len(), func(int) {})
	}
	for row := range rows {
		if r.Keys.At(row) == Bad {
			continue
		}
		_, clock := civil.Split(wall(row))
		if r.Clock >= 0 && clock != r.Clock {
			r.Clock = -1
			return
		}
		r.Clock = clock
	}
}

// ParseTime reads one time that a user typed: a step number, or else a calendar time.
func ParseTime(text string, stepNumber bool, format string, order Order) (calendar.Time, error) {
	if cell.Time(text).Form == cell.YearFirst || cell.TimeIn(text, format).Form == cell.NoTime {
		format = ""
	}
	times := NewTimes(format, cell.NoTime)
	times.Add(text)
	orders, meaning := times.Orders(), ""
	if len(orders) == 1 {
		order = orders[0]
	}
	if stepNumber {
		meaning = "step"
	}
	r := times.Resolve(order, meaning, false)
	switch key := r.Keys.At(0); {
	case stepNumber && (key == Bad || r.Kind != Steps):
		return calendar.Time{}, invalid.Errorf("%q is not a step number, and the data has step numbers for times", text)
	case key == Bad || !slices.Contains(orders, order) || !stepNumber && r.Kind == Steps:
		return calendar.Time{}, invalid.Errorf("%q is not clearly a time; write it like 2024-03-01 or 2024-03-01 13:00:00", text)
	case r.Kind == Unix:
		return calendar.NewTime(key, 0, calendar.AsZoned, 0), nil
	case r.Zoned():
		return calendar.NewTime(key, r.Offsets.At(0), calendar.AsZoned, 0), nil
	}
	r.FindClock(r.Wall)
	return r.TimeAt(0), nil
}
