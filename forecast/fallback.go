package forecast

import (
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/baseline"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// The methods that stand in for a network, besides the kinds Naive and SeasonalNaive.
const (
	methodConstant     = "constant"
	methodIntermittent = "intermittent"
	methodGroup        = "group-mean"
	methodPanel        = "panel-mean"
)

const (
	leastObserved = 8  // values that a network needs from a series
	leastPoints   = 24 // values that it needs from the whole panel
)

// learnable reports whether a network has anything to add to a series' own past.
func (t traits) learnable() bool { return t.observed >= leastObserved && !t.constant && !t.periodic }

// followsSeason reports whether a series has gone round twice, and its last value does not
// say clearly more than its last season, as it does in a trend.
func followsSeason(values []float64, season, observed int) bool {
	const clearly = 0.5
	return season > 1 && observed >= 2*season && !(window.MeanChange(values[season-1:], 1) < clearly*window.MeanChange(values, season))
}

// simpleMethod returns the method for a series that has values and no network.
func (p *Predictor) simpleMethod(values []float64, t traits) string {
	switch {
	case !p.model.Kind.Network():
		return string(p.model.Kind)
	case t.constant && t.observed > 1:
		return methodConstant
	case t.periodic || followsSeason(values, p.season, t.observed):
		return string(SeasonalNaive)
	}
	return string(Naive)
}

// fillSimple fills a forecast from a baseline or a fallback, with its textbook intervals.
func (p *Predictor) fillSimple(f *Forecast, panel data.Panel, s data.Series, t traits) error {
	horizon := len(f.Mean)
	f.Method, f.paths.lag = p.simpleMethod(s.Values, t), 1
	var mean, variance []float64
	switch {
	case t.observed == 0:
		return p.groups.fill(f, panel, s, p.model.Minimum == nil)
	case p.intermittent(s, t):
		p.fillIntermittent(f, s, t)
		return nil
	case f.Method == string(Polynomial):
		var err error
		curve := baseline.Polynomial{Degree: p.model.Degree, Alpha: p.model.Alpha, Beta: p.model.Beta}
		if mean, variance, err = curve.Forecast(s.Values, horizon); err != nil {
			return data.Invalidf("series %q: %w", s.ID, err)
		}
	case f.Method == string(SeasonalNaive):
		mean, variance = baseline.SeasonalNaive(s.Values, p.season, horizon)
		f.paths.lag = p.season
	default:
		mean, variance = baseline.Naive(s.Values, horizon)
	}
	copy(f.Mean, mean)
	if f.Method != methodConstant {
		copy(f.VarNoise, variance)
	}
	return nil
}
