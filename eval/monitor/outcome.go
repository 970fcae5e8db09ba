package monitor

import (
	"math"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
)

// An Outcome is what a delivery of data brought.
type Outcome struct {
	Arrived int   // actuals that were not known before
	Revised int   // actuals that changed or were withdrawn
	Tally   Tally // of the actuals that arrived
	// Arrivals holds those that a forecast had covered, newest forecast first.
	Arrivals []Arrival
}

// An Arrival is a new actual beside the last forecast that was published for it.
type Arrival struct {
	Series, Step         int     // its place in the panel
	Actual, Mean, Lo, Hi float64 // with the widest band
}

// Missed reports whether the actual is outside the band.
func (a Arrival) Missed() bool { return a.Actual < a.Lo || a.Actual > a.Hi }

// LeftBands counts the series most of whose arrivals missed their band, and all that had any.
func (o Outcome) LeftBands() (left, scored int) {
	balance := map[int]float64{}
	for _, a := range o.Arrivals {
		balance[a.Series] += indicator.Of(a.Missed()) - 0.5
	}
	for _, misses := range balance {
		if misses > 0 {
			left++
		}
	}
	return left, len(balance)
}

// Extremes returns for each series of the scored panel the first arrival, if any, that lies ten
// times the range of its earlier values outside that range, as a slip of units would.
func (o Outcome) Extremes(panel data.Panel) (extremes []Arrival) {
	const ranges, leastValues = 10, 20
	judged := map[int]bool{}
	for _, a := range o.Arrivals {
		if judged[a.Series] || max(a.Lo-a.Actual, a.Actual-a.Hi) <= a.Hi-a.Lo {
			continue
		}
		least, most, values := math.Inf(1), math.Inf(-1), 0
		for _, value := range panel.Series[a.Series].Values[:a.Step] {
			if math.Abs(value) > 0 {
				least, most, values = min(least, value), max(most, value), values+1
			}
		}
		judged[a.Series] = true
		if values >= leastValues && most > least && max(least-a.Actual, a.Actual-most) > ranges*(most-least) && a.Actual != 0 {
			extremes = append(extremes, a)
		}
	}
	return extremes
}
