package nightly

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// A publication is what a run published.
type publication struct {
	forecasts []forecast.Forecast  // of the series
	hierarchy *reconcile.Hierarchy // of those series, by the run's groups
	table     *record.Table        // nil if the forecasts are all of it
	wide      bool
}

// publicationOf completes the publication of a run, whose panel and forecasts are given.
func (r *Runs) publicationOf(ctx context.Context, run record.Run, panel data.Panel, forecasts []forecast.Forecast) (p publication, err error) {
	ids := make([]string, len(forecasts))
	for i, f := range forecasts {
		ids[i] = f.ID
	}
	if panel, err = panel.Select(ids...); err != nil {
		return p, err
	}
	model := forecast.Model{Horizon: len(forecasts[0].Mean), Outputs: forecast.Outputs{Groups: run.Prediction.Outputs.Groups}}
	if p.hierarchy, err = reconcile.New(panel, model); err != nil {
		return p, err
	}
	p.forecasts, p.wide = forecasts, run.Prediction.Wide
	p.table, err = r.tableOf(ctx, run)
	return p, err
}

// sums returns the groups' forecasts, if their steps were published. A table of totals or of reaches has none.
func (p publication) sums() (sums []forecast.Forecast) {
	t, horizon := p.table, len(p.forecasts[0].Mean)
	if t == nil || t.Reaches != nil {
		return nil
	}
	for _, entry := range t.Entries[len(p.forecasts):] {
		if len(entry.Cells) != horizon*len(t.Columns) {
			return nil
		}
		column := func(c int) []float64 {
			values := make([]float64, horizon)
			for step := range values {
				values[step] = entry.Cells[step*len(t.Columns)+c]
			}
			return values
		}
		f := forecast.Forecast{ID: entry.ID, Timeline: entry.Timeline, Mean: column(0)}
		for k, level := range t.Levels {
			f.Intervals = append(f.Intervals, forecast.Interval{Level: level, Lo: column(len(t.Levels) - k), Hi: column(len(t.Levels) + 1 + k)})
		}
		sums = append(sums, f)
	}
	return sums
}
