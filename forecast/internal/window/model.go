package window

import (
	"context"
	"encoding/json"
	"errors"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
	"github.com/plume-forecast/plume/forecast/internal/predictive"
	"github.com/plume-forecast/plume/forecast/internal/random"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/sliding"
)

// A model is a fitted window network. The zero value has only the fallbacks.
type model struct {
	trained  family.Settings
	layout   *Layout
	networks *sliding.Ensemble
}

// state is the family's part of a manifest. Format 1 is decoded into the same keys.
type state struct {
	Layout      *Layout             `json:"layout"`
	Calibration sliding.Calibration `json:"calibration"`
}

func (m *model) Encode() (family.Stored, error) {
	if m.networks == nil {
		return family.Stored{}, nil
	}
	text, err := json.Marshal(state{m.layout, m.networks.Calibration})
	return family.Stored{State: text, Tensors: m.networks.Tensors()}, err
}

// Decode is as in [family.Family].
func (Family) Decode(s family.Settings, stored family.Stored) (family.Fitted, error) {
	if stored.State == nil {
		return &model{}, nil
	}
	var st state
	if err := json.Unmarshal(stored.State, &st); err != nil {
		return nil, err
	}
	if l := st.Layout; l == nil || s.Hidden == nil || l.Season != s.Season || !l.Valid(MaxWindow) {
		return nil, errors.New("its layout contradicts its settings")
	}
	architecture, err := st.Layout.architecture(s)
	if err != nil {
		return nil, err
	}
	networks, err := sliding.Restore(s, architecture, st.Calibration, stored.Tensors)
	return &model{trained: s, layout: st.Layout, networks: networks}, err
}

func (m *model) Horizon() int {
	if m.networks == nil {
		return 0
	}
	return m.layout.Horizon
}

func (m *model) Notes(s family.Settings) []string {
	if m.networks == nil {
		return []string{"no network was trained, since the series are constant, exactly periodic, intermittent or too short; " +
			"simple methods stand in"}
	}
	return m.networks.Calibration.Notes(s)
}

// intermittent decides as for the panel that the model was fitted to.
func (m *model) intermittent(s family.Settings, series data.Series, t traits) bool {
	return intermittent(s, series, t, m.layout == nil || m.layout.FewSeries)
}

func (m *model) Predict(ctx context.Context, s family.Settings, batch data.Panel, out []predictive.Prediction) error {
	batch = ensemble.Recent(batch, s.Season)
	all, cuts, err := m.cut(ctx, s, batch)
	if err != nil {
		return err
	}
	var ready []sliding.Cut
	var moments []ensemble.Moments
	for i, c := range cuts {
		if c.Source != nil {
			ready, moments = append(ready, c), append(moments, out[i].Moments)
		}
	}
	if len(ready) > 0 {
		if err := m.networks.Fill(ctx, s, ready, moments); err != nil {
			return err
		}
	}
	return parallel.Each(ctx, len(out), s.Threads, func(i int) error {
		p := &out[i]
		if all[i].Observed == 0 {
			return nil
		}
		if p.Floor = s.Floor(all[i].Traits); cuts[i].Source == nil || !p.Finite() {
			return m.fallBack(p, s, batch.Series[i], all[i])
		}
		m.networks.Calibration.Apply(p, s, cuts[i].Source.Counts())
		return nil
	})
}

// cut returns each series' traits and, if the networks forecast it, its last window.
func (m *model) cut(ctx context.Context, s family.Settings, batch data.Panel) (all []traits, cuts []sliding.Cut, err error) {
	var reader *Reader
	if m.networks != nil {
		if reader, err = m.layout.Reader(batch); err != nil {
			return nil, nil, err
		}
	}
	all, cuts = make([]traits, len(batch.Series)), make([]sliding.Cut, len(batch.Series))
	return all, cuts, parallel.Each(ctx, len(all), s.Threads, func(i int) error {
		series := batch.Series[i]
		if all[i] = traitsOf(series.Values, s.Season); reader == nil || !all[i].learnable() || m.intermittent(s, series, all[i]) {
			return nil
		}
		prepared, err := reader.Prepare(ctx, series, Treatment{Known: len(series.Values), Counts: s.Counts(all[i].Traits)})
		cuts[i] = sliding.Cut{Source: prepared, Known: len(series.Values), Seed: random.OfID(series.ID)}
		return err
	})
}

// Follow is as in [family.Follower].
func (m *model) Follow() family.Roller { return m }

func (m *model) Roll(ctx context.Context, s family.Settings, stage family.Stage) (method string, err error) {
	known := stage.Series.Values[:stage.Known]
	t := traitsOf(known, s.Season)
	method = simpleMethod(known, s.Season, t)
	if rule.Follow(stage, method, s.Season); m.networks == nil || !t.learnable() {
		return method, ctx.Err()
	}
	reader, err := m.layout.Reader(stage.Panel)
	if err != nil {
		return "", err
	}
	prepared, err := reader.Prepare(ctx, stage.Series, Treatment{Known: stage.Known, Counts: s.Counts(t.Traits), Causal: true})
	if err != nil {
		return "", err
	}
	first, _ := prepared.Cutoffs(len(stage.Series.Values))
	return s.Kind, m.networks.Roll(ctx, s, stage, prepared, first, 0)
}
