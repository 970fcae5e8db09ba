package example

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// Periods returns the lengths, rounded and rising, at which the series may repeat.
func (h *History) Periods() (periods []int) {
	year := 0.0
	if h.Calendar != nil && h.Seasons.Long < 0.9*arith.DaysPerYear/h.Calendar.stepDays {
		year = arith.DaysPerYear / h.Calendar.stepDays
	}
	for _, period := range []float64{h.Seasons.Short, h.Seasons.Long, h.Seasons.Given, h.cycle, year} {
		if period >= 2 {
			periods = append(periods, int(math.Round(period)))
		}
	}
	slices.Sort(periods)
	return slices.Compact(periods)
}

// Under returns the values as they would have been under one effect throughout. NaN is a gap.
func (h *History) Under(effect float64) []float64 {
	factor, shift := h.split(effect)
	values := make([]float64, len(h.adjusted))
	for step, y := range h.adjusted {
		if values[step] = y*factor + shift; !h.observed[step] {
			values[step] = math.NaN()
		}
	}
	return values
}

// For returns the history that forecasts a lead: beyond its leaders' reach, the one without them.
func (h *History) For(lead int) *History {
	if h.Unled != nil && lead > h.Reach {
		return h.Unled
	}
	return h
}
