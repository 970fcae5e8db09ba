package family

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// NonNegative reports whether zero is a barrier to a series.
func (s Settings) NonNegative(t Traits) bool { return t.NonNegative && (s.Format1 || !t.Crosses) }

// Floor returns the bound below a series' forecast; -Inf where there is none.
func (s Settings) Floor(t Traits) float64 {
	switch {
	case s.Minimum != nil:
		return *s.Minimum
	case s.NonNegative(t) && (s.Maximum == nil || *s.Maximum >= 0):
		return 0
	}
	return math.Inf(-1)
}

// Cap returns the bound above a series' forecast; +Inf where there is none.
func (s Settings) Cap(values []float64) float64 {
	if s.Maximum != nil {
		return *s.Maximum
	}
	if top, ok := pressedOn(values); ok && !s.Format1 && (s.Minimum == nil || *s.Minimum < top) {
		return top
	}
	return math.Inf(1)
}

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

// pressedOn returns the highest value if values pile up at it: the series has come back to it
// again and again, far more often than to the next highest, and moves freely beneath it.
func pressedOn(values []float64) (top float64, ok bool) {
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
