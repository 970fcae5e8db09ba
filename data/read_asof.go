package data

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
)

func (r *reader) parseAsOf() error {
	if r.opts.AsOf == "" {
		return nil
	}
	like := Time{notation: asClock}
	if r.axis.Kind == column.Steps || r.opts.numbersRows() && !r.opts.EveryRow && cell.Time(r.opts.AsOf).Form == cell.Numeric {
		like = Step(0)
	}
	t, err := parseTime(r.opts.AsOf, like, r.opts.TimeFormat, r.axis.order)
	if err != nil {
		return Invalidf("--as-of: %w", err)
	}
	if t.notation == asZoned && !r.axis.zoned() && r.axis.place != nil {
		t = r.axis.place.timeAt(t.instant())
	}
	r.asOf = &t
	return nil
}

// visible reports whether a row is at or before the as-of time.
func (r *reader) visible(row int) bool { return r.asOf == nil || !r.isLater(row) }

func (r *reader) isLater(row int) bool {
	if r.axis.Keys.At(row) == column.Bad || r.asOf.isNumber() && r.opts.numbersRows() && !r.opts.EveryRow {
		return false // the number of a row is not known until all are sorted
	}
	t := r.axis.timeAt(row)
	if r.asOf.notation == asDate && r.axis.clock > 0 { // daily rows stamped 09:00 belong to their date
		t.value -= r.axis.clock
	}
	return t.Compare(*r.asOf) > 0
}

// parseTime reads one time that a user typed, of the same sort as like.
func parseTime(text string, like Time, format string, order column.Order) (Time, error) {
	if cell.Time(text).Form == cell.YearFirst || cell.TimeIn(text, format).Form == cell.NoTime {
		format = ""
	}
	times := column.NewTimes(format, cell.NoTime)
	times.Add(text)
	orders, meaning := times.Orders(), ""
	if len(orders) == 1 {
		order = orders[0]
	}
	if like.isNumber() {
		meaning = "step"
	}
	a := axis{Resolved: times.Resolve(order, meaning, false)}
	switch {
	case like.isNumber() && (a.Keys.At(0) == column.Bad || a.Kind != column.Steps):
		return Time{}, Invalidf("%q is not a step number, and the data has step numbers for times", text)
	case a.Keys.At(0) == column.Bad || !slices.Contains(orders, order) || !like.isNumber() && a.Kind == column.Steps:
		return Time{}, Invalidf("%q is not clearly a time; write it like 2024-03-01 or 2024-03-01 13:00:00", text)
	case a.Kind == column.Unix:
		return Time{value: a.Keys.At(0), notation: asZoned}, nil
	case a.zoned():
		return Time{value: a.Keys.At(0), offset: a.Offsets.At(0), notation: asZoned}, nil
	}
	a.clock = a.sharedClock(a.wall)
	return a.timeAt(0), nil
}
