// Package friend lends package distributed the unexported parts of package forecast that it
// needs. Its types are not named here, since package forecast imports this one.
package friend

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
)

// Package forecast sets these.
var (
	// Plan returns the plan of a forecast.Model.
	Plan func(ctx context.Context, model any, train data.Panel) (any, error)
	// Form returns where a *forecast.Forecast keeps its form.
	Form func(forecast any) **family.Form
)
