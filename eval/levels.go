package eval

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast"
)

// keepLevels gives each forecast exactly the result's intervals, with NaN for those that
// an issued or a point forecast lacks.
func (e *Evaluation) keepLevels(levels []float64) {
	var none []float64
	points := e.onlyPoints()
	for _, forecasts := range e.Forecasts {
		for i := range forecasts {
			f := &forecasts[i]
			if points {
				f.Forecast = forecast.Forecast{ID: f.ID, Timeline: f.Timeline, Mean: f.Mean}
			}
			switch {
			case slices.EqualFunc(f.Intervals, levels, func(band forecast.Interval, level float64) bool { return band.Level == level }):
			case f.hasDistribution():
				f.Forecast = f.WithLevels(levels)
			default:
				if len(none) < len(f.Actual) {
					none = unknown(len(f.Actual))
				}
				f.Intervals = pickBands(f.Intervals, levels, none)
			}
		}
	}
}

// onlyPoints reports whether a model that is not plume's gave no spread anywhere.
func (e *Evaluation) onlyPoints() bool {
	spreads := func(f FoldForecast) bool {
		return floats.Sum(f.VarDropout)+floats.Sum(f.VarMembers)+floats.Sum(f.VarNoise) > 0 ||
			slices.ContainsFunc(f.Intervals, func(band forecast.Interval) bool { return !slices.Equal(band.Lo, band.Hi) })
	}
	return e.Model.Kind == "" && !slices.ContainsFunc(e.Forecasts, func(own []FoldForecast) bool { return slices.ContainsFunc(own, spreads) })
}

func pickBands(own []forecast.Interval, levels, none []float64) []forecast.Interval {
	bands := make([]forecast.Interval, len(levels))
	for k, level := range levels {
		bands[k] = forecast.Interval{Level: level, Lo: none, Hi: none}
		if i := slices.IndexFunc(own, func(band forecast.Interval) bool { return band.Level == level }); i >= 0 {
			bands[k] = own[i]
		}
	}
	return bands
}
