package analog

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/nn"
)

// reaches holds, for each stretched quantile, how far outcomes lay from the median, in that
// quantile's distances from it.
type reaches [len(stretched)][]float64

// add leaves out the quantiles up to least, which would stay at the floor under most factors.
func (r *reaches) add(v *verdict, outcome, floor, least float64) {
	median := max(v.quantiles[middle], floor)
	for k, j := range stretched {
		if reach := (outcome - median) / (v.quantiles[j] - median); v.quantiles[j] > least && math.Abs(reach) <= math.MaxFloat64 {
			r[k] = append(r[k], reach)
		}
	}
}

// stretch finds the factor at which each quantile would have held its share of the outcomes.
// Few errors move a factor only a little from its prior, and
// what differs between the two sides, which is mostly one stretch's bias, less still.
func (r *reaches) stretch(independent float64) (stretch [len(stretched)]float64) {
	const (
		widest = 1.1 // in the logarithm
		// At so many expected misses, the errors count as much as the pretraining, and one side as much as both.
		priorMisses, sideMisses = 10, 200
	)
	prior := [...]float64{0.08, 0.03} // real series surprise a little more often than generated ones
	at := func(reaches []float64, beyond float64) float64 {
		if len(reaches) == 0 {
			return 0
		}
		slices.Sort(reaches)
		rank := min(int(float64(len(reaches)+1)*(1-beyond)), len(reaches)-1)
		return min(max(math.Log(max(reaches[rank], 0)), -widest), widest)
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
