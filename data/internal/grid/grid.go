// Package grid is the step of reading that finds the calendar on which sorted rows lie, and each row's step on it.
package grid

import (
	"errors"
	"slices"

	"github.com/plume-forecast/plume/data/internal/axis"
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// A Grid is the steps on which the rows are laid.
type Grid struct {
	Frequency calendar.Frequency
	Numbered  bool            // each row is a step, whatever its time
	Gaps      timeseries.Gaps // as given, or as guessed
	// Hours is a named schedule whose closed slots stay steps, since gaps are zeros.
	Hours calendar.Schedule
	// OwnHours reports that each series' rows may show a schedule of its own.
	OwnHours bool

	Lines   []calendar.Timeline // by group
	Lengths []int               // by group, the steps from its first row to its last

	axis      *axis.Axis
	everyRow  bool
	distinct  bool      // no group has two rows at one time
	zoned     bool      // steps have offsets
	byInstant bool      // they are counted in elapsed time, across changes of offset
	periods   *periods  // nil unless the rows are finer than the steps
	fine      *fineRows // nil unless they are also summed
}

// A guess is a refusal that other options would mend.
type guess struct {
	error
	opts timeseries.Options
}

func (g guess) Unwrap() error { return g.error }

// Find returns the grid of the rows. It drops those that lie outside the schedule or in a part period.
func Find(r *records.Records, opts timeseries.Options) (*Grid, error) {
	const maxRetries = 20 // each one passes over all the rows
	for retries := 0; ; retries++ {
		g, err := find(r, opts)
		if odd, ok := errors.AsType[oddSeriesError](err); ok && opts.SetAside && retries < maxRetries {
			_ = r.Fault(records.Key{Group: odd.group, Target: records.EveryTarget}, odd.Unwrap) // nil, since series may be set aside
			continue
		}
		mended, ok := errors.AsType[guess](err)
		if !ok {
			return g, err
		} else if r.Log.Refuse(err) != nil {
			return g, ask(r, err, opts, mended.opts)
		}
		opts = mended.opts
		if setting.Combines(opts.Duplicates) {
			r.Duplicates.Way = opts.Duplicates
		}
	}
}

func find(r *records.Records, opts timeseries.Options) (*Grid, error) {
	if len(r.VisibleRows(r.Longest())) == 0 {
		return nil, r.NothingLeft()
	}
	if setting.NumbersRows(opts.Frequency) || opts.EveryRow {
		return numberSteps(r, opts), nil
	}
	found := measure(r)
	if snapJitter(r, found, opts) || snapDrift(r, found, opts) {
		found = measure(r)
	}
	g, settled, err := chooseFrequency(r, found, opts)
	if err != nil {
		return nil, err
	}
	irregular := !settled && found.Diffs > 0 && !found.IsRegular()
	if !irregular || found.isPlausible(r) {
		if err := checkFarTime(r, g); err != nil {
			return nil, err
		}
	}
	open, err := chooseSchedule(r, g, found, irregular, opts)
	if err != nil {
		return nil, err
	}
	if err := checkSpacing(r, g, found, irregular && g.Frequency.Schedule().IsZero(), opts); err != nil {
		return nil, err
	}
	if g.periods != nil {
		g.periods.note(r)
		if r.Duplicates.Way == timeseries.DuplicatesSum {
			prepareSums(r, g, found)
		}
	}
	noteShiftedHours(r, g, found)
	dropStrays(r, g, open)
	g.layLines(r)
	if err := checkGridSize(r, g); err != nil {
		return nil, err
	}
	return g, checkSlowSeries(r, g, found, settled, opts)
}

// numberSteps returns the grid on which each row, or each time, is a step.
func numberSteps(r *records.Records, opts timeseries.Options) *Grid {
	g := &Grid{Numbered: true, Gaps: opts.Gaps, axis: r.Axis, everyRow: opts.EveryRow, distinct: !r.HasTies()}
	if opts.EveryRow && !setting.NumbersRows(opts.Frequency) {
		g.Frequency = typicalFrequency(r, opts)
	}
	for group := range r.Groups.Keys {
		n := len(r.RowsOf(group))
		if !opts.EveryRow {
			n = len(column.Gather(nil, r.RowsOf(group), r.Axis.Keys.At))
		}
		g.Lines, g.Lengths = append(g.Lines, calendar.Timeline{}.Shift(1)), append(g.Lengths, n)
	}
	return g
}

// value returns a row's time as the grid counts it.
func (g *Grid) value(row int) int64 {
	switch {
	case g.periods == nil && g.byInstant:
		return g.axis.Keys.At(row)
	case g.periods == nil:
		return g.axis.Wall(row)
	case g.byInstant:
		return g.wall(row) + g.axis.Keys.At(row) - g.axis.Wall(row)
	}
	return g.wall(row)
}

// wall returns the time of a row, or of its period, on the wall clock.
func (g *Grid) wall(row int) int64 {
	if g.periods == nil {
		return g.axis.Wall(row)
	}
	return g.periods.label(g.axis.Wall(row))
}

// Combines reports whether the rows are finer than the steps.
func (g *Grid) Combines() bool { return g.periods != nil }

// StepTime returns the time of the step into which a row at t would be combined. Where no rows are combined, it is t.
func (g *Grid) StepTime(t calendar.Time) calendar.Time {
	if g.periods == nil || t.IsNumber() {
		return t
	}
	return t.Earlier(t.Value() - g.periods.label(t.Value()))
}

// extent counts the steps from the first of some sorted rows to the last, and those of them that have a row.
func (g *Grid) extent(rows []int32) (steps, filled int) {
	f := g.Frequency
	steps = int((f.Period(g.value(int(rows[len(rows)-1])))-f.Period(g.value(int(rows[0]))))/f.Stride()) + 1
	if g.distinct && g.periods == nil && !g.axis.Zoned() {
		return steps, len(rows)
	}
	for i, previous := 0, int64(0); i < len(rows); i++ {
		if value := g.value(int(rows[i])); i == 0 || value != previous {
			filled, previous = filled+1, value
		}
	}
	return steps, filled
}

// ChangesOffset reports whether the times change their offset with no zone to say when they will again.
func (g *Grid) ChangesOffset() bool {
	return slices.ContainsFunc(g.Lines, func(line calendar.Timeline) bool {
		_, _, _, zone := line.Parts()
		return zone != nil && zone.Changes() > 1
	})
}
