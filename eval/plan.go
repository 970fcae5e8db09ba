package eval

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// Limits far above real use, past which a backtest is refused.
const (
	maxFolds  = 1000
	maxModels = 100
)

// A Plan is a backtest laid out as independent fits. The same backtest and
// panel always give the same plan. It is safe for concurrent use.
type Plan struct {
	Folds []Fold // from the earliest cutoff to the latest
	// Fits are those of the candidates that are a [forecast.Model]. The other
	// candidates and the simple rules are left to [Plan.Score].
	Fits []Fit

	source, panel data.Panel // as it was given; with its sums
	hierarchy     *reconcile.Hierarchy
	table         forecast.Table
	position      map[string]int  // of each id in the panel
	chosen        map[string]bool // the ids to score; empty means all
	models        []Candidate
	common        forecast.Model // what the models share: the horizon, the levels, the minimum and the task
	incumbents    []*incumbent
	by            []Grouping
	horizon       int
	threads       int
}

// A Fit is one training of one model. A fold takes several for each model if
// its series have their cutoffs on different dates.
type Fit struct {
	Model    int // index into Backtest.Models
	Fold     int
	training int
}

// Plan checks the backtest and chooses its cutoffs.
func (b Backtest) Plan(panel data.Panel) (*Plan, error) {
	p := &Plan{source: panel, by: b.By, threads: b.threads()}
	if err := b.checkFolds(); err != nil {
		return nil, err
	}
	if err := b.checkModels(); err != nil {
		return nil, err
	}
	if err := p.setModels(b); err != nil {
		return nil, err
	}
	if err := p.setPanel(b); err != nil {
		return nil, err
	}
	if err := p.indexIssued(); err != nil {
		return nil, err
	}
	if err := p.setFolds(b); err != nil {
		return nil, err
	}
	for model, c := range p.models {
		if !c.external() {
			p.Fits = append(p.Fits, p.fitsOf(model)...)
		}
	}
	return p, nil
}

func (p *Plan) fitsOf(model int) (fits []Fit) {
	for f, fold := range p.Folds {
		for t, training := range fold.trainings {
			if training.series > 0 {
				fits = append(fits, Fit{Model: model, Fold: f, training: t})
			}
		}
	}
	return fits
}

// firstModel returns the first candidate that is one of plume's models, or the zero model.
func (b Backtest) firstModel() forecast.Model {
	for _, c := range b.Models {
		if model, ok := c.recipe(); ok {
			return model
		}
	}
	return forecast.Model{}
}

// recipe returns the model of a candidate that is one of plume's, fitted or not.
func (c Candidate) recipe() (forecast.Model, bool) {
	if f, ok := c.Fitter.(fitted); ok {
		if predictor, ok := f.forecaster.(*forecast.Predictor); ok {
			return predictor.Model(), true
		}
	}
	return c.Model, !c.external()
}

func (b Backtest) checkFolds() error {
	switch {
	case b.Folds < 0 || max(b.Folds, len(b.Cutoffs)) > maxFolds:
		return data.Invalidf("evaluate.folds is %d; give 1 to %d", cmp.Or(b.Folds, len(b.Cutoffs)), maxFolds)
	case b.Split < 0:
		return data.Invalidf("evaluate.split is %d; give the number of rows that train", b.Split)
	case b.Folds > 1 && b.Split > 0:
		return data.Invalidf("evaluate.split makes one fold; remove it, or evaluate.folds")
	case len(b.Cutoffs) > 0 && b.Folds+b.Split > 0:
		return data.Invalidf("the backtest has its cutoffs; remove Folds and Split")
	case max(b.Folds-1, len(b.Cutoffs)) > 0 && reconstructs(b.firstModel()):
		return data.Invalidf("a reconstruction has one fold; set evaluate.split in place of evaluate.folds")
	}
	return nil
}

func (b Backtest) checkModels() error {
	if len(b.Models) == 0 || len(b.Models) > maxModels {
		return data.Invalidf("evaluate.compare has %d models; give 1 to %d", len(b.Models), maxModels)
	}
	first := b.firstModel()
	for i, c := range b.Models {
		switch m := c.Model; {
		case reconstructs(m) != reconstructs(first):
			return data.Invalidf("evaluate.compare mixes forecasts with reconstructions, whose scores cannot be compared; give every entry the same task")
		case !c.external() && (b.Horizon == 0 && m.Horizon != first.Horizon || !slices.Equal(m.Levels, first.Levels)):
			return data.Invalidf("the models compared must have the same horizon and levels")
		case slices.Contains([]string{"unique_id", "ds", "cutoff", "y"}, c.Name):
			return data.Invalidf("evaluate.compare: the name %q is a column of the backtest; choose another", c.Name)
		case c.Name != "" && slices.ContainsFunc(b.Models[:i], func(other Candidate) bool { return other.Name == c.Name }):
			return data.Invalidf("evaluate.compare has two entries named %q; rename one", c.Name)
		}
	}
	return nil
}

func reconstructs(m forecast.Model) bool { return m.Task == forecast.TaskReconstruct }

func (p *Plan) reconstructs() bool { return reconstructs(p.common) }

func (p *Plan) setModels(b Backtest) error {
	p.models, p.common = slices.Clone(b.Models), b.firstModel()
	p.horizon = cmp.Or(b.Horizon, p.common.Horizon)
	if p.horizon == 0 && b.Split > 0 && !p.reconstructs() {
		for _, s := range p.source.Series {
			p.horizon = max(p.horizon, len(s.Values)-b.Split, 1)
		}
	}
	if p.horizon <= 0 && !p.reconstructs() {
		return &forecast.SettingError{Key: "forecast.horizon", Problem: "a backtest needs the number of steps ahead, or evaluate.split"}
	}
	p.common.Horizon, p.common.Threads = p.horizon, p.threads
	for i, c := range p.models {
		if c.external() {
			continue
		}
		p.models[i].Model.Horizon = p.horizon
		if err := p.models[i].Model.Validate(); err != nil {
			return err
		}
	}
	return nil
}

// Model returns the recipe of a fit.
func (p *Plan) Model(fit int) forecast.Model { return p.models[p.Fits[fit].Model].Model }

// Training returns the data on which a fit trains.
func (p *Plan) Training(fit int) data.Panel { return p.training(p.Fits[fit]) }

func (p *Plan) training(fit Fit) data.Panel {
	fold := p.Folds[fit.Fold]
	if t := fold.trainings[fit.training]; t.dated {
		return p.source.Until(t.cutoff)
	}
	return p.heads(fold)
}

// heads returns each series up to its own cutoff.
func (p *Plan) heads(fold Fold) data.Panel {
	return p.source.Heads(func(s data.Series) int { return fold.steps[p.position[s.ID]] })
}

// Blame says in which fit an error arose.
func (p *Plan) Blame(fit int, err error) error {
	f := p.Fits[fit]
	return p.blame(plainLabel(p.models[f.Model]), f, err)
}

func (p *Plan) blame(label string, fit Fit, err error) error {
	return fmt.Errorf("%s, fold %d of %d: %w", label, fit.Fold+1, len(p.Folds), err)
}
