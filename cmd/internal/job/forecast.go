package job

import (
	"cmp"
	"context"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Forecast reads the data, has engine train and predict, and writes out.
func (j *Job) Forecast(ctx context.Context, engine Engine, out Output) error {
	warnings := j.recordWarnings()
	model, err := j.ForecastRecipe()
	if err != nil {
		return err
	}
	model.Explain = out.Table.Explain
	if model, err = j.WithWeights(ctx, model, j.Config); err != nil {
		return err
	}
	if err := j.checkOutput(ctx, out, model.Horizon); err != nil {
		return err
	}
	in, err := j.readInput(ctx, j.Options(), out)
	if err != nil {
		return err
	}
	model.Input, in.seen, in.warnings = in.reading.Options, forecast.RangesOf(in.panel), warnings
	in.unlike = model.Unlike(in.panel)
	return j.forecastAndWrite(ctx, out, model, in, func(model forecast.Model, past data.Panel) (Forecasts, error) {
		j.noteIdleKeys(model.Kind)
		j.NoteNetwork(model)
		return engine.Forecast(ctx, model, in.panel, past)
	})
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

func errNoHorizon() error {
	return data.Invalidf("how many steps ahead? Add --horizon N, or set forecast.horizon in the config")
}
