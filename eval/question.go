package eval

import (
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
