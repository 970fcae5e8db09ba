package analog

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/plume-forecast/plume/forecast/internal/analog/effect"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/nn"
)

// A model is a fitted analog network.
type model struct {
	state
	trained family.Settings
	members []*nn.Attention

	averaging sync.Once
	average   *nn.Attention
}

// state is the family's part of a manifest.
type state struct {
	Steps       int         `json:"horizon"`
	Tuned       bool        `json:"tuned"`      // otherwise all members have the same weights, stored once
	Pretrained  string      `json:"pretrained"` // the digest of the weights that it started from
	Inputs      *inputs     `json:"inputs"`
	Calibration calibration `json:"calibration"`
}

const errorsPrefix = "errors."

func (m *model) Horizon() int { return m.Steps }

// StartedFrom reports whether the model's training began with these weights.
func (m *model) StartedFrom(w *Weights) bool { return m.Pretrained == w.digest }

func (m *model) Notes(family.Settings) []string { return nil }

// shareWeights gives every member the same weights.
func (m *model) shareWeights(shared *nn.Attention) error {
	for _, rate := range m.trained.Dropout {
		network, err := shared.WithDropout(rate, m.trained.Masks().Gaussian)
		if err != nil {
			return err
		}
		m.members = append(m.members, network)
	}
	return nil
}

// averaged returns the network with the mean of the members' weights. They were tuned only a little way from
// the same start, so it forecasts about as their mean does (Wortsman et al., "Model soups", 2022).
func (m *model) averaged() *nn.Attention {
	m.averaging.Do(func() {
		if m.average = m.members[0]; m.Tuned {
			m.average = nn.Average(m.members)
		}
	})
	return m.average
}

func (m *model) Encode() (stored family.Stored, err error) {
	for i, member := range m.members {
		if m.Tuned || i == 0 {
			stored.Tensors = append(stored.Tensors, ensemble.Named(ensemble.Prefix(i), member.Weights())...)
		}
	}
	if m.Calibration.Errors != nil {
		stored.Tensors = append(stored.Tensors, ensemble.Named(errorsPrefix, m.Calibration.Errors.Tensors())...)
	}
	stored.State, err = json.Marshal(m.state)
	return stored, err
}

// Decode is as in [family.Family].
func (Family) Decode(s family.Settings, stored family.Stored) (family.Fitted, error) {
	m := &model{trained: s}
	if err := json.Unmarshal(stored.State, &m.state); err != nil {
		return nil, err
	}
	if !m.sound() {
		return nil, errors.New("its analog network contradicts its settings")
	}
	var err error
	if m.Inputs.layout, err = layoutOf(m.Inputs.Names); err != nil {
		return nil, err
	}
	m.Inputs.Names = m.Inputs.layout.Inputs
	if errors := m.Calibration.Errors; errors != nil {
		if err := errors.SetTensors(ensemble.Under(errorsPrefix, stored.Tensors), m.Steps); err != nil {
			return nil, err
		}
	}
	for i := range s.Dropout {
		network, err := nn.NewAttention(m.Inputs.memberConfig(s, i), 0)
		if err == nil {
			err = network.SetWeights(ensemble.Under(ensemble.Prefix(i), stored.Tensors))
		}
		if err != nil {
			return nil, err
		}
		if !m.Tuned {
			return m, m.shareWeights(network)
		}
		m.members = append(m.members, network)
	}
	return m, nil
}

// sound reports whether a state from a file is one that training could have given.
func (m *model) sound() bool {
	in := m.Inputs
	if in == nil || m.Steps < 1 || len(in.Strongest) > example.MostStrongest {
		return false
	}
	past := in.pastColumns(m.trained)
	return (len(in.Anchors) == 0 || len(in.Anchors) == len(past)) && !slices.ContainsFunc(in.Anchors, func(a anchor) bool { return !a.sound() }) &&
		slices.EqualFunc(in.Columns, past, func(c effect.Column, past bool) bool { return c.Past == past }) &&
		!slices.ContainsFunc(in.Strongest, func(i int) bool { return i < 0 || i >= len(past) || past[i] }) &&
		!slices.ContainsFunc(in.Columns, func(c effect.Column) bool { return !c.Sound() }) &&
		!slices.ContainsFunc(m.Calibration.Stretch[:], func(log float64) bool { return math.Abs(log) > 5 })
}
