// Package autoencoder is the family of networks that give back the window that they read.
package autoencoder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/sliding"
	"github.com/plume-forecast/plume/forecast/internal/support"
	"github.com/plume-forecast/plume/nn"
)

// Family is the [family.Family] of the autoencoder.
type Family struct{}

func architecture(s family.Settings) (sliding.Architecture, error) {
	return sliding.NewArchitecture(s, nn.Config{Encoder: nn.Shape{Steps: s.Window, Width: 1}, Outputs: 1}, s.Window)
}

type plan struct {
	sliding.Plan
	ranges ranges
}

// Plan is as in [family.Family]. An autoencoder always starts afresh.
func (Family) Plan(_ context.Context, s family.Settings, train data.Panel, _ family.Fitted) (family.Plan, error) {
	const epochs, mostSteps = 200, 20_000 // by default
	a, err := architecture(s)
	if err = cmp.Or(err, a.CheckMemory(s, 0)); err != nil {
		return nil, err
	}
	p := &plan{Plan: sliding.Plan{Settings: s, Architecture: a, Rebuilds: true}, ranges: ranges{}}
	var all []sliding.Series
	for _, series := range train.Series {
		mirror := p.ranges.mirror(s, series)
		if arith.Observed(mirror.Values) < s.Window {
			continue
		}
		known := len(mirror.Values)
		if s.Residual() || s.Calibrate() {
			known -= int(math.Round(sliding.ResidualShare * float64(known-s.Window+1)))
		}
		p.ranges[series.ID], all = mirror.Range, append(all, sliding.Series{Values: mirror.Values, Early: mirror, Late: mirror, Known: known})
	}
	if len(all) == 0 {
		return nil, data.Invalidf("no series is left with the %d values of one window; use a smaller model.window or data.smooth", s.Window)
	}
	p.Schedule(all, func(epoch int) int { return min(epochs*epoch, mostSteps) })
	return p, nil
}

func (p *plan) Assemble(members []ensemble.Member) (family.Fitted, error) {
	networks, err := p.Ensemble(members)
	return &model{p.ranges, networks}, err
}

// ranges holds those of the training series, by id.
type ranges map[string]Range

// of returns a series' range in training or, if it is new, that of the given values.
func (r ranges) of(id string, values []float64) Range {
	if span, ok := r[id]; ok {
		return span
	}
	return RangeOf(values)
}

func (r ranges) mirror(s family.Settings, series data.Series) Mirror {
	values := Smooth(series.Values, s.Smooth)
	return Mirror{Values: values, Window: s.Window, Range: r.of(series.ID, values)}
}

type model struct {
	ranges   ranges
	networks *sliding.Ensemble
}

// state is the family's part of a manifest. Format 1 is decoded into the same keys.
type state struct {
	Ranges      ranges              `json:"ranges"`
	Calibration sliding.Calibration `json:"calibration"`
}

func (m *model) Encode() (family.Stored, error) {
	text, err := json.Marshal(state{m.ranges, m.networks.Calibration})
	return family.Stored{State: text, Tensors: m.networks.Tensors()}, err
}

// Decode is as in [family.Family].
func (Family) Decode(s family.Settings, stored family.Stored) (family.Fitted, error) {
	var st state
	a, err := architecture(s)
	if err = errors.Join(err, json.Unmarshal(stored.State, &st)); err != nil {
		return nil, err
	}
	networks, err := sliding.Restore(s, a, st.Calibration, stored.Tensors)
	return &model{st.Ranges, networks}, err
}

func (*model) Horizon() int                       { return 0 }
func (m *model) Notes(s family.Settings) []string { return m.networks.Calibration.Notes(s) }

func (*model) Predict(context.Context, family.Settings, data.Panel, []predictive.Prediction) error {
	return errors.New("an autoencoder does not forecast")
}

func (m *model) Reconstruct(ctx context.Context, s family.Settings, panel data.Panel) ([]family.Reconstruction, error) {
	all := make([]family.Reconstruction, len(panel.Series))
	var cuts []sliding.Cut
	var parts []ensemble.Moments
	for i, series := range panel.Series {
		mirror, r := m.ranges.mirror(s, series), &all[i]
		windows := max(len(mirror.Values)-s.Window+1, 0)
		r.Prediction = predictive.NewPrediction(windows * s.Window)
		for w := range windows {
			r.Actual = append(r.Actual, mirror.Values[w:w+s.Window]...)
			cuts = append(cuts, sliding.Cut{Source: mirror, Known: w + s.Window, Seed: random.Mix(random.OfID(series.ID), uint64(w))})
			parts = append(parts, r.Slice(w*s.Window, (w+1)*s.Window))
		}
	}
	if err := m.networks.Fill(ctx, s, cuts, parts); err != nil {
		return nil, err
	}
	for i := range all {
		p := &all[i].Prediction
		p.Floor = s.Floor(support.Traits{})
		m.networks.Calibration.Apply(p, s, false)
		p.Correlation, p.Lag = nil, 0 // the steps are no horizon
	}
	return all, nil
}

// Follow is as in [family.Follower].
func (m *model) Follow() family.Roller { return m }

// Roll gives for each step the last value of the window that ends there, without smoothing,
// which would look ahead.
func (m *model) Roll(ctx context.Context, s family.Settings, stage family.Stage) (method string, err error) {
	values := stage.Series.Values
	mirror := Mirror{Values: values, Window: s.Window, Range: m.ranges.of(stage.Series.ID, values[:stage.Known])}
	rule.Follow(stage, rule.Naive, 1) // for steps that no window reaches
	return s.Kind, m.networks.Roll(ctx, s, stage, mirror, s.Window-1, s.Window)
}
