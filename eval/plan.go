package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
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
	Fits  []Fit

	panel    data.Panel
	position map[string]int  // of each id in the panel
	chosen   map[string]bool // the ids to score; empty means all
	models   []Candidate     // the user's, then the reference baseline if they lack it
	listed   int             // how many are the user's
	baseline int             // index into models; -1 to reconstruct
	horizon  int
	threads  int
}

// A Fit is one training of one model. A fold takes several for each model if
// its series have their cutoffs on different dates.
type Fit struct {
	Model int // index into Backtest.Models; one past the end is the reference baseline
	Fold  int
	group int
}

// An Outcome is what one fit foresaw.
type Outcome struct {
	Model   forecast.Model // with its defaults resolved
	Trials  []Trial
	Curves  [][]float64 // training loss, [member][point]
	Notes   []string
	Lacking int // series left out because their future covariates stop short of the horizon
}

// A Trial is one series' forecast in one fold, beside the truth.
type Trial struct {
	forecast.Forecast
	Actual []float64 // as long as Mean; NaN where unknown
	Window int       // if positive, this is a reconstruction, flattened as [window][position]
	Series int       // index into the panel
	Fold   int
}

// Step returns how many steps element i of the trial lies after Timeline.At(0).
func (t Trial) Step(i int) int {
	if t.Window > 0 {
		return i/t.Window + i%t.Window
	}
	return i
}

// Plan checks the backtest and chooses its cutoffs.
func (b Backtest) Plan(panel data.Panel) (*Plan, error) {
	p := &Plan{panel: panel, position: make(map[string]int, len(panel.Series)), threads: b.threads()}
	for i, s := range panel.Series {
		if _, repeated := p.position[s.ID]; repeated {
			return nil, data.Invalidf("two series have the id %q", s.ID)
		}
		p.position[s.ID] = i
	}
	p.chosen = make(map[string]bool, len(b.Series))
	for _, id := range b.Series {
		p.chosen[id] = true
	}
	if _, err := panel.Select(b.Series...); err != nil {
		return nil, err
	}
	if err := b.check(); err != nil {
		return nil, err
	}
	if err := p.setModels(b); err != nil {
		return nil, err
	}
	if err := p.setFolds(b); err != nil {
		return nil, err
	}
	for model := range p.models {
		for f, fold := range p.Folds {
			for group := range fold.groups {
				p.Fits = append(p.Fits, Fit{Model: model, Fold: f, group: group})
			}
		}
	}
	return p, nil
}

