package forecast

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
)

// maxTrainingSeries is more than the longest default training can learn from. A larger
// panel trains on an even spread of its series.
const maxTrainingSeries = 1 << 15

// A Plan is a model with every default settled for one panel. Its members can be trained
// apart, even on different machines, since the same model and panel give the same plan.
type Plan struct {
	untrained Predictor // all of it but what members bring
	from      *Predictor

	early, late lessons // without and with the held-out steps
	heldOut     []heldCut
	heldSeries  int
	heldValues  int // distinct values that those cuts are scored on

	recency  float64 // the share of windows whose cutoff leans to the end
	steps    int     // for each member
	progress *meter
}

// Plan settles the model's defaults for a panel and prepares its series.
func (m Model) Plan(ctx context.Context, train data.Panel) (*Plan, error) {
	if err := m.checkFit(train); err != nil {
		return nil, err
	}
	m = m.withDefaults()
	plan := &Plan{untrained: Predictor{model: m, season: train.SeasonLength(), frequency: train.Frequency}}
	p := &plan.untrained
	train = p.recent(train)
	all := make([]traits, len(train.Series))
	err := parallel.Each(ctx, len(all), m.Threads, func(i int) error {
		all[i] = traitsOf(train.Series[i].Values, p.season)
		return nil
	})
	switch {
	case err != nil:
	case m.Task == TaskReconstruct:
		err = plan.prepareAutoencoder(train)
	default:
		p.groups = m.newGroups(train, all, max(m.Horizon, p.season))
		if m.Kind.Network() {
			err = plan.prepareForecaster(ctx, train, all)
		}
	}
	if err != nil {
		return nil, err
	}
	p.model.From = nil
	plan.progress = newMeter(m.Progress, plan.Members()*(p.model.Pretrain+plan.steps))
	return plan, nil
}

func (m Model) checkFit(train data.Panel) error {
	if err := m.Validate(); err != nil {
		return err
	}
	if len(train.Series) == 0 {
		return data.Invalidf("the panel has no series")
	}
	if m.Holidays != "" && train.Frequency.Duration() == 0 {
		return &SettingError{Key: "data.holidays", Problem: "the times are step numbers, which have no holidays; give dates or remove it"}
	}
	return require(m.Horizon > 0 || m.Task == TaskReconstruct, "forecast.horizon", "a forecast needs the number of steps ahead")
}

// Members returns the number of networks to train. It is 0 for a baseline, and where no
// series has anything to teach.
func (p *Plan) Members() int {
	if len(p.late) == 0 {
		return 0
	}
	return len(p.untrained.model.Dropout)
}

// Model returns the model with its defaults filled in.
func (p *Plan) Model() Model { return p.untrained.Model() }

func (p *Plan) prepareForecaster(ctx context.Context, panel data.Panel, all []traits) error {
	m := p.untrained.model
	for i, s := range panel.Series {
		if err := m.checkLikelihood(s, all[i]); err != nil {
			return err
		}
	}
	teachers := m.teachers(panel, all, false)
	if len(teachers) < fewSeries {
		teachers = m.teachers(panel, all, true)
	}
	c := takeCensus(teachers)
	if c.points < leastPoints {
		return nil
	}
	p.shape(panel, c)
	if err := p.untrained.checkSize(); err != nil {
		return err
	}
	reader, err := p.untrained.layout.Reader(panel)
	if err != nil {
		return err
	}
	courses, structure, err := p.prepareCourses(ctx, reader, spread(teachers, maxTrainingSeries))
	if err != nil {
		return err
	}
	p.schedule(courses, c, structure)
	if p.recency = 1; c.series < fewSeries {
		p.early, p.late, p.recency = p.early.withUpsideDown(), p.late.withUpsideDown(), 0.5
	}
	return nil
}

// teachers returns the series that train, in a panel of few or of many.
func (m Model) teachers(panel data.Panel, all []traits, few bool) (teachers []data.Series) {
	for i, s := range panel.Series {
		if all[i].learnable() && !m.intermittent(s, all[i], few) {
			teachers = append(teachers, s)
		}
	}
	return teachers
}

