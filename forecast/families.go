package forecast

import (
	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/forecast/internal/autoencoder"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

// families holds every family of models, by its name in a model file.
var families = map[string]family.Family{
	modelfile.Analog:      analog.Family{},
	modelfile.Window:      window.Family{},
	modelfile.Autoencoder: autoencoder.Family{},
	modelfile.Baseline:    rule.Family{},
}

// family names the family that fits the model.
func (m Model) family() string {
	switch {
	case !m.Kind.Network():
		return modelfile.Baseline
	case m.Task == TaskReconstruct:
		return modelfile.Autoencoder
	case m.network() == WindowNetwork:
		return modelfile.Window
	}
	return modelfile.Analog
}

// fitter returns the model's family, with what it needs beyond the settings.
func (m Model) fitter() family.Family {
	if m.family() == modelfile.Analog && m.Weights != nil {
		return m.Weights.family
	}
	return families[m.family()]
}

// SameFamily reports whether the model would be fitted as the same sort of network as p, or
// both are baselines. Only then can p be of use as [Model.From].
func (m Model) SameFamily(p *Predictor) bool { return m.family() == p.family }

// settings returns a model, which has its defaults, as a family reads it.
func (m Model) settings(season int) family.Settings {
	return family.Settings{Settings: m.stored(), Season: season, Threads: m.Threads, Stepwise: m.stepwise}
}

// sized returns the model with the sizes that its plan chose.
func (m Model) sized(s family.Sizes) Model {
	m.Hidden, m.Window, m.Patch, m.Batch, m.Steps, m.Pretrain = s.Hidden, s.Window, s.Patch, s.Batch, s.Steps, s.Pretrain
	return m
}
