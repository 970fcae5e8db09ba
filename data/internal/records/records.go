// Package records is the step of reading from columns to rows that are checked, and sorted by series and time.
package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/plume-forecast/plume/data/internal/axis"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Records is a table's rows, each with its series, its time and its numbers.
type Records struct {
	*load.Columns
	Log        *findings.Log
	Groups     column.Grouping
	Axis       *axis.Axis
	Marks      Marks
	Duplicates Duplicates
	HasCodes   bool // some target was masked as a code

	sorted column.Arrangement
	faults map[Key]string // nil unless series may be set aside
}

// Check groups the rows, reads their times and numbers, and finds the bad ones. It leaves them unsorted.
func Check(c *load.Columns, opts timeseries.Options, log *findings.Log) (r *Records, err error) {
	if c.Roles.IDIsGuess {
		if err := (&idChooser{Columns: c, opts: opts}).choose(log); err != nil {
			return nil, err
		}
	}
	r = &Records{Columns: c, Log: log, Groups: column.GroupBy(c.IDs)}
	if opts.SetAside {
		r.faults = map[Key]string{}
	}
	if r.Axis, err = axis.Resolve(c, r.Groups, opts, log); err != nil {
		return nil, err
	}
	if err := checkRows(r); err != nil {
		return nil, err
	}
	return r, settleNumbers(r, opts)
}

// Sort does what [Check] does, and then sorts the rows and finds those that share a time.
func Sort(ctx context.Context, c *load.Columns, opts timeseries.Options, log *findings.Log) (*Records, error) {
	r, err := Check(c, opts, log)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(ctx.Err(), checkTotal(r)); err != nil {
		return nil, err
	}
	var keep func(row int) bool
	if r.Axis.AsOf != nil || len(r.faults) > 0 {
		dropped := make([]bool, len(r.Groups.Keys))
		for key := range r.faults {
			dropped[key.Group] = dropped[key.Group] || key.Target == EveryTarget
		}
		keep = func(row int) bool { return !dropped[r.Groups.Of(row)] && r.matters(row) }
	}
	r.sorted = column.Arrange(r.Groups, r.Rows, &r.Axis.Keys, keep)
	if !opts.EveryRow { // to a detector, a code is news
		maskNines(r)
	}
	return r, cmp.Or(ctx.Err(), checkDuplicates(r, opts))
}

// matters reports whether a row is used at all: after the as-of time, only what is known ahead is.
func (r *Records) matters(row int) bool { return r.Axis.Visible(row) || r.HasFutureRows() }

// RowsOf returns a group's sorted rows, or none if it has been set aside.
func (r *Records) RowsOf(group int) []int32 {
	if r.IsSetAside(Key{group, EveryTarget}) {
		return nil
	}
	return r.sorted.Of(group)
}

// VisibleRows returns a group's sorted rows up to the as-of time.
func (r *Records) VisibleRows(group int) []int32 {
	rows := r.RowsOf(group)
	return rows[:sort.Search(len(rows), func(i int) bool { return !r.Axis.Visible(int(rows[i])) })]
}

// Longest returns the first of the groups with the most visible rows.
func (r *Records) Longest() (longest int) {
	most := 0
	for group := range r.Groups.Keys {
		if n := len(r.VisibleRows(group)); n > most {
			longest, most = group, n
		}
	}
	return longest
}

// Keep drops the rows for which keep is false. It is called for each group in order of time.
func (r *Records) Keep(keep func(group, row int) bool) { r.sorted.Keep(keep) }

// HasTies reports whether a group may have two rows at one time.
func (r *Records) HasTies() bool { return r.sorted.Tied }

// Move adds to a row's time, which may then be another's.
func (r *Records) Move(row int, by int64) {
	r.Axis.Keys.Set(row, r.Axis.Keys.At(row)+by)
	r.sorted.Tied = true
}

// Kept counts the sorted rows.
func (r *Records) Kept() int { return len(r.sorted.Rows) }

// LastRow returns the latest of the rows for which keep is true, or -1.
func (r *Records) LastRow(keep func(row int) bool) int {
	last := -1
	for group := range r.Groups.Keys {
		for _, row := range slices.Backward(r.RowsOf(group)) {
			if keep(int(row)) {
				if last < 0 || r.Axis.Keys.At(int(row)) > r.Axis.Keys.At(last) {
					last = int(row)
				}
				break
			}
		}
	}
	return last
}

// IsHistory reports whether a row has a target that is not hidden.
func (r *Records) IsHistory(row int) bool { return r.Axis.Visible(row) && r.HasTarget(row) }

// A Key names a series: a group and one of its targets, or EveryTarget.
type Key struct{ Group, Target int }

// EveryTarget stands for all the series of a group.
const EveryTarget = -1

// KeysOf returns the parts of a series' id.
func (r *Records) KeysOf(key Key) []string {
	keys := r.Groups.Keys[key.Group]
	switch {
	case len(r.Targets) == 0, len(r.Targets) == 1 && len(keys) > 0:
		return keys
	case len(r.Targets) == 1 && r.Sample.IsUnnamed(r.Roles.Target[0]):
		return []string{"y"}
	}
	return append(slices.Clip(keys), r.Sample.Names[r.Roles.Target[max(key.Target, 0)]])
}

// IDOf returns a series' id.
func (r *Records) IDOf(key Key) string { return strings.Join(r.KeysOf(key), "/") }

// Subject names a group in a message.
func (r *Records) Subject(group int) string {
	if keys := r.Groups.Keys[group]; len(keys) > 0 {
		return fmt.Sprintf("series %q", strings.Join(keys, "/"))
	}
	return "the series"
}
