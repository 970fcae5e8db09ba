package load

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/table"
	"github.com/plume-forecast/plume/data/timeseries"
)

// A Chooser says, given the start of a table, which of its columns are the ids, the time and the targets.
type Chooser func(*layout.Sample) layout.Request

// AsNamed returns the chooser of the columns that the options name or hint at.
func AsNamed(opts timeseries.Options) Chooser {
	request := layout.Request{
		Given:  layout.Names{ID: opts.ID, Time: opts.Time, Target: opts.Target},
		Hinted: layout.Names{ID: opts.Hints.ID, Time: opts.Hints.Time, Target: opts.Hints.Target},
	}
	if slices.Equal(opts.Target, []string{timeseries.AllTargets}) {
		request.Given.Target, request.AllTargets = nil, true
	}
	return func(sample *layout.Sample) layout.Request {
		request := request
		if len(opts.ID) == 1 && strings.EqualFold(opts.ID[0], timeseries.NoID) && !sample.Has(timeseries.NoID) {
			request.Given.ID, request.NoID = nil, true
		}
		return request
	}
}

// File loads the columns of a file in any format.
func File(ctx context.Context, in io.Reader, choose Chooser, opts timeseries.Options, log *findings.Log) (*Columns, error) {
	_, log.Rows = in.(table.Rows)
	t, err := table.Open(in, log.Name, table.Options{Encoding: opts.Encoding, Sheet: opts.Sheet, MaxBytes: opts.Limits.Bytes})
	if err != nil {
		return nil, err
	}
	columns, err := Table(ctx, t, choose, opts, log)
	return columns, errors.Join(err, t.Close())
}

// Table loads the columns of a table.
func Table(ctx context.Context, t *table.Table, choose Chooser, opts timeseries.Options, log *findings.Log) (*Columns, error) {
	missing := cell.NewSpellings(opts.Missing)
	sample, err := layout.Read(t, opts.TimeFormat, missing)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(sample.Rows, func(row table.Row) bool { return !row.IsBlank() }) {
		return nil, cmp.Or(t.CheckFormulas(log.Name, nil, 0), log.Errorf("there are no rows of data"))
	}
	request := choose(sample)
	columns, err := emptyColumns(t, sample, request, opts, log)
	var needed []int // any column may be the one that is lacking
	if err == nil && columns.Times != nil {
		needed = columns.Used()
	}
	if err = cmp.Or(t.CheckFormulas(log.Name, needed, sample.Header.Line), err); err != nil {
		return nil, err
	}
	in := newIntake(columns, missing, request.Points, log)
	if err := in.takeAll(ctx, t); err != nil {
		return nil, err
	}
	if columns.Rows == 0 {
		return nil, log.Errorf("there are no rows of data")
	}
	for _, warning := range t.Warnings {
		log.Warnf("%s", warning)
	}
	in.addNotes(opts.Gaps != "")
	if request.AllTargets {
		columns.dropEmptyTargets()
	}
	columns.tidyLabels()
	return columns, nil
}

// emptyColumns gives the columns their parts.
func emptyColumns(t *table.Table, sample *layout.Sample, request layout.Request, opts timeseries.Options, log *findings.Log) (*Columns, error) {
	request.Covariates, request.Available = slices.Concat(opts.Past, opts.Future, opts.Static), opts.Available
	request.Mend = func(err error) error {
		if log.Refuse(log.Errorf("%s", err)) != nil {
			return err
		}
		return nil
	}
	roles, err := sample.Choose(request)
	if err != nil {
		return nil, invalid.Errorf("%s: %w", log.Name, err)
	}
	for _, guess := range roles.Guesses {
		log.Warnf("%s", guess)
	}
	c := &Columns{Sample: sample, Roles: roles, Format: t.Format, Delimiter: t.Delimiter, Misshapen: map[int]string{}, Covariates: covariatesOf(opts, roles)}
	c.MaxCells = min(MaxCells, cmp.Or(opts.Limits.Cells, MaxCells))
	for range roles.ID {
		c.IDs = append(c.IDs, &column.Labels{})
	}
	if len(roles.Time) > 0 {
		c.Times, c.Zone = column.NewTimes(opts.TimeFormat, roles.TimeForm), t.TypeOf(roles.Time[0]).Zone
	}
	for range roles.Target {
		c.Targets = append(c.Targets, &column.Numbers{})
	}
	for _, v := range c.Covariates {
		if elsewhere := request.NoTarget || v.KnownAhead() && opts.FuturePath != ""; v.Index < 0 && !elsewhere {
			return nil, log.Errorf("%s", sample.Missing("data."+string(v.Role), v.Name))
		}
	}
	return c, c.checkTypes(t, log)
}

// Used returns the indexes of the columns that play a part.
func (c *Columns) Used() []int {
	used := slices.Concat(c.Roles.ID, c.Roles.Time, c.Roles.Target, c.Roles.Covariates, []int{c.Roles.Available})
	return slices.DeleteFunc(used, func(i int) bool { return i < 0 })
}

// Spare returns the names of the columns of text or numbers that play no part.
func (c *Columns) Spare() (names []string) {
	used := c.Used()
	for i, name := range c.Sample.Names {
		if kind := c.Sample.Kinds[i]; (kind == layout.Text || kind == layout.Number) && !slices.Contains(used, i) {
			names = append(names, name)
		}
	}
	return names
}

// checkTypes refuses a column of an unknown type that plays a part, or that may be the time or the id which the table lacks.
func (c *Columns) checkTypes(t *table.Table, log *findings.Log) error {
	used := c.Used()
	for i, name := range c.Sample.Names {
		unknown := t.TypeOf(i).Unknown
		switch {
		case unknown == "":
		case slices.Contains(used, i) || c.Times == nil || c.Roles.IDIsGuess && layout.IsIDName(name):
			return log.Errorf("column %q has the type %s, which cannot be read; store it as text, numbers or times, or leave it out", name, unknown)
		default:
			log.Notef("column %q has the type %s, which cannot be read, and is left unused", name, unknown)
		}
	}
	return nil
}

func (c *Columns) dropEmptyTargets() {
	for i := len(c.Targets) - 1; i >= 0 && len(c.Targets) > 1; i-- {
		if c.Targets[i].IsEmpty() {
			c.Targets, c.Roles.Target = slices.Delete(c.Targets, i, i+1), slices.Delete(c.Roles.Target, i, i+1)
		}
	}
}

func (c *Columns) tidyLabels() {
	all := slices.Clone(c.IDs)
	for _, v := range c.Covariates {
		if v.Labels != nil {
			all = append(all, v.Labels)
		}
	}
	for _, labels := range all {
		if c.Delimiter != 0 {
			labels.Unguard()
		}
		labels.MergeLookalikes()
	}
}
