// Package analog is the default family of models: a small network, pretrained on generated series,
// that weighs the values which a series' own past proposes for each step ahead.
//
// Package example builds the proposals, package effect takes covariates out of them, and package
// pretrain makes the weights. This one tunes a member for each dropout rate, calibrates them, and
// merges their passes into one distribution.
package analog

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/nn"
)

// Family is the analog network. Its weights are the shipped ones unless Weights is set.
type Family struct {
	Weights *Weights
	Without example.ViewSet // views to leave out, for an ablation
}

const (
	defaultBatch      = 256
	manySeries        = 256
	mostTunedSeries   = 1 << 13
	mostTunedValues   = 1 << 22
	leastTuningValues = 4
)

// A plan tunes the members on a sample of the panel's series.
type plan struct {
	settings family.Settings
	weights  *Weights
	inputs   *inputs
	from     *model // of a warm start

	sources []source
	heldOut []cutoff
	steps   int
}

// A source is a series that examples come from.
type source struct {
	*example.History
	early int // the steps before those held out
}

// Plan is as in [family.Family].
func (f Family) Plan(ctx context.Context, s family.Settings, train data.Panel, from family.Fitted) (_ family.Plan, err error) {
	p := &plan{settings: s, weights: f.Weights}
	if p.weights == nil {
		if p.weights, err = Shipped(s.Cell()); err != nil {
			return nil, err
		}
	}
	train = ensemble.Recent(train, s.Season)
	r, err := learnInputs(s, p.weights, train)
	if err != nil {
		return nil, err
	}
	p.inputs, r.Without = r.inputs, f.Without
	if earlier, ok := from.(*model); ok && s.Tune && p.continues(earlier) {
		p.from, p.inputs.Strongest = earlier, earlier.Inputs.Strongest
	}
	if err := p.prepare(ctx, r, arith.EvenlySpaced(covariate.Sample(train.Series, mostTunedValues), mostTunedSeries)); err != nil {
		return nil, err
	}
	// A panel of many series tunes as well on half the examples, and tuning is most of its time.
	p.settings.Batch = cmp.Or(s.Batch, defaultBatch>>arith.OneIf[int](len(p.sources) >= manySeries))
	if s.Tune && len(p.sources) > 0 {
		p.steps = cmp.Or(s.Steps, p.defaultSteps())
	}
	if p.from == nil && !s.Stepwise {
		p.heldOut = p.chooseCutoffs()
	}
	if p.steps > 0 {
		return p, nil
	}
	untuned, err := p.untuned(ctx)
	return family.Untrained(s.Sizes, untuned), err
}

// continues reports whether an earlier model's members and calibration suit this plan.
func (p *plan) continues(earlier *model) bool {
	names := func(in *inputs) (all []covariate.Input) {
		for _, input := range slices.Concat(in.Future, []covariate.Input{{}}, in.Past, []covariate.Input{{}}, in.Static) {
			all = append(all, covariate.Input{Name: input.Name, Categories: slices.Sorted(slices.Values(input.Categories))})
		}
		return all
	}
	s, t := p.settings, earlier.trained
	return earlier.Tuned && earlier.Pretrained == p.weights.digest && earlier.Steps == s.Horizon && t.Season == s.Season &&
		slices.Equal(t.Dropout, s.Dropout) && t.Holidays == s.Holidays && t.Calibrate() == s.Calibrate() &&
		reflect.DeepEqual(names(earlier.Inputs), names(p.inputs))
}

func (p *plan) prepare(ctx context.Context, r *reader, series []data.Series) error {
	p.sources = make([]source, len(series))
	err := parallel.Each(ctx, len(series), p.settings.Threads, func(i int) error {
		early := len(series[i].Values) - p.heldSteps(len(series[i].Values), len(series))
		p.sources[i] = source{r.history(series[i], early, 0), early}
		return nil
	})
	if err != nil {
		return err
	}
	p.sources = slices.DeleteFunc(p.sources, func(s source) bool { return s.early-s.First() < leastTuningValues || !s.Moves() })
	return nil
}

func (p *plan) Sizes() family.Sizes {
	if p.settings.Epochs > 0 {
		return p.settings.Sizes
	}
	return family.Sizes{Batch: p.settings.Batch, Steps: p.steps}
}

func (p *plan) Work() (members, steps int) { return len(p.settings.Dropout), p.steps }

// memberConfig returns a member's settings.
func (in *inputs) memberConfig(s family.Settings, member int) nn.AttentionConfig {
	return nn.AttentionConfig{Cell: s.Cell(), Sizes: in.layout.Sizes, Rate: s.Dropout[member], Gaussian: s.Masks().Gaussian, Precision: s.Arithmetic()}
}

func (p *plan) Assemble(members []ensemble.Member) (_ family.Fitted, err error) {
	m := p.model(true)
	heldOut := make([][][]float64, len(members))
	for i, member := range members {
		network, err := p.weights.network.With(p.inputs.memberConfig(p.settings, i))
		if err == nil {
			err = network.SetWeights(member.Weights)
		}
		if err != nil {
			return nil, err
		}
		m.members, heldOut[i] = append(m.members, network), member.HeldOut
	}
	if p.from != nil {
		m.Calibration = p.from.Calibration
		return m, nil
	}
	m.Calibration, err = p.calibrate(heldOut)
	return m, err
}

func (p *plan) model(tuned bool) *model {
	return &model{trained: p.settings, state: state{Steps: p.settings.Horizon, Tuned: tuned, Pretrained: p.weights.digest, Inputs: p.inputs}}
}

// untuned returns the model whose members have the pretrained weights. These have seen none of
// the data, so the same cutoffs test them fairly.
func (p *plan) untuned(ctx context.Context) (*model, error) {
	m := p.model(false)
	network, err := p.weights.inPrecision(p.settings.Arithmetic())
	if err == nil {
		err = m.shareWeights(network)
	}
	if err != nil {
		return nil, err
	}
	heldOut, err := p.predictHeldOut(ctx, m.members[0], p.settings.Threads)
	if err != nil {
		return nil, err
	}
	m.Calibration, err = p.calibrate([][][]float64{heldOut})
	return m, err
}
