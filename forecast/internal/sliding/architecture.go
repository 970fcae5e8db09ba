package sliding

import (
	"cmp"

	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/nn"
)

const (
	maxParameters = 1 << 27 // over all members
	maxUnrolled   = 1 << 27 // batch × recurrent steps × (inputs + units): what one training step holds
)

// An Architecture is what the members share.
type Architecture struct {
	Config  nn.Config
	Outputs int // the values of a window that count; the network may give more
}

// NewArchitecture completes a config that has its shapes from the settings. It refuses networks
// too large to hold, before anything is allocated for them.
func NewArchitecture(s family.Settings, shapes nn.Config, outputs int) (Architecture, error) {
	config := shapes
	config.Cell, config.Hidden, config.Dropout, config.Precision = s.Cell, s.Hidden, s.Noise, s.Precision
	if s.Residual {
		config.Loss = nn.MSE
	}
	width := max(config.Encoder.Width, config.Decoder.Width)
	for _, units := range s.Hidden {
		width += units
	}
	parameters, steps := config.Parameters()*len(s.Dropout), config.Encoder.Steps+config.Decoder.Steps
	return Architecture{config, outputs}, cmp.Or(
		family.Require(parameters <= maxParameters, "model.hidden",
			"the members would have %d weights, over the limit of %d; use fewer units, members or covariates", parameters, maxParameters),
		family.Require(s.Batch*steps*width <= maxUnrolled, "train.batch",
			"%d windows of %d recurrent steps, each of %d inputs and units, are over the limit of %d in all; "+
				"use a smaller batch or window, or a longer patch",
			s.Batch, steps, width, maxUnrolled),
	)
}

func (a Architecture) member(s family.Settings, i int) nn.Config {
	a.Config.Dropout.Rate = s.Dropout[i]
	return a.Config
}
