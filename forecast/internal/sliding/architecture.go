package sliding

import (
	"cmp"
	"runtime"

	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/memory"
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
	config.Cell, config.Hidden, config.Dropout, config.Precision = s.Cell(), s.Hidden, s.Masks(), s.Arithmetic()
	if s.Residual() {
		config.Loss = nn.MSE
	}
	steps, width := unrolled(config)
	parameters := config.Parameters() * len(s.Dropout)
	return Architecture{config, outputs}, cmp.Or(
		family.Require(parameters <= maxParameters, "model.hidden",
			"the members would have %d weights, over the limit of %d; use fewer units, members or covariates", parameters, maxParameters),
		family.Require(s.Batch*steps*width <= maxUnrolled, "train.batch",
			"%d windows of %d recurrent steps, each of %d inputs and units, are over the limit of %d in all; "+
				"use a smaller batch or window, or a longer patch",
			s.Batch, steps, width, maxUnrolled),
	)
}

// unrolled returns a window's recurrent steps, and the inputs and units of each.
func unrolled(c nn.Config) (steps, width int) {
	width = max(c.Encoder.Width, c.Decoder.Width)
	for _, units := range c.Hidden {
		width += units
	}
	return c.Encoder.Steps + c.Decoder.Steps, width
}

// CheckMemory refuses a training that would not fit beside so many bytes of prepared series.
func (a Architecture) CheckMemory(s family.Settings, series float64) error {
	const (
		// Copies of a member's weights: while it trains, for each thread's gradients, and while it is saved.
		training, perThread, saving = 11, 2, 6
		perUnit                     = 8  // floats that a step holds for each unit of a window
		shardRows                   = 32 // windows that keep a thread busy
	)
	members, threads := len(s.Dropout), cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	atOnce := min(members, threads)
	copies := max(training*atOnce+perThread*min(threads, atOnce*max(s.Batch/shardRows, 2))+2*members, saving*members)
	steps, width := unrolled(a.Config)
	networks := 4 * (float64(copies)*float64(a.Config.Parameters()) + float64(atOnce*perUnit*s.Batch*steps*width))
	fix := "use fewer units in model.hidden, a smaller train.batch, or fewer threads"
	if series > networks {
		fix = "use fewer series or covariates, or a shorter horizon"
	}
	return memory.Check(networks+series, "training", fix)
}

func (a Architecture) member(s family.Settings, i int) nn.Config {
	a.Config.Dropout.Rate = s.Dropout[i]
	return a.Config
}
