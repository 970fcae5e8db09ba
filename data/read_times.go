package data

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
)

// An axis holds each row's time. Where rows have offsets, Keys holds instants.
type axis struct {
	*column.Resolved
	order   column.Order
	place   *zone          // from Options.Timezone
	clock   int64          // the time of day that every row has, or -1
	reasons map[int]string // why some of the bad rows are bad
}

func (a *axis) zoned() bool { return a.Offsets.Len() > 0 }

func (a *axis) wall(row int) int64 {
	if a.zoned() {
		return a.Keys.At(row) + int64(a.Offsets.At(row))*civil.Second
	}
	return a.Keys.At(row)
}

func (a *axis) timeAt(row int) Time {
	t := Time{value: a.wall(row), notation: asClock}
	switch {
	case a.Kind == column.Steps:
		t.notation, t.decimals = asNumber, a.Decimals
	case a.Kind == column.Years:
		t.notation = asYear
	case a.clock == 0:
		t.notation = asDate
	case a.zoned():
		t.notation, t.offset = asZoned, a.Offsets.At(row)
	}
	return t
}

func (a *axis) spoil(row int, reason string) {
	if len(a.reasons) < 10_000 {
		a.reasons[row] = reason
	}
	a.Keys.Set(row, column.Bad)
}

func (r *reader) timeName() string { return strings.Join(r.sample.NamesOf(r.roles.Time), " ") }

func (r *reader) resolveTimes() (err error) {
	r.axis = axis{reasons: map[int]string{}, clock: -1}
	if r.times == nil {
		r.axis.Resolved = r.numberRows()
		return nil
	}
	if r.times.LacksYear() {
		return r.errorf("column %q: dates such as %q have no year; export them with one", r.timeName(), r.times.Example())
	}
	if r.axis.order, err = r.chooseOrder(); err != nil {
		return err
	}
	r.axis.Resolved = r.times.Resolve(r.axis.order, r.timeMeaning(), false)
	if r.axis.Kind == column.Steps || r.axis.Kind == column.Years {
		return nil
	}
	if r.opts.Timezone != "" {
		if r.axis.place, err = zoneNamed(r.opts.Timezone); err != nil {
			return err
		}
	}
	r.applyZones()
	return nil
}

// timeMeaning returns the word that says what bare numbers in the time column are.
func (r *reader) timeMeaning() string {
	f, err := ParseFrequency(cmp.Or(r.opts.Frequency, r.opts.Hints.Frequency))
	switch {
	case err == nil && f.unit == numbers && (r.opts.Frequency != "" || r.roles.TimeForm == cell.Numeric):
		return "step"
	case err == nil && f.unit == months && f.count()%12 == 0:
		return "year"
	}
	return r.timeName()
}

// numberRows gives the rows of each group the times 1, 2, ….
func (r *reader) numberRows() *column.Resolved {
	steps, counts := &column.Resolved{Kind: column.Steps}, make([]int64, len(r.groups.keys))
	for row := range r.rows {
		counts[r.groups.of(row)]++
		steps.Keys.Append(counts[r.groups.of(row)])
	}
	return steps
}

// chooseOrder settles day-first or month-first: by the whole column, then by which gives the fuller calendar.
func (r *reader) chooseOrder() (column.Order, error) {
	orders := r.times.Orders()
	if hint := column.Order(r.opts.Hints.DateOrder); slices.Contains(orders, hint) {
		return hint, nil
	}
	if len(orders) == 1 || r.readAlike(orders) {
		return orders[0], nil
	}
	fullness := map[column.Order]float64{}
	for _, order := range orders {
		t := r.tryOrder(order, r.groups)
		if given, err := ParseFrequency(r.opts.Frequency); err != nil || given.unit == t.unit {
			fullness[order] = t.fullness()
		}
		if order == column.YearFirst && t.unit == months && t.gcd%12 == 0 { // what any days of one month look like when read backwards
			fullness[order] /= 2
		}
	}
	slices.SortStableFunc(orders, func(a, b column.Order) int { return int(math.Round(1e6 * (fullness[b] - fullness[a]))) })
	if best, second := fullness[orders[0]], fullness[orders[1]]; best >= 0.5 && best >= 1.5*second || best == 1 && second < 0.9 {
		return orders[0], nil
	}
	r.guessedOrder = true
	return orders[0], r.refuse(r.errorf("column %q: dates such as %q can be read in more than one way; set data.time_format to %q or %q",
		r.timeName(), r.times.Example(), r.times.FormatOf(orders[0]), r.times.FormatOf(orders[1])))
}

// readAlike reports whether the orders all give the same dates, as they do for 01/01/2024.
func (r *reader) readAlike(orders []column.Order) bool {
	first := r.times.Resolve(orders[0], "", true)
	for _, order := range orders[1:] {
		other := r.times.Resolve(order, "", true)
		for row := range r.rows {
			if first.Keys.At(row) != other.Keys.At(row) {
				return false
			}
		}
	}
	return true
}

// tryOrder returns how the times would be spaced under one reading of them.
func (r *reader) tryOrder(order column.Order, g grouping) tally {
	resolved := r.times.Resolve(order, r.timeMeaning(), true)
	keys := &resolved.Keys
	sorted := arrange(g, r.rows, keys, func(row int) bool { return keys.At(row) != column.Bad })
	d := newDetector(resolved.Kind == column.Steps)
	var times []int64
	for group := range g.keys {
		times = gather(times, sorted.of(group), keys.At)
		d.add(times, times)
	}
	return d.best()
}

// gather returns the distinct times of sorted rows, reusing the memory of into.
func gather(into []int64, rows []int32, timeOf func(row int) int64) []int64 {
	into = slices.Grow(into[:0], len(rows))
	for _, row := range rows {
		if t := timeOf(int(row)); len(into) == 0 || t != into[len(into)-1] {
			into = append(into, t)
		}
	}
	return into
}
