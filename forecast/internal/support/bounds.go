package support

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// Held returns values held to the stated bounds, each of which may be nil. Those are the outcomes
// that a bounded forecast is of. It returns values itself if there is no bound.
func Held(values []float64, minimum, maximum *float64) []float64 {
	if minimum == nil && maximum == nil {
		return values
	}
	held := slices.Clone(values)
	for i := range held {
		if minimum != nil {
			held[i] = max(held[i], *minimum)
		}
		if maximum != nil {
			held[i] = min(held[i], *maximum)
		}
	}
	return held
}

// Limit returns the value that a series presses on from below, if there is one.
func Limit(values []float64, season int) (limit float64, ok bool) {
	top, piled := piledUp(values)
	for _, whole := range []float64{1, 100} {
		if !piled && top <= whole && top > whole/2 && crowds(values, season, top, whole) {
			return whole, varied(values, top)
		}
	}
	return top, piled && varied(values, top)
}

const leastVisits = 5

// crowds reports whether a share or a percentage has come near its whole again and again, though
// never past it. Near is within half a typical change, so a trend that is only arriving has not.
func crowds(values []float64, season int, top, whole float64) bool {
	near := math.Inf(1)
	for _, lag := range []int{1, season} {
		var changes arith.Moments
		for step := lag; step < len(values); step++ {
			changes.Add(math.Abs(values[step] - values[step-lag]))
		}
		if changes.Count >= lag {
			near = min(near, changes.Mean/2)
		}
	}
	visits, inside := 0, false
	for _, value := range values {
		if !math.IsNaN(value) {
			visits, inside = visits+arith.OneIf[int](!inside && value >= whole-near), value >= whole-near
		}
	}
	return visits >= leastVisits && whole-top <= near/2
}

// piledUp returns the highest value if values pile up at it: the series has come back to it
// again and again, far more often than to the next highest.
func piledUp(values []float64) (top float64, ok bool) {
	const leastHits = 10
	top, next := math.Inf(-1), math.Inf(-1)
	var hits, nextHits, visits int
	last := math.NaN()
	for _, value := range values {
		switch {
		case math.IsNaN(value):
			continue
		case value > top:
			top, hits, visits, next, nextHits = value, 1, 1, top, hits
		case value == top:
			hits, visits = hits+1, visits+arith.OneIf[int](last != top)
		case value > next:
			next, nextHits = value, 1
		case value == next:
			nextHits++
		}
		last = value
	}
	// Twice as many, by three standard deviations of a count.
	return top, hits >= leastHits && visits >= leastVisits && float64(hits-2*nextHits) >= 3*math.Sqrt(float64(2*nextHits))
}

// varied reports whether a series moves freely beneath its highest value, as a flag or a small count does not.
func varied(values []float64, top float64) bool {
	const leastOthers = 10
	others := make(map[float64]bool, leastOthers)
	for i := 0; i < len(values) && len(others) < leastOthers; i++ {
		if values[i] < top {
			others[values[i]] = true
		}
	}
	return len(others) == leastOthers
}
