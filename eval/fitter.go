package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// run fits a recipe in every fold, in this process.
func (p *Plan) run(ctx context.Context, label string, fitter forecast.Fitter) (*Evaluation, error) {
	e := p.newEvaluation()
	for _, fit := range p.fitsOf(0) {
		outcome, err := p.fitAndPredict(ctx, fitter, fit)
		if err != nil {
			return nil, p.blame(label, fit, err)
		}
		e.gather(outcome)
	}
	return e, nil
}

func (p *Plan) fitAndPredict(ctx context.Context, fitter forecast.Fitter, fit Fit) (Outcome, error) {
	past, err := p.past(fit)
	if err != nil {
		return Outcome{}, err
	}
	forecaster, err := fitter.Fit(ctx, p.training(fit))
	if predictor, ok := forecaster.(*forecast.Predictor); ok && err == nil {
		forecaster, err = extrapolating(predictor)
	}
	if err != nil {
		return Outcome{}, err
	}
	forecasts, err := forecaster.Predict(ctx, past)
	if err != nil {
		return Outcome{}, err
	}
	if len(forecasts) != len(past.Series) {
		return Outcome{}, fmt.Errorf("%d forecasts came back for %d series", len(forecasts), len(past.Series))
	}
	for i, f := range forecasts {
		s := past.Series[i]
		if err := p.checkForecast(s, f); err != nil {
			return Outcome{}, err
		}
		forecasts[i].ID, forecasts[i].Timeline = s.ID, s.Timeline.Shift(len(s.Values))
	}
	outcome := p.outcomeOf(ctx, fit, forecasts)
	if predictor, ok := forecaster.(*forecast.Predictor); ok {
		outcome.describe(predictor)
	}
	return outcome, cmp.Or(outcome.err, ctx.Err())
}

func (p *Plan) checkForecast(s data.Series, f forecast.Forecast) error {
	short := func(band forecast.Interval) bool { return min(len(band.Lo), len(band.Hi)) < p.horizon }
	switch {
	case f.ID != "" && f.ID != s.ID:
		return fmt.Errorf("the forecast of %q came back in the place of %q", f.ID, s.ID)
	case len(f.Mean) < p.horizon || slices.ContainsFunc(f.Intervals, short):
		return fmt.Errorf("the forecast of %q is shorter than the horizon of %d", s.ID, p.horizon)
	case slices.ContainsFunc(f.Mean[:p.horizon], func(mean float64) bool { return !known(mean) || math.IsInf(mean, 0) }):
		return fmt.Errorf("the forecast of %q is not a number at every step", s.ID)
	}
	return nil
}
