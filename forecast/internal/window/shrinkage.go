package window

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/sliding"
)

// A network also learns what was peculiar to its training years, so its correction to the base
// forecast is scaled by a factor from 0 to 1. Held-out errors move the factor from its prior, by
// more where the corrections are large beside the errors and the held-out steps are many.
const (
	priorShrinkage = 0.6
	priorPrecision = 8
	// The series of a panel share their shocks, so they count as at most this many independent ones.
	independentSeries = 20
)

// shrinkage returns the factor on the networks' corrections that the held-out errors support.
func shrinkage(h sliding.HeldOut) float64 {
	base, full := ensemble.NewMoments(h.Steps), ensemble.NewMoments(h.Steps)
	var agreement, corrections, misses float64
	for i, held := range h.Cuts {
		if held.Source.Counts() {
			continue
		}
		h.Forecast(base, i, 0)
		slopes := h.Forecast(full, i, 1)
		for step, outcome := range held.Outcomes {
			correction, miss := (full.Mean[step]-base.Mean[step])/slopes[step], (outcome-full.Mean[step])/slopes[step]
			if weight := 1 / max(math.Abs(miss), 1); weight > 0 && !math.IsNaN(correction) { // Huber's, against outliers
				agreement += weight * correction * (correction + miss)
				corrections += weight * correction * correction
				misses += min(miss*miss, 1)
			}
		}
	}
	if corrections == 0 || misses == 0 {
		return priorShrinkage
	}
	independent := float64(h.Values) / float64(h.Steps) * min(independentSeries/float64(h.Series), 1)
	precision := independent * corrections / misses
	return min(max((priorPrecision*priorShrinkage+precision*agreement/corrections)/(priorPrecision+precision), 0), 1)
}
