package calendar

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// Typical returns the frequency of times that are so spaced, or where they are uneven their median
// step. The times rise, and step numbers have the given decimals.
func (t Spacing) Typical(times []int64, decimals uint8) Frequency {
	if t.IsRegular() && t.Share() >= 0.5 {
		f, _ := t.Frequency(decimals).AnchoredTo(times)
		return f
	}
	switch times = slices.Compact(times); {
	case len(times) < 2:
		return Frequency{}
	case t.Unit == Numbers:
		_, usual, _ := Straggler(times, true)
		return EveryNumber(usual, decimals)
	}
	usual := UsualStep(times)
	if usual%civil.Day == 0 {
		return Every(usual/civil.Day, Days)
	}
	return Every(usual, Microseconds)
}

// UsualStep returns the median distance between two or more times, or a round one within a twentieth of it.
func UsualStep(times []int64) int64 {
	slices.Sort(times)
	_, usual, _ := Straggler(slices.Compact(times), false)
	for _, unit := range []int64{civil.Day, civil.Hour, civil.Minute, civil.Second, civil.Millisecond} {
		if rounded := (usual + unit/2) / unit * unit; rounded > 0 && max(rounded-usual, usual-rounded) <= usual/20 {
			return rounded
		}
	}
	return usual
}
