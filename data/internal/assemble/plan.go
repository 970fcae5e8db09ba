package assemble

import (
	"context"
	"io"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// A Plan is the second file, of what is known ahead. It may lack some or all of
// the id columns: its rows then hold for every series that matches the rest.
type Plan struct {
	*records.Records
	shared []int // the data's id columns that it has
}

// ReadPlan reads the second file of the data in r. The options' hints are those that the data gave.
func ReadPlan(ctx context.Context, in io.Reader, r *records.Records, opts timeseries.Options) (p Plan, err error) {
	log := &findings.Log{Name: opts.FuturePath}
	opts = timeseries.Options{
		Future: opts.Future, Available: opts.Available, Static: opts.Static, TimeFormat: opts.TimeFormat, Timezone: opts.Timezone, Encoding: opts.Encoding,
		Decimal: opts.Decimal, Missing: opts.Missing, Duplicates: r.Duplicates.Way, SetAside: opts.SetAside, Limits: opts.Limits, Hints: opts.Hints,
	}
	columns, err := load.File(ctx, in, func(sample *layout.Sample) layout.Request {
		request := layout.Request{NoTarget: true, Hinted: layout.Names{Time: opts.Hints.Time}}
		for k, name := range r.Sample.NamesOf(r.Roles.ID) {
			if sample.Has(name) {
				request.Given.ID, p.shared = append(request.Given.ID, name), append(p.shared, k)
			}
		}
		return request
	}, opts, log)
	if err != nil {
		return p, err
	}
	if len(columns.IDs) > len(p.shared) { // it has unique_id where the data has another name, or none
		if p.shared = []int{0}; len(r.IDs) != 1 {
			return p, log.Errorf("column unique_id matches no id column of %s", r.Log.Name)
		}
	}
	if columns.Times == nil {
		return p, log.Errorf("there is no column of times to join on; name it %q", r.TimeName())
	}
	if p.Records, err = records.Sort(ctx, columns, opts, log); err != nil {
		return p, err
	}
	if (p.Axis.Kind == column.Steps) != (r.Axis.Kind == column.Steps) {
		return p, log.Errorf("column %q holds %s, which cannot be joined to the times of %s", p.TimeName(), p.Axis.As, r.Log.Name)
	}
	r.Log.Adopt(log)
	return p, nil
}

// keyOf joins those of the id cells of one of the data's groups that the plan also has.
func (p Plan) keyOf(r *records.Records, group int) string {
	var keys []string
	for _, k := range p.shared {
		keys = append(keys, r.Groups.Keys[group][k])
	}
	return joinKeys(keys)
}

func joinKeys(keys []string) string { return strings.Join(keys, "\x00") }
