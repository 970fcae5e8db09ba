package eval

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
)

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
	past.Related = past.Series
	past.Series = slices.DeleteFunc(slices.Clone(past.Series), func(s data.Series) bool { return !p.scores(fit, s.ID) })
	return p.covered(p.bridged(past))
}

// bridged returns a panel whose future covariates carry on over their holes within the horizon,
// such as a day on which the shop had no row. Those that stop for good are left so.
func (p *Plan) bridged(past data.Panel) data.Panel {
	past.Series = slices.Clone(past.Series)
	for i := range past.Series {
		s := &past.Series[i]
		s.Future = slices.Clone(s.Future)
		for column, values := range s.Future {
			end := len(values)
			for end > 0 && math.IsNaN(values[end-1]) {
				end--
			}
			if end = min(end, len(s.Values)+p.common.Horizon); end > len(s.Values) && slices.ContainsFunc(values[len(s.Values):end], math.IsNaN) {
				s.Future[column] = carriedOn(values, len(s.Values), end)
			}
		}
	}
	return past
}

// carriedOn returns a copy in which each gap among some steps has the last value before it.
func carriedOn(values []float64, from, to int) []float64 {
	values, last := slices.Clone(values), math.NaN()
	for step, value := range values[:to] {
		if !math.IsNaN(value) {
			last = value
		} else if step >= from {
			values[step] = last
		}
	}
	return values
}

// scores reports whether a fit's forecast of a series or a sum is scored.
func (p *Plan) scores(fit Fit, id string) bool {
	return p.Folds[fit.Fold].trainingOf[p.position[id]] == fit.training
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
