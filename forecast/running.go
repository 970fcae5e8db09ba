package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/newitem"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/running"
)

// isRunning reports whether a series is forecast as a running total.
func (m Model) isRunning(s data.Series) bool {
	if m.Cumulative == nil {
		return running.Detect(s.Values)
	}
	return *m.Cumulative && arith.Observed(running.Increments(s).Values) > 0
}

// withIncrements returns the panel that a model learns from: each running total is replaced by its increments.
func (m Model) withIncrements(train data.Panel) data.Panel {
	if m.stepwise || m.Task == TaskReconstruct {
		return train
	}
	train.Series = slices.Clone(train.Series)
	for i, s := range train.Series {
		if m.isRunning(s) {
			train.Series[i] = running.Increments(s)
		}
	}
	return train
}

// predictBatch forecasts a running total by its increments, and any other series as it is.
func (p *Predictor) predictBatch(ctx context.Context, s family.Settings, batch data.Panel) ([]Forecast, error) {
	plain, increments := batch, batch
	plain.Series, increments.Series = nil, nil
	var totals []int
	for i, series := range batch.Series {
		if p.model.isRunning(series) {
			totals, increments.Series = append(totals, i), append(increments.Series, running.Increments(series))
		} else {
			plain.Series = append(plain.Series, series)
		}
	}
	forecasts, err := p.predictSteps(ctx, s, plain, p.model.Outputs.joint())
	if err != nil {
		return nil, err
	}
	// The model's bounds, and the levels of other series, are those of totals. Adding up needs past errors.
	s.Minimum, s.Maximum, s.Siblings = new(modelfile.Bound), nil, newitem.Groups{}.Siblings
	added, err := p.predictSteps(ctx, s, increments, true)
	if err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, len(added), s.Threads, func(i int) error {
		added[i] = p.accumulate(batch.Series[totals[i]], added[i])
		return nil
	})
	for i, place := range totals {
		forecasts = slices.Insert(forecasts, place, added[i])
	}
	return forecasts, err
}

// accumulate returns the forecast of a running total, given that of its increments.
func (p *Predictor) accumulate(series data.Series, increments Forecast) Forecast {
	r := predictive.Running{Increments: increments.prediction()}
	r.Start, r.Unrecorded, r.Resets = running.Start(series, p.model.Horizon)
	total := r.Prediction(valueOr(p.model.Minimum, min(r.Start, 0)), valueOr(p.model.Maximum, math.Inf(1)))
	f := describe(series, total, p.model.Levels)
	f.Cumulative, f.Warnings, f.Explanation = true, increments.Warnings, increments.Explanation
	if e := f.Explanation; e != nil {
		season := e.Season()
		r.Sum(season, season)
		copy(e.Baseline, f.Mean)
		for _, effect := range e.Effects {
			r.Sum(effect.Values, effect.Values)
			floats.Sub(e.Baseline, effect.Values)
		}
		floats.SubTo(e.Trend, e.Baseline, season)
	}
	return f
}
