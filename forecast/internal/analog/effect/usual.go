package effect

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// usualSteps is how far back a usual value is sought.
const usualSteps = 512

// usual returns the usual effect in each place of a season, or one for all. What the inputs do
// in the same way every day is the day's pattern, and is left to the views.
func (m Method) usual(history []float64, season int) []float64 {
	known, places := len(history), make([][]float64, season)
	first := max(known-max(usualSteps, 28*season), 0)
	for step := first; step < known; step++ {
		places[step%season] = append(places[step%season], history[step])
	}
	if m == Multiscale && season > 1 && !differ(places) {
		return m.usual(history, 1)
	}
	usual := make([]float64, season)
	for i, effects := range places {
		switch quarter := len(effects) / 4; {
		case len(effects) == 0:
		case m == Multiscale && season > 1: // the median of a switch that is on half the time would jump from place to place
			slices.Sort(effects)
			usual[i] = stat.Mean(effects[quarter:len(effects)-quarter], nil)
		default:
			usual[i] = arith.Median(effects)
		}
	}
	return usual
}

// differ reports whether the means of some samples clearly differ, by their F statistic.
func differ(samples [][]float64) bool {
	const clearly = 4
	means, within := make([]float64, len(samples)), 0.0
	for i, x := range samples {
		mean, variance := stat.MeanVariance(x, nil)
		means[i], within = mean, within+variance/float64(len(x)*len(samples))
	}
	return stat.Variance(means, nil) > clearly*within
}

func subtractUsual(effects, usual []float64) {
	for step := range effects {
		effects[step] -= usual[step%len(usual)]
	}
}

// shapedSeason returns the first season if it is long and has often gone round, and otherwise 1.
func (p *problem) shapedSeason(seasons []int) int {
	if len(seasons) > 0 && seasons[0] >= longSeason && p.known >= leastPeriods*seasons[0] {
		return seasons[0]
	}
	return 1
}
