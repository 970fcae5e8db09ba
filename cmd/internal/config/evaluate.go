package config

import "reflect"

// Evaluate is the evaluate section.
type Evaluate struct {
	Folds   int          `yaml:"folds,omitempty" doc:"Cutoffs to test, a horizon apart." default:"3"`
	Split   int          `yaml:"split,omitempty" doc:"The rows of each series that train, in place of folds."`
	Compare []Comparison `yaml:"compare,omitempty" doc:"The models to compare. Each entry takes a name and any keys of model, which it overrides." default:"the model, polynomial, seasonal-naive"`
}

// A Comparison is one entry of evaluate.compare.
type Comparison struct {
	Name  string `yaml:"name,omitempty" doc:"The entry's label in the table." default:"its dropout list or kind"`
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
