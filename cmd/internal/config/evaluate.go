package config

import "reflect"

// Evaluate is the evaluate section.
type Evaluate struct {
	Folds   int          `yaml:"folds,omitempty" doc:"Cutoffs to test, a horizon apart." default:"8, or fewer where series are short"`
	Split   int          `yaml:"split,omitempty" doc:"The rows of each series that train, in place of folds."`
	By      Columns      `yaml:"by,omitempty" doc:"Id columns, or columns with one value for each series, to break the scores down by. Size and how often a series sells are always among them."`
	Compare []Comparison `yaml:"compare,omitempty" doc:"The models to compare. Each entry takes a name and any keys of model, which it overrides, or the path of past forecasts. The best simple rule is added." default:"the model, polynomial, seasonal-naive"`
}

// A Comparison is one entry of evaluate.compare.
type Comparison struct {
	Name  string `yaml:"name,omitempty" doc:"The entry's label in the table." default:"its dropout list or kind"`
	Path  Path   `yaml:"path,omitempty" doc:"A file of past forecasts to score in place of a model: unique_id, ds, cutoff and a column for each model, of which name may choose one."`
	Model `yaml:",inline"`
}

// With returns the config with the keys that the entry sets in place of its model's.
func (c Config) With(entry Comparison) Config {
	model, overrides := reflect.ValueOf(&c.Model).Elem(), reflect.ValueOf(entry.Model)
	for i := range overrides.NumField() {
		if field := overrides.Field(i); !field.IsZero() {
			model.Field(i).Set(field)
		}
	}
	return c
}

// SetsModel reports whether the entry sets any key of model.
func (entry Comparison) SetsModel() bool { return !reflect.ValueOf(entry.Model).IsZero() }
