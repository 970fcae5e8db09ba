package job

import (
	"context"
	"iter"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// An Engine does a job's heavy work, in this process or on a cluster, with the same results.
// It shows progress, and a new predictor's notes, on the job's console.
type Engine interface {
	// Fit is as [forecast.Model.Fit].
	Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error)
	// Predict is as [forecast.Predictor.Predict].
	Predict(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error)
	// Forecast trains on one panel and forecasts another, as one piece of work.
	Forecast(ctx context.Context, model forecast.Model, train, past data.Panel) (Forecasts, error)
	// Backtest is as [eval.Backtest.Run].
	Backtest(ctx context.Context, b eval.Backtest, panel data.Panel) (*eval.Result, error)
}

// Forecasts come one by one, in their panel's order, and may be made only as they are asked for.
type Forecasts = iter.Seq2[forecast.Forecast, error]

// Local returns the engine that works in this process.
func Local(j *Job) Engine { return local{j} }

type local struct{ *Job }

func (l local) Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error) {
	report, done := l.Console.Progress("training")
	model.Progress = report
	predictor, err := model.Fit(ctx, panel)
	done()
	if err != nil {
		return nil, l.Config.Locate(err)
	}
	l.Console.Notes(predictor.Notes())
	return predictor, nil
}

func (l local) Predict(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	predictor, done, err := l.metered(predictor)
	defer done()
	if err != nil {
		return nil, err
	}
	return predictor.Predict(ctx, panel)
}

func (l local) Forecast(ctx context.Context, model forecast.Model, train, past data.Panel) (Forecasts, error) {
	predictor, err := l.Fit(ctx, model, train)
	if err != nil {
		return nil, err
	}
	return l.stream(ctx, predictor, past), nil
}

func (l local) stream(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) Forecasts {
	return func(yield func(forecast.Forecast, error) bool) {
		predictor, done, err := l.metered(predictor)
		defer done()
		if err != nil {
			yield(forecast.Forecast{}, err)
			return
		}
		predictor.Stream(ctx, panel)(yield)
	}
}

// metered returns a predictor that shows its progress until done.
func (l local) metered(predictor *forecast.Predictor) (_ *forecast.Predictor, done func(), err error) {
	report, done := l.Console.Progress("predicting")
	predictor, err = predictor.With(func(m *forecast.Model) { m.Progress = report })
	return predictor, done, err
}

func (l local) Backtest(ctx context.Context, b eval.Backtest, panel data.Panel) (*eval.Result, error) {
	progress, done := l.Console.Progress("backtesting")
	defer done()
	b.Progress = progress
	return b.Run(ctx, panel)
}
