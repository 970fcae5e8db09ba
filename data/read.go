package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/table"
)

// Read reads a panel from CSV, xlsx or Parquet, plain or gzipped. Errors begin with name.
func Read(ctx context.Context, in io.Reader, name string, opts Options) (Panel, Reading, error) {
	r := &reader{name: name, opts: opts}
	panel, err := r.read(ctx, in)
	return panel, r.reading, err
}

// ReadFile reads a panel from the file at path, as [Read] does.
func ReadFile(ctx context.Context, path string, opts Options) (Panel, Reading, error) {
	file, err := openFile(ctx, path)
	if err != nil {
		return Panel{}, Reading{}, err
	}
	defer file.Close()
	return Read(ctx, file, path, opts)
}

func openFile(_ context.Context, path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, Invalidf("%s is a folder, not a file", path)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, Invalidf("%w", err)
	}
	return file, err
}

// A reader takes one table from rows to series. Each step fills in the fields that the next one needs.
type reader struct {
	name     string
	opts     Options
	reading  Reading
	isPoints bool // the table holds x and y
	isPlan   bool // the table is the second file, of future covariates

	// lenient makes the reader get past a refusal that an option mends: it
	// lists the refusal in problems and changes opts.
	lenient      bool
	problems     []string
	guessedOrder bool // of day and month

	// From loading.
	sheet
	covariates []*covariateColumn // past, then future, then static

	// From prepare.
	groups     grouping
	axis       axis
	asOf       *Time
	numbersAs  map[int]string // by column, how its numbers were read
	decimal    string         // the mark that the numbers showed
	setAside   map[seriesKey]string
	sorted     arrangement
	duplicates []int // by group, the rows beyond the first at their time

	repeatCounts []repeatCount // while the ids are chosen

	// From findCalendar.
	calendar calendar
	retries  int

	// From fill.
	seriesKeys []seriesKey // as the panel's series, before any is added or cut
}

func (r *reader) read(ctx context.Context, in io.Reader) (Panel, error) {
	if err := r.opts.Validate(); err != nil {
		return Panel{}, err
	}
	if err := r.open(in, func(t *table.Table) error { return r.load(ctx, t, r.request) }); err != nil {
		return Panel{}, err
	}
	return r.panel(ctx)
}

func (r *reader) readTable(ctx context.Context, t *table.Table) (Panel, error) {
	if err := runSteps(ctx, r.opts.Validate, func() error { return r.load(ctx, t, r.request) }); err != nil {
		return Panel{}, err
	}
	return r.panel(ctx)
}

func (r *reader) open(in io.Reader, use func(*table.Table) error) error {
	t, err := table.Open(in, r.name, table.Options{Encoding: r.opts.Encoding, Sheet: r.opts.Sheet})
	if err != nil {
		return err
	}
	return errors.Join(use(t), t.Close())
}

func (r *reader) request(*layout.Sample) layout.Request {
	o := r.opts
	request := layout.Request{
		Given:      layout.Names{ID: o.ID, Time: o.Time, Target: o.Target},
		Hinted:     layout.Names{ID: o.Hints.ID, Time: o.Hints.Time, Target: o.Hints.Target},
		Covariates: append(append(append([]string{}, o.Past...), o.Future...), o.Static...),
	}
	if len(o.Target) == 1 && o.Target[0] == AllTargets {
		request.Given.Target, request.AllTargets = nil, true
	}
	return request
}

// prepare takes the loaded columns to rows that are checked, and sorted by series and time.
func (r *reader) prepare(ctx context.Context) error {
	return runSteps(ctx, r.groupRows, r.resolveTimes, r.parseAsOf, r.checkRows, r.settleNumbers, r.sortRows, r.checkDuplicates)
}

func runSteps(ctx context.Context, steps ...func() error) error {
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) panel(ctx context.Context) (p Panel, err error) {
	err = runSteps(ctx,
		func() error { return r.prepare(ctx) },
		r.findCalendar,
		func() error { return r.fill(ctx, &p) },
		func() error { return r.joinPlan(ctx, &p) },
		func() error { return r.carryCovariates(&p) },
		func() error { return r.cut(&p) },
	)
	if err != nil {
		return Panel{}, err
	}
	r.describe(p)
	return p, nil
}

// cut ends each series at its cutoff.
func (r *reader) cut(p *Panel) error {
	all := p.Series
	*p = p.Heads(func(s Series) int {
		switch {
		case r.asOf == nil:
			return len(s.Values)
		case r.calendar.numbered && !r.asOf.isNumber(), r.opts.EveryRow:
			return s.rowsUntil(*r.asOf)
		}
		return s.stepsUntil(*r.asOf)
	})
	if len(p.Series) == 0 {
		return r.nothingLeft()
	}
	r.noteUnlaunched(all, *p)
	return nil
}

func (r *reader) nothingLeft() error {
	r.listSetAside()
	switch {
	case len(r.reading.SetAside) > 0:
		return Invalidf("%s", r.reading.SetAside[0].Reason)
	case r.asOf != nil:
		return r.errorf("there are no values up to %s", r.asOf)
	}
	return r.errorf("there are no values in column %s", layout.List(r.sample.NamesOf(r.roles.Target)))
}

func (r *reader) errorf(format string, args ...any) error {
	return Invalidf("%s: %s", r.name, fmt.Sprintf(format, args...))
}

func (r *reader) errorAt(row int, format string, args ...any) error {
	return Invalidf("%s:%d: %s", r.name, r.lines.at(row), fmt.Sprintf(format, args...))
}

func (r *reader) note(format string, args ...any) {
	r.reading.Notes = append(r.reading.Notes, fmt.Sprintf(format, args...))
}

// refuse returns err, unless the reader is lenient; the caller then carries on with a guess.
func (r *reader) refuse(err error) error {
	if !r.lenient {
		return err
	}
	r.problems = append(r.problems, err.Error())
	return nil
}
