package family

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// An Explainer is a fitted model that can say why it forecasts what it does.
type Explainer interface {
	// Explain gives the reasons for one series of a panel.
	Explain(ctx context.Context, s Settings, panel data.Panel, series data.Series) (Reasons, error)
}

// Reasons are what a model would have predicted with its drivers, the covariates, the holidays
// and the leaders, at rest over the horizon. A prediction is nil where it would be the true one.
type Reasons struct {
	Drivers  []string
	Without  []*predictive.Prediction // with one driver at rest
	Baseline *predictive.Prediction   // with all at rest
	Like     [][]Analog               // [step], the weightiest first

	History []float64 // the series with all drivers at rest; NaN is a gap
	Periods []int     // the lengths, rising, at which it may repeat
}

// An Analog is a past step that a step ahead is like.
type Analog struct {
	Step  int     // on the forecast's timeline, so -1 is the cutoff
	Share float64 // its attention weight for the mean
}
