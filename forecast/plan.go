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
	p, err := m.Plan(ctx, train)
	if err != nil {
		return nil, err
	}
	members := make([]ensemble.Member, p.Members())
	err = parallel.Share(ctx, len(members), m.Threads, func(ctx context.Context, i, threads int) (err error) {
		members[i], err = p.train(ctx, ensemble.Task{Member: i, Threads: threads})
		return err
	})
	if err != nil {
		return nil, err
	}
	return p.assemble(members)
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

// A Plan is [Model.Fit] taken apart. Its members can be trained on different machines of one
// release, since the same model and panel give the same plan.
type Plan struct {
	training  family.Plan
	untrained Predictor // all of it but what members bring
	progress  *meter
}

// Checkpoints lets a member's training stop and resume, with the same result bit for bit.
type Checkpoints = ensemble.Checkpoints

// Plan settles the model's defaults for a panel and prepares its series.
func (m Model) Plan(ctx context.Context, train data.Panel) (*Plan, error) {
	if err := m.checkFit(train); err != nil {
		return nil, err
	}
	var from family.Fitted
	if m.From != nil {
		from = m.From.fitted
	}
	p := Predictor{model: m.withDefaults(), family: m.family(), frequency: train.Frequency, season: train.SeasonLength(), extent: extentOf(train)}
	training, err := m.fitter().Plan(ctx, p.settings(), m.withIncrements(train), from)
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
	return &Plan{training, p, newMeter(m.Progress, members*steps)}, nil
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

// Members returns the number of networks to train, which may be 0.
func (p *Plan) Members() int {
	members, _ := p.training.Work()
	return members
}

// TrainMember trains one member, from 0 to below [Plan.Members], and encodes it. It is safe for concurrent use.
func (p *Plan) TrainMember(ctx context.Context, member int, checkpoints Checkpoints) ([]byte, error) {
	trained, err := p.train(ctx, ensemble.Task{Member: member, Threads: p.untrained.model.Threads, Checkpoints: checkpoints})
	if err != nil {
		return nil, err
	}
	return trained.Encode()
}

// Assemble makes the predictor from every trained member, in order.
func (p *Plan) Assemble(encoded [][]byte) (_ *Predictor, err error) {
	members := make([]ensemble.Member, len(encoded))
	for i := range members {
		if members[i], err = ensemble.DecodeMember(encoded[i]); err != nil {
			return nil, err
		}
	}
	return p.assemble(members)
}

func (p *Plan) train(ctx context.Context, task ensemble.Task) (ensemble.Member, error) {
	task.Advance = p.progress.add
	member, err := p.training.Train(ctx, task)
	if m := p.untrained.model; errors.Is(err, ErrDiverged) {
		err = fmt.Errorf("the member with dropout %v: %w; try a train.learning_rate below %v", m.Dropout[task.Member], err, m.LearningRate)
	}
	return member, err
}

func (p *Plan) assemble(members []ensemble.Member) (_ *Predictor, err error) {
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
