// Package window is the family of the window network, with its fallbacks. It is frozen: model
// format 1 depends on how it turns series into examples, and outputs back into values.
//
// Each series is prepared on its own: spikes are masked, a swing that grows with the
// level is evened out, the linear effects of the calendar and of covariates are taken
// away, and exponential smoothing gives a base forecast at every cutoff. The network
// learns what that base gets wrong, and how far off it will be.
package window

import (
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
	"github.com/plume-forecast/plume/nn"
)

// A Layout fixes what a forecasting network reads and writes. A model file stores it.
type Layout struct {
	Horizon int `json:"horizon"`
	Window  int `json:"window"`
	Patch   int `json:"patch"`
	Season  int `json:"season"`

	// FewSeries says that training saw too few series to learn what follows a shock.
	FewSeries bool `json:"few_series"`

	Cycles   []Cycle           `json:"cycles"`
	Holidays string            `json:"holidays"`
	Past     []covariate.Input `json:"past"`
	Future   []covariate.Input `json:"future"`
	Static   []covariate.Input `json:"static"`
}

const (
	encoderFacts = 2 // the share of the patch observed, and the window's swing
	decoderFacts = 6 // the position, and the facts of frame.describe

	// A linear map with more weights than this costs more than it teaches.
	maxLinearWeights = 1 << 19
)

// Encoder returns the shape of the past that a network reads.
func (l *Layout) Encoder() nn.Shape {
	width := 2*l.Patch + encoderFacts + 2*len(l.Cycles) + l.aheadWidth() + patchWidth(l.Past, l.Patch)
	return nn.Shape{Steps: ceilDiv(l.Window, l.Patch), Width: width}
}

// Decoder returns the shape of what a network is told about the horizon.
func (l *Layout) Decoder() nn.Shape {
	width := l.channels()*l.Patch + decoderFacts + 2*len(l.Cycles) + l.aheadWidth() + patchWidth(l.Static, 1)
	return nn.Shape{Steps: ceilDiv(l.Horizon, l.Patch), Width: width}
}

// channels is how many numbers the decoder reads for each step: the base's pattern, the
// last season, and the last week where there is one.
func (l *Layout) channels() int { return 2 + int(arith.OneIf[float32](smoothing.IsDay(l.Season))) }

// Linear returns the number of values that the linear map reads.
func (l *Layout) Linear() int {
	return l.linearSteps() + len(l.Past)*l.leadSteps()
}

// linearSteps is how many of the latest steps reach the linear map.
func (l *Layout) linearSteps() int {
	return max(min(l.Window, maxLinearWeights/l.Horizon), 1)
}

// leadSteps is how many of the latest steps of each past covariate reach the linear map.
func (l *Layout) leadSteps() int { return min(l.linearSteps(), max(l.Horizon, l.Patch)) }

// aheadWidth is the room in each step for what is known ahead.
func (l *Layout) aheadWidth() int {
	if l.Holidays == "" {
		return patchWidth(l.Future, l.Patch)
	}
	return patchWidth(l.Future, l.Patch) + patchWidth([]covariate.Input{holidayInput}, l.Patch)
}

func patchWidth(inputs []covariate.Input, patch int) int {
	width := 0
	for _, input := range inputs {
		width += input.Width()*patch + 1 // the last for the share of the patch that was observed
	}
	return width
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Valid reports whether a layout from a file is safe to use, with no length above the limit.
func (l *Layout) Valid(limit int) bool {
	return min(l.Horizon, l.Window, l.Patch, l.Season) >= 1 && max(l.Horizon, l.Window, l.Patch) <= limit &&
		!slices.ContainsFunc(l.Cycles, func(c Cycle) bool { return c != day && c != week && c != year })
}
