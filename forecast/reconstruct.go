package forecast

import (
	"context"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
)

// A Reconstruction is what an autoencoder makes of every window of one series. Its slices
// are indexed by window·Window + position, and Timeline.At(window + position) is the time.
type Reconstruction struct {
	Forecast
	Actual []float64 // what was read, after smoothing; NaN where missing
	Window int
}

// Reconstruct rebuilds every window of each series with an autoencoder. A series is first
// smoothed, if the model says so, and keeps the scale that it had in training. One that is
// shorter than a window gets an empty reconstruction.
func (p *Predictor) Reconstruct(ctx context.Context, panel data.Panel) ([]Reconstruction, error) {
	autoencoder, ok := p.fitted.(family.Reconstructor)
	if !ok {
		return nil, require(false, "model.task", "only an autoencoder reconstructs; train one with reconstruct")
	}
	rebuilt, err := autoencoder.Reconstruct(ctx, p.settings(), panel)
	if err != nil {
		return nil, err
	}
	all := make([]Reconstruction, len(rebuilt))
	for i, s := range panel.Series {
		all[i] = Reconstruction{settle(s, rebuilt[i].Prediction, p.model.Levels), rebuilt[i].Actual, p.model.Window}
		all[i].Timeline = s.Timeline.Shift(p.model.Smooth / 2)
	}
	return all, nil
}
