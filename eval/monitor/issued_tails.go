package monitor

import (
	"slices"

	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

// Tails is [forecast.Table.Tails] for the distribution that a series' published bands belong to.
// Own is the forecast that it was issued from.
func (f *Issued) Tails(t forecast.Table, own forecast.Forecast, series, step int) (cells []float64) {
	factors := make([]float64, len(f.Levels))
	if f.factorsOf(factors, series, step); !slices.ContainsFunc(factors, func(factor float64) bool { return factor != 1 }) {
		return t.Tails(own, step)
	}
	d := calibrate.Stretched{
		Own: f.own(series, step), OwnQuantile: func(p float64) float64 { return own.Quantile(step, p) },
		Levels: f.Levels, Factors: factors, Support: f.Series[series].support(),
	}
	for _, p := range t.Quantiles {
		cells = append(cells, d.Quantile(p))
	}
	if t.Above == nil {
		return cells
	}
	const halvings = 20
	atMost, above := 0.0, 1.0
	for range halvings {
		if p := (atMost + above) / 2; d.Quantile(p) <= *t.Above {
			atMost = p
		} else {
			above = p
		}
	}
	return append(cells, 1-above)
}
