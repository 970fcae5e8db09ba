package window

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/support"
)

const (
	leastObserved = 8  // values that a network needs from a series
	leastPoints   = 24 // values that it needs from the whole panel
)

// traits are what decides a series' method.
type traits struct {
	support.Traits
	constant bool
	periodic bool // it repeats its season exactly, twice or more
	sporadic bool // it is mostly zero, and otherwise positive at irregular times
	lumpy    bool // its values other than zero are a handful, or average 2 or more
}

func traitsOf(values []float64, season int) traits {
	t := traits{Traits: support.TraitsOf(values)}
	var nonzero, repeats int
	var sum, worstRepeat float64
	least, most := math.Inf(1), math.Inf(-1)
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if sum, least, most = sum+value, min(least, value), max(most, value); value != 0 {
			nonzero++
		}
		if i >= season && !math.IsNaN(values[i-season]) {
			repeats, worstRepeat = repeats+1, max(worstRepeat, math.Abs(value-values[i-season]))
		}
	}
	t.constant = least == most
	t.periodic = repeats >= season && worstRepeat <= 1e-9*(most-least)
	t.lumpy = nonzero < leastObserved || sum >= 2*float64(nonzero)
	t.sporadic = t.NonNegative && 2*nonzero < t.Observed && !eventsRecur(values, season)
	return t
}

// learnable reports whether a network has anything to add to a series' own past.
func (t traits) learnable() bool { return t.Observed >= leastObserved && !t.constant && !t.periodic }
