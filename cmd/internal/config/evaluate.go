package config

import (
	"cmp"
	"reflect"

	"github.com/plume-forecast/plume/forecast"
)

// Evaluate is the evaluate section.
type Evaluate struct {
	Folds   int          `yaml:"folds,omitempty" doc:"Cutoffs to test, a horizon apart." default:"8, or fewer where series are short"`
	Split   int          `yaml:"split,omitempty" doc:"Steps of each series to train on, in place of folds."`
	By      Columns      `yaml:"by,omitempty" doc:"Columns by which to break the scores down."`
	Compare []Comparison `yaml:"compare,omitempty" doc:"The models to compare. An entry has a name, tune and keys of model, or the path of past forecasts." default:"the model, polynomial, seasonal-naive"`
}

// A Comparison is one entry of evaluate.compare.
type Comparison struct {
	Name  string `yaml:"name,omitempty" doc:"The entry's label in the table." default:"its dropout list or kind"`
	Path  Path   `yaml:"path,omitempty" doc:"A file of past forecasts to score in place of a model: unique_id, ds, cutoff and a column for each model, of which name may choose one."`
	Tune  *bool  `yaml:"tune,omitempty" doc:"train.tune, for this entry."`
	Model `yaml:",inline"`
}

// With returns the config with the keys that the entry sets in place of its own, and
// without those that the entry's choice of network or of tuning leaves no meaning.
func (c Config) With(entry Comparison) Config {
	c = c.without(entry)
	if entry.Tune != nil {
		c.Train.Tune = entry.Tune
	}
	model, overrides := reflect.ValueOf(&c.Model).Elem(), reflect.ValueOf(entry.Model)
	for i := range overrides.NumField() {
		if field := overrides.Field(i); !field.IsZero() {
			model.Field(i).Set(field)
		}
	}
	return c
}

func (c Config) without(entry Comparison) Config {
	m, t, asked := &c.Model, &c.Train, Config{Model: entry.Model}.Recipe()
	switch {
	case asked.ChosenNetwork() == forecast.WindowNetwork:
		m.Network, m.Weights, t.Tune = "", "", nil
	case entry.Network == forecast.AnalogNetwork:
		m.Hidden, m.Window, m.Patch, m.DropoutOn, m.Variance, m.Likelihood, t.Pretrain = nil, 0, 0, nil, "", "", 0
	}
	if entry.Tune != nil && !*entry.Tune {
		t.Steps, t.Epochs, t.Batch, t.LearningRate = 0, 0, 0, 0
	}
	if entry.Kind != "" && entry.Kind != cmp.Or(m.Kind, forecast.LSTM) {
		m.Weights = ""
	}
	return c
}

// SetsModel reports whether the entry sets anything of a model.
func (entry Comparison) SetsModel() bool {
	return entry.Tune != nil || !reflect.ValueOf(entry.Model).IsZero()
}
