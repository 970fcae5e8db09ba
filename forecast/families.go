package forecast

import (
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/analog"
	"github.com/plume-forecast/plume/forecast/internal/autoencoder"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
	"github.com/plume-forecast/plume/forecast/internal/rule"
	"github.com/plume-forecast/plume/forecast/internal/window"
	"github.com/plume-forecast/plume/nn"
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
	s := family.Settings{
		Kind: string(m.Kind), Horizon: m.Horizon, Season: season, Levels: m.Levels, Calibrate: m.Calibration == Conformal,
		Minimum: m.Minimum, Maximum: m.Maximum, Holidays: m.Holidays,
		Dropout: m.Dropout, Passes: valueOr(m.Passes, 0), Tune: valueOr(m.Tune, false), Residual: m.Variance == Residual, Smooth: m.Smooth,
		Noise: nn.Dropout{
			Gaussian: m.Noise == GaussianNoise, Input: slices.Contains(m.DropoutOn, Input),
			Recurrent: slices.Contains(m.DropoutOn, Recurrent), Output: slices.Contains(m.DropoutOn, Output),
		},
		Degree: m.Degree, Alpha: m.Alpha, Beta: m.Beta,
		Sizes:  family.Sizes{Hidden: m.Hidden, Window: m.Window, Patch: m.Patch, Batch: m.Batch, Steps: m.Steps, Pretrain: m.Pretrain},
		Epochs: m.Epochs, LearningRate: m.LearningRate, Precision: nn.BFloat16, Seed: *m.Seed, Threads: m.Threads, Stepwise: m.stepwise,
	}
	if m.Kind == GRU {
		s.Cell = nn.GRU
	}
	if m.Precision == Float32 {
		s.Precision = nn.Float32
	}
	switch {
	case m.Likelihood == Gaussian || s.Residual || !m.Kind.Network():
		s.Likelihood = family.NoCounts
	case m.Likelihood == NegativeBinomial:
		s.Likelihood = family.AllCounts
	}
	return s
}

// sized returns the model with the sizes that its plan chose.
func (m Model) sized(s family.Sizes) Model {
	m.Hidden, m.Window, m.Patch, m.Batch, m.Steps, m.Pretrain = s.Hidden, s.Window, s.Patch, s.Batch, s.Steps, s.Pretrain
	return m
}
