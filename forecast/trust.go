package forecast

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

// A network also learns what was peculiar to its training years, so its correction to the base
// forecast is scaled by a trust from 0 to 1. Held-out errors move the trust from its prior, by
// more where the corrections are large beside the errors and the held-out steps are many.
const (
	priorTrust     = 0.6
	priorPrecision = 8
	// The series of a panel share their shocks, so they count as at most this many independent ones.
	independentSeries = 20
)

// trust returns the factor on the networks' corrections that the held-out errors support.
func (p *Plan) trust(members []summary) float64 {
	steps := p.untrained.steps()
	base, full := newForecast(data.Series{}, steps, nil), newForecast(data.Series{}, steps, nil)
	var agreement, corrections, misses float64
	for i, held := range p.heldOut {
		if held.subject.Counts() {
			continue
		}
		base.merge(members, i, held.cut, 0)
		slopes := full.merge(members, i, held.cut, 1)
		for step, outcome := range held.outcomes {
			correction, miss := (full.Mean[step]-base.Mean[step])/slopes[step], (outcome-full.Mean[step])/slopes[step]
			if weight := 1 / max(math.Abs(miss), 1); weight > 0 && !math.IsNaN(correction) { // Huber's, against outliers
				agreement += weight * correction * (correction + miss)
				corrections += weight * correction * correction
				misses += min(miss*miss, 1)
			}
		}
	}
	if corrections == 0 || misses == 0 {
		return priorTrust
	}
	independent := float64(p.heldValues) / float64(steps) * min(independentSeries/float64(p.heldSeries), 1)
	precision := independent * corrections / misses
	return min(max((priorPrecision*priorTrust+precision*agreement/corrections)/(priorPrecision+precision), 0), 1)
}