func (b Backtest) check() error {
	switch {
	case len(b.Models) == 0 || len(b.Models) > maxModels:
		return data.Invalidf("evaluate.compare has %d models; give 1 to %d", len(b.Models), maxModels)
	case b.Folds < 0 || b.Folds > maxFolds:
		return data.Invalidf("evaluate.folds is %d; give 1 to %d", b.Folds, maxFolds)
	case b.Split < 0:
		return data.Invalidf("evaluate.split is %d; give the number of rows that train", b.Split)
	case b.Folds > 1 && b.Split > 0:
		return data.Invalidf("evaluate.split makes one fold; remove it, or evaluate.folds")
	case b.Folds > 1 && reconstructs(b.Models[0].Model):
		return data.Invalidf("a reconstruction has one fold; set evaluate.split in place of evaluate.folds")
	}
	first := b.Models[0].Model
	for i, c := range b.Models {
		switch m := c.Model; {
		case reconstructs(m) != reconstructs(first):
			return data.Invalidf("evaluate.compare mixes forecasts with reconstructions, whose scores cannot be compared; give every entry the same task")
		case m.Horizon != first.Horizon || !slices.Equal(m.Levels, first.Levels):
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

func (p *Plan) reconstructs() bool { return reconstructs(p.models[0].Model) }

func (p *Plan) setModels(b Backtest) error {
	p.models, p.listed = slices.Clone(b.Models), len(b.Models)
	first := b.Models[0].Model
	p.baseline = slices.IndexFunc(p.models, func(c Candidate) bool { return c.Model.Kind == forecast.SeasonalNaive })
	if p.baseline < 0 && !p.reconstructs() {
		p.baseline = len(p.models)
		p.models = append(p.models, Candidate{Model: forecast.Model{Kind: forecast.SeasonalNaive, Levels: first.Levels, Minimum: first.Minimum}})
	}
	p.horizon = first.Horizon
	if p.horizon == 0 && b.Split > 0 && !p.reconstructs() {
		for _, s := range p.panel.Series {
			p.horizon = max(p.horizon, len(s.Values)-b.Split, 1)
		}
	}
	if p.horizon == 0 && !p.reconstructs() {
		return &forecast.SettingError{Key: "forecast.horizon", Problem: "a backtest needs the number of steps ahead, or evaluate.split"}
	}
	for i := range p.models {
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
func (p *Plan) Training(fit int) data.Panel {
	fold := p.Folds[p.Fits[fit].Fold]
	if group := fold.groups[p.Fits[fit].group]; group.dated {
		return p.panel.Until(group.cutoff)
	}
	return p.heads(fold)
}

// heads returns each series up to its own cutoff.
func (p *Plan) heads(fold Fold) data.Panel {
	return p.panel.Heads(func(s data.Series) int { return fold.steps[p.position[s.ID]] })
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
		return p.testPart(fit), nil
	}
	past := p.past(fit)
	if fault := p.keepCovered(&past); fault != nil && len(past.Series) == 0 {
		return past, p.Blame(fit, fault)
	}
	return past, nil
}

// Answer forecasts or reconstructs a panel, as the predictor's task is. A
// forecast comes back as a reconstruction whose Window is 0.
func Answer(ctx context.Context, predictor *forecast.Predictor, question data.Panel) ([]forecast.Reconstruction, error) {
	if reconstructs(predictor.Model()) {
		return predictor.Reconstruct(ctx, question)
	}
	forecasts, err := predictor.Predict(ctx, question)
	answers := make([]forecast.Reconstruction, len(forecasts))
	for i, f := range forecasts {
		answers[i].Forecast = f
	}
	return answers, err
}

// Outcome sets the answers to a fit's question beside the truth.
func (p *Plan) Outcome(fit int, predictor *forecast.Predictor, answers []forecast.Reconstruction) Outcome {
	f := p.Fits[fit]
	outcome := Outcome{Model: predictor.Model(), Curves: predictor.Curves(), Notes: predictor.Notes(), Trials: make([]Trial, len(answers))}
	for i, answer := range answers {
		series := p.position[answer.ID]
		if answer.Window == 0 {
			answer.Actual = truthOf(p.panel.Series[series], answer.Forecast, p.Folds[f.Fold].steps[series])
		}
		outcome.Trials[i] = Trial{Forecast: answer.Forecast, Actual: answer.Actual, Window: answer.Window, Series: series, Fold: f.Fold}
	}
	outcome.Lacking = p.Folds[f.Fold].groups[f.group].series - len(answers)
	return outcome
}

// past returns the series that a fit forecasts, each up to its cutoff.
func (p *Plan) past(fit int) data.Panel {
	fold, group := p.Folds[p.Fits[fit].Fold], p.Fits[fit].group
	var past data.Panel
	if fold.groups[group].merged {
		past = p.heads(fold)
	} else {
		past = p.Training(fit)
	}
	past.Series = slices.DeleteFunc(slices.Clone(past.Series), func(s data.Series) bool { return fold.groupOf[p.position[s.ID]] != group })
	return past
}

// keepCovered drops the series whose future covariates stop within the horizon,
// as those of a discontinued item do. They go for every model, so that all are
// scored on the same values. It returns the last reason.
func (p *Plan) keepCovered(past *data.Panel) (fault error) {
	i := slices.IndexFunc(p.models, func(c Candidate) bool { return c.Model.Kind.Network() })
	if i < 0 || len(past.Future) == 0 {
		return nil
	}
	lone := *past
	past.Series = slices.DeleteFunc(past.Series, func(s data.Series) bool {
		lone.Series = []data.Series{s}
		err := p.models[i].Model.CheckFuture(lone)
		if err != nil {
			fault = err
		}
		return err != nil
	})
	return fault
}

// testPart returns what follows the split in the series that a fit reconstructs.
func (p *Plan) testPart(fit int) data.Panel {
	fold := p.Folds[p.Fits[fit].Fold]
	test := data.Panel{IDColumns: p.panel.IDColumns, Frequency: p.panel.Frequency, Season: p.panel.Season}
	for i, s := range p.panel.Series {
		if n := fold.steps[i]; fold.groupOf[i] == p.Fits[fit].group {
			test.Series = append(test.Series, data.Series{ID: s.ID, Keys: s.Keys, Timeline: s.Timeline.Shift(n), Values: s.Values[n:]})
		}
	}
	return test
}

// Blame says in which fit an error arose.
func (p *Plan) Blame(fit int, err error) error {
	f := p.Fits[fit]
	return fmt.Errorf("%s, fold %d of %d: %w", plainLabel(p.models[f.Model]), f.Fold+1, len(p.Folds), err)
}
