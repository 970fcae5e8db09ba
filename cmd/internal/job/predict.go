package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Predict forecasts the job's data with the model saved at location, and writes out.
func (j *Job) Predict(ctx context.Context, location string, out Output) error {
	if err := Protect("the model", location, out.Location, out.Plot); err != nil {
		return err
	}
	warnings := j.recordWarnings()
	predictor, opts, err := j.loadPredictor(ctx, location)
	if err != nil {
		return err
	}
	if predictor, err = predictor.With(func(m *forecast.Model) { m.Explain = out.Table.Explain }); err != nil {
		return err
	}
	model := predictor.Model()
	if model.Task == forecast.TaskReconstruct {
		return data.Invalidf("%s holds an autoencoder, which does not forecast; use it with detect --from", files.Name(location))
	}
	if err := j.checkOutput(ctx, out, model.Horizon); err != nil {
		return err
	}
	reader := *j
	reader.Config.Forecast = config.FromRecipe(model).Forecast // the saved outputs name columns too
	in, err := reader.readInput(ctx, opts, out)
	if err != nil {
		return err
	}
	in.seen, _ = predictor.Ranges()
	in.panel, in.warnings = in.panel.On(predictor.Frequency()), warnings
	in.unlike = predictor.Unlike(in.panel)
	return j.forecastAndWrite(ctx, out, model, in, func(model forecast.Model, past data.Panel) (Forecasts, error) {
		j.NoteNetwork(model)
		predictor, err := predictor.With(func(m *forecast.Model) { m.Outputs = model.Outputs })
		return local{j}.stream(ctx, predictor, past), err
	})
}

// loadPredictor reads a saved model and gives it those of the job's settings that
// may change after training; any other must agree with it. The options read the
// job's data as the training data was read, except where the job says otherwise.
func (j *Job) loadPredictor(ctx context.Context, location string) (*forecast.Predictor, data.Options, error) {
	predictor, err := j.readPredictor(ctx, location)
	if err != nil {
		return nil, data.Options{}, err
	}
	saved := predictor.Model()
	trained := config.FromRecipe(saved)
	trained.Data.FuturePath = "" // a model file does not choose which files are read
	if j.Config.Data.Season != 0 {
		trained.Data.Season = predictor.Season()
	}
	if trained.Model.Weights, err = j.sameWeights(ctx, predictor); err != nil {
		return nil, data.Options{}, err
	}
	if err := j.refuseChanges(trained, files.Name(location)); err != nil {
		return nil, data.Options{}, err
	}
	merged := *j
	merged.Config = j.Config.Over(trained)
	opts := merged.Options()
	opts = opts.For(predictor.Frequency(), saved.Input.Hints)
	predictor, err = predictor.With(func(m *forecast.Model) {
		asked := merged.Config.Recipe()
		m.Horizon, m.Levels, m.Minimum = asked.Horizon, asked.Levels, asked.Minimum
		m.Maximum, m.Cumulative, m.Extrapolate, m.Outputs = asked.Maximum, asked.Cumulative, asked.Extrapolate, asked.Outputs
		m.Passes, m.Seed, m.Threads = asked.Passes, asked.Seed, asked.Threads
	})
	return predictor, opts, j.Config.Locate(err)
}

func (j *Job) readPredictor(ctx context.Context, location string) (*forecast.Predictor, error) {
	if j.Host.Model != nil {
		return j.Host.Model, nil
	}
	if location == "-" && j.Config.Data.Path == "-" {
		return nil, data.Invalidf("the model and the data cannot both come from standard input")
	}
	r, name, err := j.open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	predictor, err := forecast.Load(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return predictor, nil
}

// refuseChanges fails if the job sets a key that training fixed to another value.
func (j *Job) refuseChanges(trained config.Config, name string) error {
	for _, key := range config.Keys() {
		asked, fixed := j.Config.Value(key), trained.Value(key)
		if asked != "" && asked != fixed && FixedByTraining(key.Name) {
			return j.Config.Invalidf(key.Name, "%s was trained with %s, not %s; leave this out, or train again",
				name, cmp.Or(fixed, "the default"), asked)
		}
	}
	return nil
}

// FixedByTraining reports whether predict must keep the value that training gave a key.
func FixedByTraining(key string) bool {
	switch section, name, _ := strings.Cut(key, "."); section {
	case "data":
		return slices.Contains([]string{"season", "past", "future", "static", "signs", "leaders", "holidays", "smooth"}, name)
	case "forecast", "model", "train":
		return !slices.Contains([]string{
			"horizon", "levels", "minimum", "maximum", "extrapolate", "quantiles", "above", "reaches", "total", "groups", "passes", "seed", "threads",
		}, name)
	}
	return false
}
