package nightly

import (
	"context"
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// An issuing is one predictor's forecasts of a panel and its sums. The ledger follows those of the series.
type issuing struct {
	*monitor.Issued
	hierarchy *reconcile.Hierarchy
	layout    forecast.Table
	forecasts []forecast.Forecast // nil if the ledger's are all that is published
	running   []string            // the ids of running totals
	warned    []forecast.Forecast // those with warnings
}

func issue(ctx context.Context, engine job.Engine, predictor *forecast.Predictor, panel data.Panel, outputs record.Outputs) (is issuing, err error) {
	if predictor, err = predictor.With(func(m *forecast.Model) { m.Outputs = forecast.Outputs(outputs) }); err != nil {
		return is, err
	}
	model := predictor.Model()
	if is.layout, err = model.Outputs.Table(panel, model.Horizon); err != nil {
		return is, err
	}
	if is.hierarchy, err = reconcile.New(panel, model); err != nil {
		return is, err
	}
	forecasts, err := is.hierarchy.Predict(ctx, predictor, engine.Predict)
	if err != nil {
		return is, err
	}
	for _, f := range forecasts {
		if f.Cumulative {
			is.running = append(is.running, f.ID)
		}
		if len(f.Warnings) > 0 {
			is.warned = append(is.warned, f)
		}
	}
	if model.Explain || is.layout.Summed() || is.layout.TailColumns() != nil || is.layout.Reaches != nil || is.running != nil || len(is.hierarchy.Levels) > 0 {
		is.forecasts = forecasts
	}
	is.Issued = monitor.NewIssued(panel, panel.SeasonLength(), forecasts[:len(panel.Series)])
	return is, nil
}

// table returns what is published, or nil if that is the ledger's forecasts. The steps of a series
// have the ledger's widening; totals, running totals and sums are measured anew each night instead.
func (is issuing) table() (_ *record.Table, err error) {
	if is.forecasts == nil {
		return nil, nil
	}
	h, widened := is.hierarchy, is.Published()
	t := &record.Table{TableHead: record.TableHead{
		Columns: append(forecast.BandColumns("plume", is.forecasts[0].Intervals), is.layout.TailColumns()...),
		Levels:  is.Levels, Quantiles: is.layout.Quantiles, Above: is.layout.Above,
	}}
	if t.Reaches = is.layout.Reaches; t.Reaches != nil {
		t.Columns, t.Horizon = []string{is.layout.ReachColumns()[0].Name}, is.Horizon
	}
	ended := setOf(h.Ended)
	for i, own := range is.forecasts {
		shown, tails := own, is.layout.Tails
		if is.layout.Summed() {
			if shown, err = is.layout.Rows(own); err != nil {
				return nil, err
			}
		} else if i < h.Series && !own.Cumulative {
			shown, tails = widened[i], func(_ forecast.Forecast, step int) []float64 { return is.Tails(is.layout, own, i, step) }
		}
		last, _ := own.Timeline.Index(shown.Timeline.At(0))
		entry := record.TableEntry{
			ID: own.ID, Method: own.Method, Level: eval.LevelOf(h, i), Timeline: own.Timeline, Steps: last + 1,
			Members: slices.DeleteFunc(slices.Clone(h.Members(i)), func(m int) bool { return ended[is.forecasts[m].ID] }),
		}
		if t.Reaches != nil {
			entry.Cells, shown.Mean = is.layout.Reach(own), nil
		}
		for step, mean := range shown.Mean {
			entry.Cells = append(entry.Cells, mean)
			for _, band := range slices.Backward(shown.Intervals) {
				entry.Cells = append(entry.Cells, band.Lo[step])
			}
			for _, band := range shown.Intervals {
				entry.Cells = append(entry.Cells, band.Hi[step])
			}
			entry.Cells = append(entry.Cells, tails(shown, step)...)
		}
		t.Entries = append(t.Entries, entry)
	}
	return t, nil
}

// reasons writes the published means with their explanations, in the format that location asks for.
func (is issuing) reasons(location string) func(io.Writer) error {
	means := slices.Clone(is.forecasts)
	for i := range means {
		means[i].Intervals = nil
	}
	layout := forecast.Table{Total: is.layout.Total, Totals: is.layout.Totals, Explain: true}
	return func(w io.Writer) error { return layout.Write(w, job.FormatOf(location), means) }
}

// tableOf reads the table that a run published, if it has one.
func (r *Runs) tableOf(ctx context.Context, run record.Run) (*record.Table, error) {
	if run.Table == "" {
		return nil, nil
	}
	return record.GetTable(ctx, r.store, run.Table)
}

// badTotal says why a series' own number of steps cannot be added up, if so.
func (n *night) badTotal(s data.Series) string {
	outputs := forecast.Outputs{TotalColumn: n.record.Prediction.Outputs.TotalColumn}
	if _, err := outputs.Table(data.Panel{Series: []data.Series{s}, Static: n.panel.Static}, n.recipe.Horizon); err != nil {
		return err.Error()
	}
	return ""
}
