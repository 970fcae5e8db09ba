package calibrate

import (
	"cmp"
	"slices"
)

// By misses alone a 95% band narrows nineteen times more slowly than it widens, and would
// stay too wide for months after a shock, or after the model has caught up with one. So θ
// is also cut to an ample empirical quantile of the latest batches' scores.
const (
	leastBatches = 14
	mostBatches  = 200
	leastMisses  = 3    // that the level would give among those batches' actuals
	ample        = 0.75 // times the level's share of misses

	// Few series take months to show that. Meanwhile θ is cut as far as it exceeds
	// the highest score of some weeks by more than a margin.
	maximumBatches = 20
	maximumMargin  = 0.15

	tailShares = 4 // times the level's share of a batch's scores
	tailPoints = 16
)

// A Tail sums up the highest scores of a batch.
type Tail struct {
	Scores  []float32
	Weight  float64 // the actuals that each stands for
	Actuals float64
}

// tailOf sorts scores.
func tailOf(scores []float64, actuals, share float64) Tail {
	if len(scores) == 0 {
		return Tail{}
	}
	slices.Sort(scores)
	top := min(int(tailShares*share*float64(len(scores)))+tailShares, len(scores))
	t := Tail{Scores: make([]float32, min(top, tailPoints)), Actuals: actuals}
	t.Weight = actuals * float64(top) / float64(len(scores)*len(t.Scores))
	for i := range t.Scores {
		t.Scores[i] = float32(scores[len(scores)-1-(2*i+1)*top/(2*len(t.Scores))])
	}
	return t
}

func (a *Adaptive) narrow(latest Tail) {
	if latest.Actuals == 0 {
		return
	}
	a.Tails = slices.Insert(a.Tails[:min(len(a.Tails), mostBatches)], 0, latest)
	if len(a.Tails) >= maximumBatches {
		a.Log = max(min(a.Log, upperQuantile(a.Tails[:maximumBatches], 0)+maximumMargin), a.Least)
	}
	actuals := 0.0
	for i, tail := range a.Tails {
		if actuals += tail.Actuals; i+1 >= leastBatches && actuals*a.share() >= leastMisses {
			a.Tails = a.Tails[:i+1]
			a.Log = max(min(a.Log, upperQuantile(a.Tails, ample*a.share()*actuals)), a.Least)
			return
		}
	}
}

// upperQuantile returns the least θ that misses at most so many of the tails' actuals.
func upperQuantile(tails []Tail, misses float64) float64 {
	type point struct{ score, weight float64 }
	var points []point
	for _, tail := range tails {
		for _, score := range tail.Scores {
			points = append(points, point{float64(score), tail.Weight})
		}
	}
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(b.score, a.score) })
	for _, p := range points {
		if misses -= p.weight; misses < 0 {
			return p.score
		}
	}
	return widest
}
