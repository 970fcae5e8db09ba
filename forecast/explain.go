package forecast

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
)

// An Explanation splits a forecast's means among its drivers: the covariates, the holidays and the
// series that lead it. At each step the baseline and the effects add up to the mean.
type Explanation struct {
	// Baseline is the mean with every driver at rest: flags off, no holidays, and any other
	// covariate at the series' median, or its commonest category, over the last year.
	Baseline []float64
	// Trend is the baseline averaged over its seasons. [Explanation.Season] is the rest.
	Trend   []float64
	Effects []Effect
	Like    [][]Analog // [step]: up to three, the weightiest first
}

// An Effect is what the mean would lose at each step if one driver were at rest. What drivers do
// only together is shared among them by the sizes of their effects.
type Effect struct {
	Name   string
	Values []float64
}

// An Analog is a past step that a step ahead is like. Its time is the forecast's Timeline.At(Step),
// and Share is its attention weight for the mean, from 0 to 1.
type Analog = family.Analog

func (m Model) checkExplain() error {
	if !m.Explain {
		return nil
	}
	return m.needNetwork("an explanation", AnalogNetwork)
}

// explain gives the reasons for a forecast of a series of the batch.
func (p *Predictor) explain(ctx context.Context, s family.Settings, batch data.Panel, series data.Series, mean []float64) (*Explanation, error) {
	reasons, err := p.fitted.(family.Explainer).Explain(ctx, s, batch, series)
	if err != nil {
		return nil, err
	}
	means := map[*predictive.Prediction][]float64{nil: mean}
	for _, other := range append(reasons.Without, reasons.Baseline) {
		if means[other] == nil {
			f, err := p.finish(s, batch, series, *other)
			if means[other] = f.Mean; err != nil {
				return nil, err
			}
		}
	}
	e := &Explanation{Baseline: slices.Clone(means[reasons.Baseline]), Like: reasons.Like}
	for i, name := range reasons.Drivers {
		e.Effects = append(e.Effects, Effect{name, floats.SubTo(make([]float64, len(mean)), mean, means[reasons.Without[i]])})
	}
	for step := range mean {
		e.balance(step, mean[step])
		if series.IsClosed(len(series.Values) + step) {
			e.Like[step] = nil
		}
	}
	e.findTrend(series, reasons)
	return e, nil
}

// findTrend takes a closed step for a gap, and gives it no trend.
func (e *Explanation) findTrend(series data.Series, reasons family.Reasons) {
	open := slices.Clone(e.Baseline)
	for step := range open {
		if series.IsClosed(len(series.Values) + step) {
			open[step] = math.NaN()
		}
	}
	e.Trend = trendOf(reasons.History, open, reasons.Periods)
	for step, value := range open {
		if math.IsNaN(value) {
			e.Trend[step] = e.Baseline[step]
		}
	}
}

// Season returns what the seasons add to the trend at each step, to give the baseline.
func (e *Explanation) Season() []float64 {
	return floats.SubTo(make([]float64, len(e.Baseline)), e.Baseline, e.Trend)
}

// balance makes the baseline and the effects of a step add up to the mean.
func (e *Explanation) balance(step int, mean float64) {
	rest, size := mean-e.Baseline[step], 0.0
	for _, effect := range e.Effects {
		rest, size = rest-effect.Values[step], size+math.Abs(effect.Values[step])
	}
	if size == 0 {
		e.Baseline[step] = mean
		return
	}
	for _, effect := range e.Effects {
		effect.Values[step] += rest * math.Abs(effect.Values[step]) / size
	}
}

// total returns the explanation of the sum of the first steps.
func (e *Explanation) total(steps int) *Explanation {
	if e == nil {
		return nil
	}
	sum := &Explanation{Baseline: []float64{floats.Sum(e.Baseline[:steps])}, Trend: []float64{floats.Sum(e.Trend[:steps])}, Like: make([][]Analog, 1)}
	for _, effect := range e.Effects {
		sum.Effects = append(sum.Effects, Effect{effect.Name, []float64{floats.Sum(effect.Values[:steps])}})
	}
	return sum
}

// SumExplanations returns the explanation of a sum of forecasts that one predictor made of the
// same steps. It is nil if any part is.
func SumExplanations(parts ...*Explanation) *Explanation {
	if len(parts) == 0 || slices.Contains(parts, nil) {
		return nil
	}
	steps := len(parts[0].Baseline)
	sum := &Explanation{Baseline: make([]float64, steps), Trend: make([]float64, steps), Like: make([][]Analog, steps)}
	for _, effect := range parts[0].Effects {
		sum.Effects = append(sum.Effects, Effect{effect.Name, make([]float64, steps)})
	}
	for _, part := range parts {
		floats.Add(sum.Baseline, part.Baseline)
		floats.Add(sum.Trend, part.Trend)
		for i, effect := range part.Effects {
			floats.Add(sum.Effects[i].Values, effect.Values)
		}
	}
	return sum
}
