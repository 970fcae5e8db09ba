package monitor

import (
	"math"

	"github.com/plume-forecast/plume/data"
)

// An alignment finds the steps of one timeline on another. They may have different calendars,
// as when a shop stops opening on Sundays.
type alignment struct {
	from, to data.Timeline
	shift    int // the last step of to that is not after step 0 of from
	sameStep bool
}

func align(from, to data.Timeline) alignment {
	shift, _ := to.Index(from.At(0))
	return alignment{from, to, shift, from.Frequency().SameStep(to.Frequency())}
}

// step returns where a step falls, and whether there is a step at that time.
func (a alignment) step(i int) (int, bool) {
	if a.sameStep {
		return i + a.shift, true
	}
	return a.to.Index(a.from.At(i))
}

// value returns the value at a step's time, given the values on the other timeline.
func (a alignment) value(values []float64, i int) float64 {
	if j, ok := a.step(i); ok {
		return valueAt(values, j)
	}
	return math.NaN()
}

func valueAt(values []float64, i int) float64 {
	if uint(i) < uint(len(values)) {
		return values[i]
	}
	return math.NaN()
}

func same(a, b float64) bool { return a == b || (math.IsNaN(a) && math.IsNaN(b)) }
