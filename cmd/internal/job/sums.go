package job

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// ReadPanel reads the job's data under opts, which start from Options, and says what it read.
// The columns of forecast.total and forecast.groups are read as static ones, unless they are ids.
func (j *Job) ReadPanel(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	panel, reading, err := j.readLabelled(ctx, opts)
	if err != nil {
		return data.Panel{}, reading, err
	}
	j.Console.Notef("%s", reading.Summary())
	j.Console.Notes(reading.Notes)
	return panel, reading, nil
}

// withOutputColumns adds the columns of the total and the groups to the static ones. Where the ids
// are yet to be found, it returns those of the groups instead.
func (j *Job) withOutputColumns(opts data.Options) (_ data.Options, unplaced []string) {
	outputs := j.Config.Recipe().Outputs
	opts, columns := withStatic(opts, outputs.TotalColumn), slices.Concat(outputs.Groups...)
	if len(opts.ID)+len(opts.Hints.ID) == 0 {
		return opts, columns
	}
	return withStatic(opts, columns...), nil
}

func (j *Job) readLabelled(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	opts, columns := j.withOutputColumns(opts)
	if len(columns) == 0 {
		return j.read(ctx, opts)
	}
	// Only reading tells which columns are the ids, so the others may take a second one.
	first, second, seen := *j, *j, new(bytes.Buffer)
	if j.Config.Data.Path == "-" {
		first.Stdin, second.Stdin = io.TeeReader(j.Stdin, seen), io.MultiReader(seen, j.Stdin)
	}
	panel, reading, err := first.read(ctx, opts)
	lacking := slices.DeleteFunc(columns, func(column string) bool {
		_, ok := panel.Label(column)
		return ok
	})
	if len(lacking) == 0 || err != nil && !errors.Is(err, data.ErrInvalid) {
		return panel, reading, err
	}
	panel, reading, again := second.read(ctx, withStatic(opts, lacking...))
	if again != nil && err != nil {
		return panel, reading, err
	} else if again != nil {
		return panel, reading, j.Config.Invalidf("forecast.groups", "%v", again)
	}
	return panel, reading, nil
}

// withStatic adds to the static columns those that are not yet among them or the ids.
func withStatic(opts data.Options, columns ...string) data.Options {
	for _, column := range columns {
		same := func(name string) bool { return strings.EqualFold(name, column) }
		if column != "" && !slices.ContainsFunc(slices.Concat(opts.ID, opts.Hints.ID, opts.Static), same) {
			opts.Static = append(slices.Clip(opts.Static), column)
		}
	}
	return opts
}

// tabled returns the output with the model's quantiles and totals in its table, and has the model
// measure what the table needs. Samples set aside those that a config or a saved model asks for.
func (j *Job) tabled(out Output, model *forecast.Model, panel data.Panel) (Output, error) {
	o := &model.Outputs
	byFlag := func(key string) bool { return strings.HasPrefix(j.Config.Origin("forecast."+key), "--") }
	if out.Table.Samples > 0 && !slices.ContainsFunc([]string{"quantiles", "above", "total"}, byFlag) {
		*o = forecast.Outputs{Groups: o.Groups, Joint: true}
	}
	t, err := o.Table(panel, model.Horizon)
	if err != nil {
		return out, j.Config.Locate(err)
	}
	out.Table.Quantiles, out.Table.Above, out.Table.Total, out.Table.Totals = t.Quantiles, t.Above, t.Total, t.Totals
	return out, out.Table.Validate(model.Horizon)
}

// Hierarchy returns the panel with the model's groups, and says what became of series that have ended.
func (j *Job) Hierarchy(model forecast.Model, panel data.Panel) (*reconcile.Hierarchy, error) {
	h, err := reconcile.New(panel, model)
	if err != nil {
		return nil, j.Config.Locate(err)
	}
	if len(h.Ended) > 0 {
		j.Console.Notef("note: so that the sums add up, series that ended long before the others are forecast as 0: %s", someOf(h.Ended))
	}
	return h, nil
}

// reconciling has run answer a hierarchy's question, and gives the reconciled forecasts that the job shows.
func (j *Job) reconciling(ctx context.Context, h *reconcile.Hierarchy, run forecaster) forecaster {
	return func(model forecast.Model, question data.Panel) (Forecasts, error) {
		h.Prepare(&model)
		if err := model.CheckMemory(len(question.Series)); err != nil {
			return nil, err
		}
		stream, err := run(model, question)
		if err != nil {
			return nil, err
		}
		all := make([]forecast.Forecast, 0, len(question.Series))
		for f, err := range stream {
			if err != nil {
				return nil, err
			}
			all = append(all, f)
		}
		shown := j.shown()
		return func(yield func(forecast.Forecast, error) bool) {
			for _, f := range all {
				if shown(f.ID) && !yield(f, nil) {
					return
				}
			}
		}, h.Reconcile(ctx, all)
	}
}
