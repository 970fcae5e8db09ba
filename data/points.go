package data

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
)

// ReadPoints reads x,y points in the order of the file, leaving out those that lack
// either. Options.Time names x and Options.Target y; the defaults are the columns
// x and y, else the two columns of numbers.
func ReadPoints(ctx context.Context, in io.Reader, name string, opts Options) (x, y []float64, reading Reading, err error) {
	if err := opts.Validate(); err != nil {
		return nil, nil, Reading{}, err
	}
	if len(opts.Target) > 1 {
		return nil, nil, Reading{}, Invalidf("data.target: points have one target")
	}
	log, request := &findings.Log{Name: name}, layout.Request{Points: true, Given: layout.Names{Time: opts.Time, Target: opts.Target}}
	opts = Options{Encoding: opts.Encoding, Sheet: opts.Sheet, Decimal: opts.Decimal, Missing: opts.Missing, Limits: opts.Limits}
	columns, err := load.File(ctx, in, func(*layout.Sample) layout.Request { return request }, opts, log)
	if err != nil {
		return nil, nil, Reading{}, err
	}
	r, err := records.Check(columns, opts, log)
	if err != nil {
		return nil, nil, Reading{}, err
	}
	for row := range r.Rows {
		if a, b := r.Targets[0].Values.At(row), r.Targets[1].Values.At(row); !math.IsNaN(a) && !math.IsNaN(b) {
			x, y = append(x, a), append(y, b)
		}
	}
	if len(x) == 0 {
		return nil, nil, Reading{}, log.Errorf("no row has both x and y")
	}
	reading = describeTable(r)
	reading.Missing = r.Rows - len(x)
	isX := func(c ColumnReading) bool { return c.Name == r.Sample.Names[r.Roles.Target[0]] }
	reading.Columns[slices.IndexFunc(reading.Columns, isX)].Role = RoleTime
	return x, y, reading, nil
}
