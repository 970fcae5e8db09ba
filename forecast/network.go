package forecast

import (
	"cmp"
	"slices"

	"github.com/plume-forecast/plume/nn"
)

// networkConfig returns the architecture of a member.
func (p *Predictor) networkConfig(member int) nn.Config {
	m := p.model
	config := nn.Config{
		Hidden: m.Hidden, Encoder: nn.Shape{Steps: m.Window, Width: 1}, Outputs: 1, Precision: nn.BFloat16,
		Dropout: nn.Dropout{
			Rate: m.Dropout[member], Gaussian: m.Noise == GaussianNoise,
			Input: slices.Contains(m.DropoutOn, Input), Recurrent: slices.Contains(m.DropoutOn, Recurrent),
			Output: slices.Contains(m.DropoutOn, Output),
		},
	}
	if m.Task == TaskForecast {
		config.Encoder, config.Decoder = p.layout.Encoder(), p.layout.Decoder()
		config.Outputs, config.Linear = p.layout.Patch, p.layout.Linear()
	}
	if m.Kind == GRU {
		config.Cell = nn.GRU
	}
	if m.Variance == Residual {
		config.Loss = nn.MSE
	}
	if m.Precision == Float32 {
		config.Precision = nn.Float32
	}
	return config
}

// steps returns the number of values that one window gives.
func (p *Predictor) steps() int {
	if p.model.Task == TaskReconstruct {
		return p.model.Window
	}
	if p.layout != nil {
		return p.layout.Horizon
	}
	return p.model.Horizon
}

// checkSize refuses networks too large to hold, before anything is allocated for them.
func (p *Predictor) checkSize() error {
	m, config := p.model, p.networkConfig(0)
	width := max(config.Encoder.Width, config.Decoder.Width)
	for _, units := range m.Hidden {
		width += units
	}
	parameters, steps := config.Parameters()*len(m.Dropout), config.Encoder.Steps+config.Decoder.Steps
	return cmp.Or(
		require(parameters <= maxParameters, "model.hidden",
			"the members would have %d weights, over the limit of %d; use fewer units, members or covariates", parameters, maxParameters),
		require(m.Batch*steps*width <= maxUnrolled, "train.batch",
			"%d windows of %d recurrent steps, each of %d inputs and units, are over the limit of %d in all; "+
				"use a smaller batch or window, or a longer patch",
			m.Batch, steps, width, maxUnrolled),
	)
}
