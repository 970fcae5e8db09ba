package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Options returns how the config says to read the data.
func (c Config) Options() data.Options {
	d := c.Data
	return data.Options{
		ID: d.ID, Time: d.Time, Target: d.Target,
		Frequency: d.Frequency, Season: d.Season, TimeFormat: d.TimeFormat, Timezone: d.Timezone,
		Encoding: d.Encoding, Decimal: d.Decimal, Sheet: d.Sheet,
		Duplicates: d.Duplicates, Gaps: d.Gaps,
		Schedule: d.Schedule, Missing: d.Missing, Available: d.Available, Holidays: d.Holidays,
		Past: d.Past, Future: d.Future, Static: d.Static, FuturePath: string(d.FuturePath),
	}
}

// Recipe returns the model that the config describes, without the file of model.weights.
func (c Config) Recipe() forecast.Model {
	f, m, t := c.Forecast, c.Model, c.Train
	return forecast.Model{
		Holidays: c.Data.Holidays, Smooth: c.Data.Smooth, Signs: c.Data.Signs, Leaders: c.Data.Leaders, Cumulative: c.Data.Cumulative.value(),
		Horizon: cmp.Or(f.Horizon, f.Total.steps), Levels: f.Levels, Calibration: f.Calibration, Outputs: f.outputs(),
		Minimum: f.Minimum.or(math.Inf(-1)), Maximum: f.Maximum.or(math.Inf(1)), Extrapolate: f.Extrapolate,
		Kind: m.Kind, Network: m.Network, Task: m.Task, Dropout: m.Dropout, DropoutOn: m.DropoutOn, Noise: m.Noise,
		Passes: m.Passes, Variance: m.Variance, Likelihood: m.Likelihood,
		Hidden: m.Hidden, Window: m.Window, Patch: m.Patch,
		Degree: m.Degree, Alpha: m.Alpha, Beta: m.Beta,
		Tune: t.Tune, Steps: t.Steps, Epochs: t.Epochs, Pretrain: t.Pretrain, Batch: t.Batch,
		LearningRate: t.LearningRate, Precision: t.Precision, Seed: t.Seed, Threads: t.Threads,
	}
}

// FromRecipe is the inverse of Recipe and Options, which it reads from m.Input.
func FromRecipe(m forecast.Model) Config {
	in := m.Input
	return Config{
		Data: Data{
			ID: in.ID, Time: in.Time, Target: in.Target,
			Frequency: in.Frequency, Season: in.Season, TimeFormat: in.TimeFormat, Timezone: in.Timezone,
			Encoding: in.Encoding, Decimal: in.Decimal, Sheet: in.Sheet,
			Duplicates: in.Duplicates, Gaps: in.Gaps,
			Schedule: in.Schedule, Missing: in.Missing, Available: in.Available,
			Past: in.Past, Future: in.Future, Static: in.Static, FuturePath: Path(in.FuturePath),
			Holidays: m.Holidays, Smooth: m.Smooth, Signs: m.Signs, Leaders: m.Leaders, Cumulative: switchOf(m.Cumulative),
		},
		Forecast: Forecast{
			Horizon: m.Horizon, Levels: m.Levels, Calibration: m.Calibration,
			Minimum: boundOf(m.Minimum), Maximum: boundOf(m.Maximum), Extrapolate: m.Extrapolate,
			Quantiles: m.Outputs.Quantiles, Above: (*Threshold)(m.Outputs.Above), Reaches: (*Threshold)(m.Outputs.Reaches),
			Total: Total{m.Outputs.Total, m.Outputs.TotalColumn}, Groups: groupsOf(m.Outputs.Groups),
		},
		Model: Model{
			Kind: m.Kind, Network: m.Network, Task: m.Task, Dropout: m.Dropout, DropoutOn: m.DropoutOn, Noise: m.Noise,
			Passes: m.Passes, Variance: m.Variance, Likelihood: m.Likelihood,
			Hidden: m.Hidden, Window: m.Window, Patch: m.Patch,
			Degree: m.Degree, Alpha: m.Alpha, Beta: m.Beta,
		},
		Train: Train{
			Tune: m.Tune, Steps: m.Steps, Epochs: m.Epochs, Pretrain: m.Pretrain, Batch: m.Batch,
			LearningRate: m.LearningRate, Precision: m.Precision, Seed: m.Seed, Threads: m.Threads,
		},
	}
}

// Validate checks the settings by the rules of the packages that use them, and
// says where an impossible one was set. It does not ask for a horizon.
func (c Config) Validate() error {
	options := c.Options()
	options.FuturePath = "" // a saved model may be what names its columns; reading checks it
	if err := cmp.Or(options.Validate(), c.Recipe().Validate()); err != nil {
		return c.Locate(err)
	}
	for i, entry := range c.Evaluate.Compare {
		setting, ok := errors.AsType[*forecast.SettingError](c.With(entry).Recipe().Validate())
		if !ok {
			continue
		}
		name := fmt.Sprintf("evaluate.compare[%d]", i+1)
		if key := join(name, lastPart(setting.Key)); c.Origin(key) != "" {
			return c.Invalidf(key, "%s", setting.Problem)
		}
		return c.Invalidf(name, "%s: %s", setting.Key, setting.Problem)
	}
	return nil
}

// Locate adds to an error about a setting the line or the flag that set it.
// Other errors pass through.
func (c Config) Locate(err error) error {
	if setting, ok := errors.AsType[*forecast.SettingError](err); ok && c.Origin(setting.Key) != "" {
		return c.Invalidf(setting.Key, "%s", setting.Problem)
	}
	if option, ok := errors.AsType[*data.OptionError](err); ok && c.Origin(option.Key) != "" {
		return c.Invalidf(option.Key, "%s", option.Problem)
	}
	return err
}

// Invalidf returns a data.ErrInvalid about a key, with the place that set it.
func (c Config) Invalidf(key, format string, args ...any) error {
	if origin := c.Origin(key); origin != "" {
		key = origin + ": " + key
	}
	return data.Invalidf("%s: %s", key, fmt.Sprintf(format, args...))
}
