package job

import (
	"cmp"
	"context"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// A Forecaster trains model on the whole panel, and forecasts the series that [Job.Narrow] leaves.
type Forecaster func(ctx context.Context, j *Job, model forecast.Model, panel data.Panel) ([]forecast.Forecast, error)

// Forecast reads the data, has forecaster train and predict, and writes out.
func (j *Job) Forecast(ctx context.Context, forecaster Forecaster, out Output) error {
	model, err := j.ForecastRecipe()
	if err != nil {
		return err
	}
	if err := j.checkOutput(ctx, out, model.Horizon); err != nil {
		return err
	}
	panel, reading, err := j.ReadPanel(ctx, j.Options())
	if err != nil {
		return err
	}
	if err := j.checkPanel(out, model, panel); err != nil {
		return err
	}
	j.noteIdleKeys(model.Kind)
	model.Input = reading.Options
	forecasts, err := forecaster(ctx, j, model, panel)
	if err != nil {
		return err
	}
	return j.writeForecasts(ctx, out, model, panel, forecasts)
}

// Local is the Forecaster that works in this process.
func Local(ctx context.Context, j *Job, model forecast.Model, panel data.Panel) ([]forecast.Forecast, error) {
	predictor, err := j.Fit(ctx, model, panel)
	if err != nil {
		return nil, err
	}
	return j.forecastWith(ctx, predictor, panel)
}

// ForecastRecipe returns the config's model, if it is one that forecasts and has a horizon.
func (j *Job) ForecastRecipe() (forecast.Model, error) {
	model := j.Config.Recipe()
	if err := model.CheckFuture(data.Panel{}); err != nil {
		return model, j.Config.Locate(err)
	}
	if model.Horizon == 0 {
		return model, errNoHorizon()
	}
	return model, nil
}

// noteIdleKeys names the keys of the model section that kind does not use. They
// are no error, since --model may be trying another kind on the same config.
func (j *Job) noteIdleKeys(kind forecast.Kind) {
	var idle []string
	for _, key := range config.Keys() {
		name, ofModel := strings.CutPrefix(key.Name, "model.")
		used := kind.Network()
		switch name {
		case "kind", "task", "likelihood":
			used = true
		case "degree", "alpha", "beta":
			used = kind == forecast.Polynomial
		}
		if ofModel && !used && j.Config.Value(key) != "" {
			idle = append(idle, key.Name)
		}
	}
	if idle != nil {
		j.Console.Notef("note: %s does not use %s", cmp.Or(kind, forecast.LSTM), strings.Join(idle, ", "))
	}
}

// Fit trains model, showing its progress and its notes.
func (j *Job) Fit(ctx context.Context, model forecast.Model, panel data.Panel) (*forecast.Predictor, error) {
	report, done := j.Console.Progress("training")
	model.Progress = report
	predictor, err := model.Fit(ctx, panel)
	done()
	if err != nil {
		return nil, j.Config.Locate(err)
	}
	j.Console.Notes(predictor.Notes())
	return predictor, nil
}

// forecastWith forecasts the series that the job shows.
func (j *Job) forecastWith(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	narrow, err := j.Narrow(panel)
	if err != nil {
		return nil, err
	}
	return j.PredictWith(ctx, predictor, narrow)
}

// PredictWith forecasts a panel, showing its progress.
func (j *Job) PredictWith(ctx context.Context, predictor *forecast.Predictor, panel data.Panel) ([]forecast.Forecast, error) {
	report, done := j.Console.Progress("predicting")
	defer done()
	predictor, err := predictor.With(func(m *forecast.Model) { m.Progress = report })
	if err != nil {
		return nil, err
	}
	return predictor.Predict(ctx, panel)
}

func errNoHorizon() error {
	return data.Invalidf("how many steps ahead? Add --horizon N, or set forecast.horizon in the config")
}
