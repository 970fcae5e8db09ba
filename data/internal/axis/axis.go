// Package axis is the step of reading that gives each row its time: it settles the
// order of a date's fields, applies zones, and hides the rows after the as-of time.
package axis

import (
	"cmp"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// An Axis holds each row's time. Where rows have offsets, Keys holds instants.
type Axis struct {
	*column.Resolved
	Order        column.Order
	GuessedOrder bool
	Place        *calendar.Zone // from the options or the file
	Reasons      map[int]string // why some of the bad rows are bad
	AsOf         *calendar.Time

	hidden []bool // by row; nil without an as-of time
}

// Resolve reads the times of a table's rows. Without a column of times, it numbers the rows of each group.
func Resolve(c *load.Columns, groups column.Grouping, opts timeseries.Options, log *findings.Log) (a *Axis, err error) {
	a = &Axis{Reasons: map[int]string{}}
	switch {
	case c.Times == nil:
		a.Resolved = numberRows(c.Rows, groups)
	case c.Times.LacksYear():
		return nil, log.Errorf("column %q: dates such as %q have no year; export them with one", c.TimeName(), c.Times.Example())
	default:
		if a.Order, a.GuessedOrder, err = chooseOrder(c, groups, opts, log); err != nil {
			return nil, err
		}
		a.Resolved = c.Times.Resolve(a.Order, meaning(c, opts), false)
	}
	if a.Kind == column.Calendar || a.Kind == column.Unix {
		if zone := cmp.Or(opts.Timezone, c.Zone); zone != "" {
			if a.Place, err = calendar.ZoneNamed(zone); err != nil {
				return nil, err
			}
		}
		a.applyZones(groups)
	}
	return a, a.hideLaterRows(opts)
}

// meaning returns the word that says what bare numbers in the time column are.
func meaning(c *load.Columns, opts timeseries.Options) string {
	f, err := calendar.ParseFrequency(cmp.Or(opts.Frequency, opts.Hints.Frequency))
	switch {
	case err == nil && f.Unit() == calendar.Numbers && (opts.Frequency != "" || c.Roles.TimeForm == cell.Numeric):
		return "step"
	case err == nil && f.Unit() == calendar.Months && f.Count()%12 == 0:
		return "year"
	}
	return c.TimeName()
}

// numberRows gives the rows of each group the times 1, 2, ….
func numberRows(rows int, groups column.Grouping) *column.Resolved {
	steps, counts := &column.Resolved{Kind: column.Steps, Clock: -1}, make([]int64, len(groups.Keys))
	for row := range rows {
		counts[groups.Of(row)]++
		steps.Keys.Append(counts[groups.Of(row)])
	}
	return steps
}

// Visible reports whether a row is at or before the as-of time.
func (a *Axis) Visible(row int) bool { return a.hidden == nil || !a.hidden[row] }

func (a *Axis) hideLaterRows(opts timeseries.Options) error {
	if opts.AsOf == "" {
		return nil
	}
	numbered := setting.NumbersRows(opts.Frequency) && !opts.EveryRow
	asOf, err := column.ParseTime(opts.AsOf, a.Kind == column.Steps || numbered && cell.Time(opts.AsOf).Form == cell.Numeric, opts.TimeFormat, a.Order)
	if err != nil {
		return invalid.Errorf("--as-of: %w", err)
	}
	if asOf.Notation() == calendar.AsZoned && !a.Zoned() && a.Place != nil {
		asOf = a.Place.TimeAt(asOf.Instant())
	}
	if a.AsOf = &asOf; asOf.IsNumber() && numbered {
		return nil // the number of a row is not known until all are sorted
	}
	// Where steps are days or longer, a row belongs to its date, whatever its clock.
	f, err := calendar.ParseFrequency(opts.Frequency)
	if asOf.Notation() == calendar.AsDate && (a.Clock > 0 || err == nil && f.Unit() >= calendar.Days) {
		asOf = asOf.Earlier(1 - civil.Day)
	}
	a.hidden = make([]bool, a.Keys.Len())
	for row := range a.hidden {
		a.hidden[row] = a.Keys.At(row) != column.Bad && a.TimeAt(row).Compare(asOf) > 0
	}
	return nil
}