// prepareCourses readies each series with and without its held-out steps. It also returns
// their median [window.Series.Structure], which is 0 for a short one.
func (p *Plan) prepareCourses(ctx context.Context, reader *window.Reader, series []data.Series) ([]course, float64, error) {
	const longSeasons = 20
	m, season := p.untrained.model, p.untrained.season
	courses, structures := make([]course, len(series)), make([]float64, len(series))
	err := parallel.Each(ctx, len(series), m.Threads, func(i int) error {
		s := series[i]
		how := window.Treatment{Known: len(s.Values), Counts: m.counts(traitsOf(s.Values, season))}
		whole, err := reader.Prepare(ctx, s, how)
		if err != nil {
			return err
		}
		if len(s.Values) >= longSeasons*season {
			structures[i] = whole.Structure()
		}
		courses[i] = course{values: s.Values, late: whole, early: whole, known: len(s.Values)}
		how.Known -= p.heldSteps(len(s.Values), len(series))
		if how.Known < len(s.Values) && traitsOf(s.Values[:how.Known], season).learnable() {
			courses[i].known = how.Known
			courses[i].early, err = reader.Prepare(ctx, s, how)
		}
		return err
	})
	slices.Sort(structures)
	return courses, structures[len(structures)/2], err
}

// shape settles the layout and the sizes, taking those of Model.From where they fit.
func (p *Plan) shape(panel data.Panel, c census) {
	u := &p.untrained
	u.layout = u.model.layout(panel, u.season, c)
	if from := u.model.From; from != nil && from.continues(u.model, u.layout) {
		p.from, u.layout, u.model.Hidden = from, from.layout, from.model.Hidden
		u.model.Pretrain = 0
	}
	u.model.From, u.model.Window, u.model.Patch = p.from, u.layout.Window, u.layout.Patch
	u.model = u.model.sized(c)
}

// continues reports whether a model with that layout can start from p's weights and calibration.
func (p *Predictor) continues(m Model, layout *window.Layout) bool {
	if len(p.networks) == 0 || p.layout == nil {
		return false
	}
	type outline struct {
		model  Model
		season int
		inputs [3][]string
	}
	outlineOf := func(m Model, l *window.Layout) outline {
		o := outline{season: l.Season, model: Model{
			Horizon: m.Horizon, Kind: m.Kind, Dropout: m.Dropout, DropoutOn: m.DropoutOn, Noise: m.Noise, Variance: m.Variance,
			Likelihood: m.Likelihood, Calibration: m.Calibration, Holidays: m.Holidays, Precision: m.Precision,
		}}
		for role, inputs := range [][]window.Input{l.Past, l.Future, l.Static} {
			for _, input := range inputs {
				o.inputs[role] = append(o.inputs[role], fmt.Sprint(input.Name, input.Categories == nil))
			}
		}
		return o
	}
	return reflect.DeepEqual(outlineOf(m, layout), outlineOf(p.model, p.layout)) &&
		(m.Window == 0 || m.Window == p.layout.Window) && (m.Patch == 0 || m.Patch == p.layout.Patch) &&
		(m.Hidden == nil || slices.Equal(m.Hidden, p.model.Hidden))
}

// spread returns at most so many of the items, evenly spaced.
func spread[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*len(items)/most]
	}
	return kept
}

// Assemble makes the predictor from every trained member, in order.
func (p *Plan) Assemble(members []*Member) (*Predictor, error) {
	if len(members) != p.Members() {
		return nil, fmt.Errorf("the plan has %d members, not %d", p.Members(), len(members))
	}
	predictor := p.untrained
	heldOut := make([]summary, len(members))
	for i, member := range members {
		network, err := predictor.restoreNetwork(i, member.state.Weights)
		if err != nil {
			return nil, err
		}
		if heldOut[i] = member.state.HeldOut; len(heldOut[i].Mean) != len(p.heldOut)*predictor.networkConfig(i).Values() {
			return nil, fmt.Errorf("member %d was trained under another plan", i)
		}
		predictor.networks = append(predictor.networks, network)
		predictor.curves = append(predictor.curves, member.state.Curve)
	}
	if p.from != nil {
		predictor.calibration = p.from.calibration
	} else if len(members) > 0 {
		predictor.calibration = p.calibrate(heldOut)
	}
	return &predictor, nil
}

// restoreNetwork returns a member's network with the given weights.
func (p *Predictor) restoreNetwork(member int, weights []nn.Tensor) (*nn.Network, error) {
	network, err := nn.New(p.networkConfig(member), 0)
	if err != nil {
		return nil, err
	}
	return network, network.SetWeights(weights)
}
