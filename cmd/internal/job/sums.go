package job

import (
	"context"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// tabled returns the output with the model's quantiles and totals in its table, and has the model
// measure what the table needs. A flag that asks for one sort of table sets aside any other
// that a config or a saved model asks for.
func (j *Job) tabled(out Output, model *forecast.Model, panel data.Panel) (Output, error) {
	o := &model.Outputs
	switch tails, reaches := j.flagSets("quantiles", "above", "total"), j.flagSets("reaches"); {
	case (out.Table.Samples > 0 || out.Wide) && !tails && !reaches:
		*o = forecast.Outputs{Groups: o.Groups, Joint: !out.Wide}
	case reaches && !tails:
		*o = forecast.Outputs{Groups: o.Groups, Reaches: o.Reaches}
	case !reaches && (tails || out.Table.Explain):
		o.Reaches = nil
	}
	t, err := o.Table(panel, model.Horizon)
	if err != nil {
		return out, j.Config.Locate(err)
	}
	out.Table.Quantiles, out.Table.Above, out.Table.Total, out.Table.Totals = t.Quantiles, t.Above, t.Total, t.Totals
	out.Table.Reaches = t.Reaches
	return out, out.Table.Validate(model.Horizon)
}

// flagSets reports whether a flag, rather than a config or a saved model, sets one of these keys of forecast.
func (j *Job) flagSets(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(j.Config.Origin("forecast."+key), "--") })
}

// Hierarchy returns the panel with the model's groups, and says what became of series that have ended.
func (j *Job) Hierarchy(model forecast.Model, panel data.Panel) (*reconcile.Hierarchy, error) {
	h, err := reconcile.New(panel, model)
	if err != nil {
		return nil, j.Config.Locate(err)
	}
	if len(h.Ended) > 0 {
		j.Console.Warnf("so that the sums add up, series that ended long before the others are forecast as 0: %s", someOf(h.Ended))
	}
	j.tellSums(h, model.Outputs.Groups)
	j.Identify(h, model.Outputs.Groups)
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
