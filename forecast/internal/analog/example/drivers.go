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

// Capacity returns a bound on a series that factors do not take past its record, such as a power
// plant's output, or +Inf. The evidence is many seasons in which the season before, under the new
// factors, would have broken the record. The bound leaves room for the highest peaks' spread, for
// growth, and for a plan with a larger factor than any so far.
func (h *History) Capacity() float64 {
	const peaksNeeded = 10
	if h.Effect == nil || !h.Effect.Multiplies {
		return math.Inf(1)
	}
	lag := max(h.season, 1)
	peaks, implied := make([]float64, len(h.adjusted)/lag+1), make([]float64, len(h.adjusted)/lag+1)
	for t, y := range h.Values {
		if !h.observed[t] {
			continue
		}
		if peaks[t/lag] = max(peaks[t/lag], y); t >= lag && h.observed[t-lag] {
			factor, _ := h.split(h.effects[t])
			implied[t/lag] = max(implied[t/lag], h.adjusted[t-lag]*factor)
		}
	}
	record, early := slices.Max(peaks), slices.Max(peaks[:len(peaks)/2+1])
	if len(slices.DeleteFunc(implied, func(y float64) bool { return y <= record })) < peaksNeeded {
		return math.Inf(1)
	}
	slices.Sort(peaks)
	beyond, _ := h.split(slices.Max(h.effects) - slices.Max(h.effects[:len(h.Values)]))
	return beyond * (record + 2*(record-min(early, peaks[len(peaks)-peaksNeeded])))
}
