package eval

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// An Outcome is what one fit foresaw.
type Outcome struct {
	Model     forecast.Model // with its defaults resolved
	Forecasts []FoldForecast
	Curves    [][]float64 // training loss, [member][point]
	Notes     []string
	Uncovered int // series left out because their future covariates stop short of the horizon

	err error // of reconciling; [Plan.Score] returns it
}

// A FoldForecast is one series' forecast in one fold, beside the truth.
type FoldForecast struct {
	forecast.Forecast
	Actual []float64 // [step]; NaN where there is nothing to score
	Window int       // if positive, this is a reconstruction, flattened as [window][position]
	Series int       // index into the panel
	Fold   int
}

// Step returns how many steps element i lies after Timeline.At(0).
func (f FoldForecast) Step(i int) int {
	if f.Window > 0 {
		return i/f.Window + i%f.Window
	}
	return i
}

// hasDistribution reports whether the forecast has more than a mean and bands.
func (f FoldForecast) hasDistribution() bool {
	return min(len(f.VarDropout), len(f.VarMembers), len(f.VarNoise)) >= len(f.Actual)
}

// Predict forecasts the series that a fit answers for, with the predictor that it
// trained. It puts [Plan.Question] to the predictor, and its answers to [Plan.Outcome].
func (p *Plan) Predict(ctx context.Context, fit int, predictor *forecast.Predictor) (Outcome, error) {
	question, err := p.Question(fit)
	if err != nil {
		return Outcome{}, err
	}
	answers, err := Answer(ctx, predictor, question)
	if err != nil {
		return Outcome{}, p.Blame(fit, err)
	}
	return p.Outcome(fit, predictor, answers), nil
}

// Answer forecasts or reconstructs a panel, as the predictor's task is. A
// forecast comes back as a reconstruction whose Window is 0.
func Answer(ctx context.Context, predictor *forecast.Predictor, question data.Panel) ([]forecast.Reconstruction, error) {
	if reconstructs(predictor.Model()) {
		return predictor.Reconstruct(ctx, question)
	}
	predictor, err := extrapolating(predictor)
	if err != nil {
		return nil, err
	}
	forecasts, err := predictor.Predict(ctx, question)
	answers := make([]forecast.Reconstruction, len(forecasts))
	for i, f := range forecasts {
		answers[i].Forecast = f
	}
	return answers, err
}

// extrapolating lets a predictor take any covariate, since what happened is to be scored however unusual it was.
func extrapolating(p *forecast.Predictor) (*forecast.Predictor, error) {
	return p.With(func(m *forecast.Model) { m.Extrapolate = true })
}

// Outcome sets the answers to a fit's question beside the truth.
func (p *Plan) Outcome(fit int, predictor *forecast.Predictor, answers []forecast.Reconstruction) Outcome {
	f := p.Fits[fit]
	outcome := p.newOutcome(f, len(answers))
	if p.reconstructs() {
		for i, answer := range answers {
			outcome.Forecasts[i] = FoldForecast{Forecast: answer.Forecast, Actual: answer.Actual, Window: answer.Window, Series: p.position[answer.ID], Fold: f.Fold}
		}
	} else {
		forecasts := make([]forecast.Forecast, len(answers))
		for i, answer := range answers {
			forecasts[i] = answer.Forecast
		}
		outcome = p.outcomeOf(context.Background(), f, forecasts)
	}
	outcome.describe(predictor)
	return outcome
}

func (p *Plan) outcomeOf(ctx context.Context, fit Fit, forecasts []forecast.Forecast) Outcome {
	forecasts, err := p.reconciled(ctx, fit, forecasts)
	outcome := p.newOutcome(fit, len(forecasts))
	for i, f := range forecasts {
		outcome.Forecasts[i] = p.besideTruth(fit.Fold, f)
	}
	outcome.err = err
	return outcome
}

func (p *Plan) newOutcome(fit Fit, forecasts int) Outcome {
	return Outcome{Forecasts: make([]FoldForecast, forecasts), Uncovered: p.Folds[fit.Fold].trainings[fit.training].series - forecasts}
}

func (o *Outcome) describe(predictor *forecast.Predictor) {
	o.Model, o.Curves, o.Notes = predictor.Model(), predictor.Curves(), predictor.Notes()
}

// besideTruth adds the values to score. A forecast starts before its fold's cutoff
// if the series had no value there, and those steps are not scored.
func (p *Plan) besideTruth(fold int, f forecast.Forecast) FoldForecast {
	series := p.position[f.ID]
	s, first := p.panel.Series[series], p.Folds[fold].steps[series]
	result := FoldForecast{Forecast: f, Series: series, Fold: fold}
	start, _ := s.Timeline.Index(f.Timeline.At(0))
	if end := start + p.horizon; start >= first && end <= len(s.Values) && len(p.incumbents) == 0 {
		result.Actual = s.Values[start:end:end]
		return result
	}
	result.Actual = unknown(p.horizon)
	for step := max(start, first); step < min(start+p.horizon, len(s.Values)); step++ {
		if p.allIssued(series, first, step) {
			result.Actual[step-start] = s.Values[step]
		}
	}
	return result
}

func unknown(steps int) []float64 { return slices.Repeat([]float64{math.NaN()}, steps) }
