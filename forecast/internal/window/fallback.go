package window

import (
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/rule"
)

// The methods that stand in for a network, besides two of package rule.
const (
	methodConstant     = "constant"
	methodIntermittent = "intermittent"
)

// followsSeason reports whether a series has gone round twice, and its last value does not
// say clearly more than its last season, as it does in a trend.
func followsSeason(values []float64, season, observed int) bool {
	const clearly = 0.5
	return season > 1 && observed >= 2*season && !(MeanChange(values[season-1:], 1) < clearly*MeanChange(values, season))
}

// simpleMethod returns the method for a series that has values and no network.
func simpleMethod(values []float64, season int, t traits) string {
	switch {
	case t.constant && t.Observed > 1:
		return methodConstant
	case t.periodic || followsSeason(values, season, t.Observed):
		return rule.SeasonalNaive
	}
	return rule.Naive
}

// fallBack fills a prediction for a series that has values, without the networks.
func (m *model) fallBack(p *predictive.Prediction, s family.Settings, series data.Series, t traits) (err error) {
	p.Rounded = s.Counts(t.Traits)
	switch method := simpleMethod(series.Values, s.Season, t); {
	case m.intermittent(s, series, t):
		fillIntermittent(p, s, series, t)
	case method == methodConstant:
		err = rule.Fill(p, rule.Naive, s, series)
		p.Method = method
		clear(p.VarNoise)
	default:
		err = rule.Fill(p, method, s, series)
	}
	// A last value at the floor says little, and must not leave a band of no width.
	p.KeepMoments = slices.Min(p.Mean) > p.Floor
	return err
}
