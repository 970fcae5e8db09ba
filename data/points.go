package data

import (
	"context"
	"io"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/table"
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
	r := &reader{name: name, isPoints: true, opts: Options{Encoding: opts.Encoding, Sheet: opts.Sheet, Decimal: opts.Decimal}}
	request := layout.Request{Points: true, Given: layout.Names{Time: opts.Time, Target: opts.Target}}
	err = r.open(in, func(t *table.Table) error {
		return r.load(ctx, t, func(*layout.Sample) layout.Request { return request })
	})
	if err == nil {
		err = runSteps(ctx, r.groupRows, r.resolveTimes, r.checkRows, r.settleNumbers)
	}
	if err != nil {
		return nil, nil, Reading{}, err
	}
	for row := range r.rows {
		if a, b := r.targets[0].Values.At(row), r.targets[1].Values.At(row); !math.IsNaN(a) && !math.IsNaN(b) {
			x, y = append(x, a), append(y, b)
		}
	}
	if len(x) == 0 {
		return nil, nil, Reading{}, r.errorf("no row has both x and y")
	}
	r.describeColumns()
	r.reading.Missing = r.rows - len(x)
	isX := func(c ColumnReading) bool { return c.Name == r.sample.Names[r.roles.Target[0]] }
	r.reading.Columns[slices.IndexFunc(r.reading.Columns, isX)].Role = RoleTime
	return x, y, r.reading, nil
}
