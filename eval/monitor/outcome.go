package monitor

import "github.com/plume-forecast/plume/eval/internal/indicator"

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
