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

// PressedOn returns the highest value if values pile up at it: the series has come back to it
// again and again, far more often than to the next highest, and moves freely beneath it.
func PressedOn(values []float64) (top float64, ok bool) {
	const leastHits, leastVisits, leastOthers = 10, 5, 10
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
	if hits < leastHits || visits < leastVisits || float64(hits-2*nextHits) < 3*math.Sqrt(float64(2*nextHits)) {
		return top, false
	}
	others := make(map[float64]bool, leastOthers)
	for i := 0; i < len(values) && len(others) < leastOthers; i++ {
		if values[i] < top {
			others[values[i]] = true
		}
	}
	return top, len(others) == leastOthers
}
