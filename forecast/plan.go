package forecast

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/newitem"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/nn"
)

// ErrDiverged is the cause of a training whose loss could not be kept finite.
var ErrDiverged = nn.ErrDiverged

// Fit trains the model on the panel.
func (m Model) Fit(ctx context.Context, train data.Panel) (*Predictor, error) {
	p, err := m.plan(ctx, train)
	if err != nil {
		return nil, err
	}
	members := make([]ensemble.Member, p.Members())
	err = parallel.Share(ctx, len(members), m.Threads, func(ctx context.Context, i, threads int) (err error) {
		members[i], err = p.TrainMember(ctx, ensemble.Task{Member: i, Threads: threads})
		return err
	})
	if err != nil {
		return nil, err
	}
	return p.Assemble(members)
}

// Forecast trains the model on the panel and forecasts each of its series.
func (m Model) Forecast(ctx context.Context, past data.Panel) ([]Forecast, error) {
	if err := cmp.Or(m.CheckFuture(past), m.CheckRanges(RangesOf(past), past), m.CheckMemory(len(past.Series))); err != nil {
		return nil, err
	}
	predictor, err := m.Fit(ctx, past)
	if err != nil {
		return nil, err
	}
	return predictor.Predict(ctx, past)
}

// A plan is a model with every default settled for one panel.
type plan struct {
	training  family.Plan
	untrained Predictor // all of it but what members bring
	progress  *meter
}

func (m Model) plan(ctx context.Context, train data.Panel) (*plan, error) {
	if err := m.checkFit(train); err != nil {
		return nil, err
	}
	var from family.Fitted
	if m.From != nil {
		from = m.From.fitted
	}
	p := Predictor{family: m.family(), frequency: train.Frequency, season: train.SeasonLength(), extent: extentOf(train)}
	p.model = m.withDefaultsFor(p.extent)
	training, err := m.fitter().Plan(ctx, p.settings(), train, from)
	if err != nil {
		return nil, err
	}
	p.model = p.model.sized(training.Sizes())
	p.model.From, p.model.Weights, p.model.Input = nil, nil, withCovariates(p.model.Input, train)
	if m.Task != TaskReconstruct {
		p.groups = newitem.Learn(p.settings(), train)
	}
	if m.Kind.Network() {
		p.ranges = RangesOf(train)
	}
	members, steps := training.Work()
	return &plan{training, p, newMeter(m.Progress, members*steps)}, nil
}

// withCovariates has options that name no covariate name the panel's, so that a model fitted
// in Go can read a file.
func withCovariates(o data.Options, panel data.Panel) data.Options {
	if len(o.Past)+len(o.Future)+len(o.Static) > 0 {
		return o
	}
	names := func(covariates []data.Covariate) (all []string) {
		for _, c := range covariates {
			if all = append(all, c.Name); c.Categories != nil {
				o.Hints.Categorical = append(o.Hints.Categorical, c.Name)
			}
		}
		return all
	}
	o.Past, o.Future, o.Static = names(panel.Past), names(panel.Future), names(panel.Static)
	return o
}

func (p *plan) Members() int {
	members, _ := p.training.Work()
	return members
}

func (p *plan) TrainMember(ctx context.Context, task ensemble.Task) (ensemble.Member, error) {
	task.Advance = p.progress.add
	member, err := p.training.Train(ctx, task)
	if m := p.untrained.model; errors.Is(err, ErrDiverged) {
		err = fmt.Errorf("the member with dropout %v: %w; try a train.learning_rate below %v", m.Dropout[task.Member], err, m.LearningRate)
	}
	return member, err
}

func (p *plan) Assemble(members []ensemble.Member) (_ *Predictor, err error) {
	if len(members) != p.Members() {
		return nil, fmt.Errorf("the plan has %d members, not %d", p.Members(), len(members))
	}
	predictor := p.untrained
	if predictor.fitted, err = p.training.Assemble(members); err != nil {
		return nil, err
	}
	for _, member := range members {
		predictor.curves = append(predictor.curves, member.Curve)
	}
	return &predictor, nil
}
