package monitor

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
)

const (
	driftNights    = 3 // in a row, so that a holiday is no drift
	leastReference = 7
	mostReference  = 28
)

// Undercovers reports whether the band of a level has been unreliable over so many nights, at least half of
// which have passed, and by more than a few bad nights of one series would make it.
func (l *Ledger) Undercovers(level float64, nights int) bool {
	const leastBadNights = 8
	band := l.Latest(nights).Band(level)
	return 2*len(l.Nights) > nights && band.Unreliable() && band.Misses >= leastBadNights*l.Usual
}

// Drift reports whether errors have drifted, and how many times their earlier size they are.
// They have if each of the last three nights, all after since, was a quarter worse than the
// mean of the nights before, and worse by one and a half of their standard deviations.
func (l *Ledger) Drift(since data.Time) (times float64, drifted bool) {
	var surprises []float64 // newest first
	for _, night := range slices.Backward(l.Nights) {
		if len(surprises) < driftNights && night.AsOf.Compare(since) <= 0 {
			return 0, false
		}
		if night.Scores > 0 && len(surprises) < driftNights+mostReference {
			surprises = append(surprises, night.Surprise/night.Scores)
		}
	}
	if len(surprises) < driftNights+leastReference {
		return 0, false
	}
	recent := surprises[:driftNights]
	mean, sd := stat.MeanStdDev(surprises[driftNights:], nil)
	mean = max(mean, 0.01) // after perfect forecasts, a rounding error is no drift
	return stat.Mean(recent, nil) / mean, slices.Min(recent) > max(1.25*mean, mean+1.5*sd)
}
