package analog

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/nn"
)

// scores holds, for each stretched quantile, how far outcomes lay from the median, in that
// quantile's distances from it.
type scores [len(stretched)][]float64

// add leaves out the quantiles up to least, which would stay at the floor under most factors.
func (r *scores) add(v *quantiles, outcome, floor, least float64) {
	median := max(v.values[middle], floor)
	for k, j := range stretched {
		if score := (outcome - median) / (v.values[j] - median); v.values[j] > least && math.Abs(score) <= math.MaxFloat64 {
			r[k] = append(r[k], score)
		}
	}
}

// stretch finds the factor at which each quantile would have held its share of the outcomes.
// Few errors move a factor only a little from its prior, and
// what differs between the two sides, which is mostly one stretch's bias, less still.
func (r *scores) stretch(independent float64) (stretch [len(stretched)]float64) {
	const (
		widest = 1.1 // in the logarithm
		// At so many expected misses, the errors count as much as the pretraining, and one side as much as both.
		priorMisses, sideMisses = 10, 200
	)
	prior := [...]float64{0.08, 0.03} // real series surprise a little more often than generated ones
	at := func(scores []float64, beyond float64) float64 {
		if len(scores) == 0 {
			return 0
		}
		slices.Sort(scores)
		rank := min(int(float64(len(scores)+1)*(1-beyond)), len(scores)-1)
		return min(max(math.Log(max(scores[rank], 0)), -widest), widest)
	}
	for k := range len(stretched) / 2 {
		other, beyond := len(stretched)-1-k, nn.QuantileLevels[stretched[k]]
		both := at(slices.Concat(r[k], r[other]), beyond)
		misses := independent * beyond
		for _, side := range []int{k, other} {
			own := at(r[side], beyond) - both
			stretch[side] = (both*misses+prior[k]*priorMisses)/(misses+priorMisses) + own*misses/(misses+sideMisses)
		}
	}
	return stretch
}
