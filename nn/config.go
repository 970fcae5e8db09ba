package nn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/nn/internal/kernel"
)

// A Cell is a kind of recurrent unit.
type Cell int

// The cells.
const (
	LSTM Cell = iota
	GRU
)

// A Loss scores a network's output against its target.
type Loss int

// The losses. An [Example] of counts overrides either.
const (
	CRPS Loss = iota // of a Gaussian: the network gives a mean and a log σ for each value
	MSE              // the network gives a mean only
)

// A Precision is the type of the factors in matrix products. Sums, weights and
// everything else are float32.
type Precision int

// The precisions.
const (
	Float32  Precision = iota
	BFloat16           // falls back to Float32 where the processor lacks it
)

// A Shape is the size of one sequence.
type Shape struct{ Steps, Width int }

// Dropout says where noise is applied and how much. A mask is drawn once for
// each pass of an example and held over all its steps.
type Dropout struct {
	Rate      float64 // the share p of units dropped, in [0, 1)
	Input     bool    // on the inputs of every recurrent layer
	Recurrent bool    // on the state that a layer feeds back to its gates
	Output    bool    // on the state handed over, the last layer's output and the head's hidden layer
	Gaussian  bool    // multiply by N(1, p/(1−p)) instead of by 0 or 1/(1−p)
}

// A Config is the architecture of a network.
//
// With a decoder it is a forecaster: the encoder's final state starts the
// decoder, and a head of two dense layers reads each decoder step. Without one
// it is an autoencoder: one dense layer reads each encoder step, and each gate
// has its own input mask.
type Config struct {
	Cell      Cell
	Hidden    []int // units in each stacked layer, of both encoder and decoder
	Encoder   Shape
	Decoder   Shape // no steps: no decoder
	Outputs   int   // values written at each step
	Linear    int   // width of Example.Linear; may be 0
	Dropout   Dropout
	Loss      Loss
	Precision Precision
}

// Limits of size, far above real use, that bound what a Config can allocate.
const (
	maxLayers      = 64
	maxDimension   = 1 << 20
	maxParameters  = 1 << 28
	maxActivations = 1 << 25 // floats kept for one example while training
)

// Values returns N, the number of values that the network gives for one example.
func (c Config) Values() int { return c.outputSteps() * c.Outputs }

// Parameters returns the number of values in [Network.Weights], without
// allocating them. It is meaningful only for a valid Config.
func (c Config) Parameters() int { return int(c.parameters()) }

func (c Config) parameters() int64 {
	stack := func(width int) (n int64) {
		for _, units := range c.Hidden {
			n += int64(width+units+1) * int64(c.Cell.gates()*units)
			width = units
		}
		return n
	}
	top := int64(c.top())
	n := stack(c.Encoder.Width) + (top+1)*int64(c.headWidth()) + int64(c.Linear)*int64(c.Values())
	if !c.autoencoder() {
		n += stack(c.Decoder.Width) + (top+1)*top
	}
	return n
}

// validate reports why no network can be built from c, if so.
func (c Config) validate() error {
	if err := cmp.Or(c.Cell.validate(), c.Precision.validate(), c.Dropout.validate()); err != nil {
		return err
	}
	switch {
	case c.Loss != CRPS && c.Loss != MSE:
		return fmt.Errorf("unknown loss %d", c.Loss)
	case len(c.Hidden) == 0:
		return errors.New("a network needs at least one layer")
	case len(c.Hidden) > maxLayers:
		return fmt.Errorf("%d layers are over the limit of %d", len(c.Hidden), maxLayers)
	}
	if err := c.validateDimensions(); err != nil {
		return err
	}
	return c.validateSize()
}

func (c Cell) validate() error {
	if c != LSTM && c != GRU {
		return fmt.Errorf("unknown cell %d", c)
	}
	return nil
}

func (p Precision) validate() error {
	if p != Float32 && p != BFloat16 {
		return fmt.Errorf("unknown precision %d", p)
	}
	return nil
}

func (d Dropout) validate() error {
	if !(d.Rate >= 0 && d.Rate < 1) {
		return fmt.Errorf("dropout rate %g must be at least 0 and below 1", d.Rate)
	}
	return nil
}

func (c Config) validateDimensions() error {
	for _, d := range []struct {
		name        string
		size, least int
	}{
		{"hidden units", slices.Min(c.Hidden), 1},
		{"hidden units", slices.Max(c.Hidden), 1},
		{"encoder steps", c.Encoder.Steps, 1},
		{"encoder width", c.Encoder.Width, 1},
		{"decoder steps", c.Decoder.Steps, 0},
		{"decoder width", c.Decoder.Width, min(c.Decoder.Steps, 1)},
		{"outputs", c.Outputs, 1},
		{"linear inputs", c.Linear, 0},
	} {
		if d.size < d.least || d.size > maxDimension {
			return fmt.Errorf("%s must be from %d to %d, not %d", d.name, d.least, maxDimension, d.size)
		}
	}
	return nil
}

// activations is about how many floats training keeps for one example.
func (c Config) activations() int64 {
	perStep := int64(max(c.Encoder.Width, c.Decoder.Width) + c.headWidth())
	for _, units := range c.Hidden {
		perStep += int64((c.Cell.gates() + 2) * kernel.Pad(units))
	}
	return perStep * int64(c.Encoder.Steps+c.Decoder.Steps)
}

// rowsWithin returns how many rows have so many activations, and at least one.
func (c Config) rowsWithin(floats int) int { return max(floats/int(c.activations()), 1) }

func (c Config) validateSize() error {
	if n := c.activations(); n > maxActivations {
		return fmt.Errorf("one window would need %d activations, over the limit of %d; "+
			"use fewer steps or fewer hidden units", n, maxActivations)
	}
	if n := c.parameters(); n > maxParameters {
		return fmt.Errorf("the network would have %d weights, over the limit of %d; "+
			"use fewer hidden units or a shorter window", n, maxParameters)
	}
	return nil
}

func (c Config) autoencoder() bool { return c.Decoder.Steps == 0 }

func (c Config) outputSteps() int {
	if c.autoencoder() {
		return c.Encoder.Steps
	}
	return c.Decoder.Steps
}

// top is the number of units in the last layer.
func (c Config) top() int {
	if len(c.Hidden) == 0 {
		return 0
	}
	return c.Hidden[len(c.Hidden)-1]
}

// headWidth counts what the head writes at a step: the means, then any log σ.
func (c Config) headWidth() int {
	if c.Loss == MSE {
		return c.Outputs
	}
	return 2 * c.Outputs
}

func (c Cell) gates() int {
	if c == GRU {
		return 3
	}
	return 4
}
