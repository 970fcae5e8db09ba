// Package family is the interface between package forecast and its families of models. A family is
// one package that implements [Family]; forecast/families.go chooses among them.
//
// Package forecast does the rest for all of them: it checks settings and panels, runs the
// members, cuts a panel into batches, forecasts new items, turns each [predictive.Prediction] into
// bands, samples and totals, and writes the model file.
package family

import (
	"context"
	"encoding/json"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/nn"
)

// A Family makes fitted models, from a panel or from a file.
type Family interface {
	// Plan settles what depends on the data. The same arguments give the same plan on every
	// machine. From is nil, or an earlier model of any family to start from if it suits.
	Plan(ctx context.Context, s Settings, train data.Panel, from Fitted) (Plan, error)
	// Decode undoes [Fitted.Encode]. The settings are valid; the rest may be anything.
	Decode(s Settings, stored Stored) (Fitted, error)
}

// A Plan is a training whose members can be run apart, at once or on different machines.
type Plan interface {
	// Sizes returns the settings that the plan chose.
	Sizes() Sizes
	// Work returns how many members there are to train, perhaps none, and the optimiser steps of each.
	Work() (members, steps int)
	// Train trains one member. It is safe for concurrent use.
	Train(ctx context.Context, task ensemble.Task) (ensemble.Member, error)
	// Assemble makes the model from every member, in order.
	Assemble(members []ensemble.Member) (Fitted, error)
}

// A Fitted model never changes, and is safe for concurrent use. The settings that its methods
// get are those of training, but for Horizon, Levels, Minimum, Maximum, Passes, Seed and Threads.
type Fitted interface {
	// Predict fills one prediction for each series of a batch, whatever the other series are.
	// It may leave a series that has no values, or one, as it is, to be forecast from its group.
	Predict(ctx context.Context, s Settings, batch data.Panel, out []predictive.Prediction) error
	// Horizon returns the most steps that it can forecast, or 0 if there is no limit.
	Horizon() int
	// Notes returns what a user should know about its forecasts, as sentences.
	Notes(s Settings) []string
	// Encode returns the family's part of a model file.
	Encode() (Stored, error)
}

// Stored is a family's part of a model file.
type Stored struct {
	State   json.RawMessage
	Tensors []nn.Tensor
}

// A Follower is a fitted model that can follow a series, one step ahead.
type Follower interface {
	// Follow returns the roller of one stage.
	Follow() Roller
}

// A Roller is shown one stage as it grows.
type Roller interface {
	// Roll fills the moments of the stage's new steps, and names the method.
	Roll(ctx context.Context, s Settings, stage Stage) (method string, err error)
}

// A Stage is a stretch of one series, each step of which is forecast from those before it.
type Stage struct {
	Panel  data.Panel // gives the names of the covariates
	Series data.Series
	Known  int              // the steps that may set a scale or choose a method
	From   int              // the first step to forecast
	End    int              // the length to which the series may grow
	Out    ensemble.Moments // of the steps from From on; a mean is NaN until it is set
}

// A Replayer is a fitted model that can forecast a series from many past cutoffs for less than
// Predict would cost at each, and about as well as if it had not been trained on what followed.
type Replayer interface {
	// Replay fills each request's Out. A series' requests come together, the latest first.
	Replay(ctx context.Context, s Settings, batch data.Panel, requests []Replay) error
}

// A Replay asks for the forecast of a series of a batch, from so many steps before its end.
type Replay struct {
	Series, Back int
	Out          predictive.Prediction
}

// A Reconstructor is a fitted model that gives back the windows that it reads.
type Reconstructor interface {
	Reconstruct(ctx context.Context, s Settings, panel data.Panel) ([]Reconstruction, error)
}

// A Reconstruction is indexed by window·Window + position.
type Reconstruction struct {
	predictive.Prediction
	Actual []float64
}

// Untrained returns the plan of a model that needs no members.
func Untrained(sizes Sizes, model Fitted) Plan { return untrained{sizes, model} }

type untrained struct {
	sizes Sizes
	model Fitted
}

func (u untrained) Sizes() Sizes                               { return u.sizes }
func (untrained) Work() (members, steps int)                   { return 0, 0 }
func (u untrained) Assemble([]ensemble.Member) (Fitted, error) { return u.model, nil }

func (untrained) Train(context.Context, ensemble.Task) (ensemble.Member, error) {
	panic("family: the plan has no members")
}
