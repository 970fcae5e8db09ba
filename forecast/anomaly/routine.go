package anomaly

import "math"

const (
	routineSeasons = 7       // so that a weekday is never excused by the weekend alone
	longestRoutine = 1 << 17 // steps in a season
)

// A routine holds a series' last few seasons. What has come at the same time in all of them,
// such as a nightly job, is no surprise, even while the network has yet to count on it.
type routine struct {
	season int
	first  int       // the step of values[0]
	values []float64 // NaN where a step had none
}

// miss returns the furthest that a value is from those at its place in the earlier seasons, and
// then keeps it. It is infinite where there are none.
func (r *routine) miss(step int, value float64) float64 {
	if r.season < 2 || r.season > longestRoutine {
		return math.Inf(1)
	}
	for r.first+len(r.values) <= step {
		r.values = append(r.values, math.NaN())
	}
	stale := max(len(r.values)-1-routineSeasons*r.season, 0)
	r.first, r.values = r.first+stale, r.values[stale:]
	last := len(r.values) - 1
	var furthest, next float64
	seen := 0
	for at := last - r.season; at >= 0; at -= r.season {
		if miss := math.Abs(value - r.values[at]); !math.IsNaN(miss) {
			furthest, next, seen = max(furthest, miss), max(next, min(furthest, miss)), seen+1
		}
	}
	if math.IsNaN(r.values[last]) {
		r.values[last] = value
	}
	switch {
	case seen == 0:
		return math.Inf(1)
	case 2*seen > routineSeasons: // one of them may have had an incident
		return next
	}
	return furthest
}
