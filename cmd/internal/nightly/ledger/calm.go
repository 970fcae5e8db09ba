package ledger

import (
	"cmp"
	"slices"
)

// By misses alone a 95% band narrows nineteen times more slowly than it widens, and would
// stay too wide for months after a shock, or after the model has caught up with one. So a
// band is also cut to what the latest nights show to be ample.
const (
	leastCalmNights = 14
	mostCalmNights  = 200
	leastCalmMisses = 3    // that the level would give among those nights' actuals
	ample           = 0.75 // times the level's share of misses

	// Few series take months to show that. Meanwhile a band is cut as far as it exceeds
	// every need of some weeks by more than a margin.
	quietNights = 20
	quietMargin = 0.15

	tailShares = 4 // times the level's share of a night's scores
	tailPoints = 16
)

// A Tail sums up the scores of a night that needed the widest bands.
type Tail struct {
	Needs   []float32 `json:"needs"`  // the least Band.Log that holds each
	Weight  float64   `json:"weight"` // the actuals that each stands for
	Actuals float64   `json:"actuals"`
}

// tailOf sorts needs.
func tailOf(needs []float64, actuals, share float64) Tail {
	if len(needs) == 0 {
		return Tail{}
	}
	slices.Sort(needs)
	top := min(int(tailShares*share*float64(len(needs)))+tailShares, len(needs))
	t := Tail{Needs: make([]float32, min(top, tailPoints)), Actuals: actuals}
	t.Weight = actuals * float64(top) / float64(len(needs)*len(t.Needs))
	for i := range t.Needs {
		t.Needs[i] = float32(needs[len(needs)-1-(2*i+1)*top/(2*len(t.Needs))])
	}
	return t
}

func (b *Band) calm(tonight Tail, share, narrowest float64) {
	if tonight.Actuals == 0 {
		return
	}
	b.Tails = slices.Insert(b.Tails[:min(len(b.Tails), mostCalmNights)], 0, tonight)
	if len(b.Tails) >= quietNights {
		b.Log = max(min(b.Log, needOfAllBut(b.Tails[:quietNights], 0)+quietMargin), narrowest)
	}
	actuals := 0.0
	for i, tail := range b.Tails {
		if actuals += tail.Actuals; i+1 >= leastCalmNights && actuals*share >= leastCalmMisses {
			b.Tails = b.Tails[:i+1]
			b.Log = max(min(b.Log, needOfAllBut(b.Tails, ample*share*actuals)), narrowest)
			return
		}
	}
}

// needOfAllBut returns the least widening that misses at most so many of the tails' actuals.
func needOfAllBut(tails []Tail, misses float64) float64 {
	type point struct{ need, weight float64 }
	var points []point
	for _, tail := range tails {
		for _, need := range tail.Needs {
			points = append(points, point{float64(need), tail.Weight})
		}
	}
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(b.need, a.need) })
	for _, p := range points {
		if misses -= p.weight; misses < 0 {
			return p.need
		}
	}
	return widest
}
