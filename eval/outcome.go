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

// HasDistribution reports whether the forecast has more than a mean and bands.
func (f FoldForecast) HasDistribution() bool {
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

// Question returns the panel that a fit's predictor is to forecast or reconstruct.
// It may have no series.
func (p *Plan) Question(fit int) (data.Panel, error) {
	if p.reconstructs() {
		return p.testPart(p.Fits[fit]), nil
	}
	past, err := p.past(p.Fits[fit])
	if err != nil {
		return past, p.Blame(fit, err)
	}
	return past, nil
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

// past returns the series that a fit forecasts, each up to its cutoff. Sums need them all.
func (p *Plan) past(fit Fit) (past data.Panel, err error) {
	if p.grouped() {
		h, err := p.hierarchyAt(fit)
		if err != nil {
			return past, err
		}
		return h.Question(), nil
	}
	fold := p.Folds[fit.Fold]
	if fold.trainings[fit.training].merged {
		past = p.heads(fold)
	} else {
		past = p.training(fit)
	}
	past.Series = slices.DeleteFunc(slices.Clone(past.Series), func(s data.Series) bool { return fold.trainingOf[p.position[s.ID]] != fit.training })
	return p.covered(past)
}

// covered deletes the series whose future covariates stop within the horizon, as a discontinued
// item's do. They go for every model, so that all are scored on the same values.
func (p *Plan) covered(past data.Panel) (_ data.Panel, err error) {
	for _, c := range p.models {
		model, ours := c.recipe()
		if !ours || len(past.Future) == 0 || len(past.Series) == 0 {
			continue
		}
		lone := past
		past.Series = slices.DeleteFunc(past.Series, func(s data.Series) bool {
			lone.Series = []data.Series{s}
			err = model.CheckFuture(lone)
			return err != nil
		})
		if len(past.Series) == 0 {
			return past, err
		}
	}
	return past, nil
}

// testPart returns what follows the split in the series that a fit reconstructs.
func (p *Plan) testPart(fit Fit) data.Panel {
	fold := p.Folds[fit.Fold]
	test := data.Panel{IDColumns: p.panel.IDColumns, Frequency: p.panel.Frequency, Season: p.panel.Season}
	for i, s := range p.panel.Series {
		if n := fold.steps[i]; fold.trainingOf[i] == fit.training {
			test.Series = append(test.Series, data.Series{ID: s.ID, Keys: s.Keys, Timeline: s.Timeline.Shift(n), Values: s.Values[n:]})
		}
	}
	return test
}
