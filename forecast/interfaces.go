package forecast

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// A Fitter is a recipe. Fit changes neither the recipe nor the panel.
type Fitter interface {
	Fit(ctx context.Context, train data.Panel) (Forecaster, error)
}

// A Forecaster forecasts the steps that follow the end of each series, in the panel's order.
// A [Predictor] is one, and [New] makes the forecasts of any other.
type Forecaster interface {
	Predict(ctx context.Context, past data.Panel) ([]Forecast, error)
}

// Fitter returns the model as a [Fitter], whose forecasters are of type [*Predictor].
func (m Model) Fitter() Fitter { return modelFitter{m} }

type modelFitter struct{ model Model }

func (f modelFitter) Fit(ctx context.Context, train data.Panel) (Forecaster, error) {
	predictor, err := f.model.Fit(ctx, train)
	if err != nil {
		return nil, err
	}
	return predictor, nil
}
