// Package record holds the types that a nightly store's objects are made of.
//
// They are the store's format, and so stand apart from the types that plume computes with. A
// field may be added if its zero value reads earlier stores rightly; any other change needs a
// new [store.Format], with the old decoder kept. Only times, frequencies and timelines are
// stored in the text forms that package data gives them.
package record

import (
	"context"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// A Run is the record of one run, with all that its replay needs.
type Run struct {
	Summary
	Time    time.Time `json:"time,omitzero"`
	Version string    `json:"version"`
	Source  string    `json:"source"` // the data's name, without its folder
	Config  string    `json:"config"` // as YAML, without locations and threads
	// ConfigChanged says that the run before had another.
	ConfigChanged bool `json:"config_changed,omitempty"`
	// Warnings holds those that the user has had, so that the next run does not repeat them.
	Warnings []string `json:"warnings,omitempty"`

	Predictor  Model         `json:"predictor"`
	Prediction Prediction    `json:"prediction"`
	History    store.History `json:"history"`
	Forecasts  Forecasts     `json:"sheet"`                  // the key that format 1 gave them
	Table      store.Ref     `json:"table,omitempty"`        // published in place of Forecasts, if there is one
	Ledger     int           `json:"ledger_begun,omitempty"` // see Book.Begun
}

// Needs lists the objects that the run's replay reads.
func (r Run) Needs() []store.Ref {
	return named(slices.Concat(r.History.Needs(), r.Forecasts.Needs(), []store.Ref{r.Predictor.Object, r.Table}))
}

// named leaves out the objects that are not there: a repair blanks the names of those that were damaged.
func named(refs []store.Ref) []store.Ref {
	return slices.DeleteFunc(refs, func(ref store.Ref) bool { return ref == "" })
}

// Whole reports whether the run has its model, its history and its forecasts.
func (r Run) Whole() bool {
	return r.Predictor.Object != "" && r.History.Base != "" && r.Forecasts.Heads != ""
}

// Origin returns the run that made the forecast.
func (r Run) Origin() int {
	if r.RolledBackTo > 0 {
		return r.RolledBackTo
	}
	return r.Run
}

// A Model is a stored predictor.
type Model struct {
	Object  store.Ref `json:"object"` // a model file, which has a format of its own
	Run     int       `json:"run"`
	Through data.Time `json:"through"` // the last step that it learned from
	// Recipe and Inputs are digests of how it was trained, and of what it reads and writes.
	Recipe string `json:"recipe"`
	Inputs string `json:"inputs"`
	Warm   int    `json:"warm"` // trainings since it was last made from new weights
	// AutoSteps says that the config left the length of training to the data.
	AutoSteps bool `json:"auto_steps,omitempty"`
	// Rule describes the simple rule that it is, where one stands in for the recipe's model.
	Rule string `json:"rule,omitempty"`
	// Format is that of the store when the model was trained; 0 for format 1.
	Format int `json:"format,omitempty"`
}

// Prediction holds the settings that change a forecast without training.
type Prediction struct {
	Levels     []float64 `json:"levels"`
	Minimum    string    `json:"minimum,omitempty"` // text, since JSON has no -Inf
	Maximum    string    `json:"maximum,omitempty"`
	Cumulative *bool     `json:"cumulative,omitempty"`
	Passes     *int      `json:"passes"`
	Outputs    Outputs   `json:"outputs,omitzero"`
	Wide       bool      `json:"wide,omitempty"` // a file gets a column for each step
}

// Put stores a run or a state.
func Put[T Run | State](ctx context.Context, to *store.Store, value T) (store.Ref, error) {
	return to.Encode(ctx, func(e *store.Encoder) { e.JSON(value) })
}

// Get reads a run or a state.
func Get[T Run | State](ctx context.Context, from *store.Store, ref store.Ref) (value T, err error) {
	err = from.Decode(ctx, ref, func(d *store.Decoder) { d.JSON(&value) })
	return value, err
}
