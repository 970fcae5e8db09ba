// Package support tells from a series' values which ones it can take: its floor, its cap, and whole numbers.
package support

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	smallCount = 10  // whole numbers are counts if their median is below this,
	largeCount = 100 // and they very rarely reach this
	manyTimes  = 5
)

// Traits decide a series' floor, and whether it is forecast as counts.
type Traits struct {
	Observed     int
	NonNegative  bool // never or very rarely below zero
	Crosses      bool // below zero many times, and more often than at it, as a price may be
	Whole        bool
	Small        bool // as counts are
	Intermittent bool // zero at over a quarter of its steps
}

// TraitsOf describes a series' values.
func TraitsOf(values []float64) Traits {
	t := Traits{Whole: true}
	var negative, zero, small, large int
	var last, lastButOne float64
	for _, value := range values {
		if math.IsNaN(value) {
			continue
		}
		t.Observed, t.Whole, last, lastButOne = t.Observed+1, t.Whole && value == math.Trunc(value), value, last
		negative, zero = negative+arith.OneIf[int](value < 0), zero+arith.OneIf[int](value == 0)
		small, large = small+arith.OneIf[int](value < smallCount), large+arith.OneIf[int](value >= largeCount)
	}
	// A return or a glitch now and then is rare. Two at the end are where the series has gone.
	t.NonNegative = veryRare(negative, t.Observed) && max(last, lastButOne) >= 0
	t.Intermittent = 4*zero > t.Observed
	t.Crosses = negative >= manyTimes && negative > zero
	t.Small = 2*small > t.Observed && veryRare(large, t.Observed-zero) && min(last, lastButOne) < largeCount
	return t
}

// Dormant reports whether a series ends in a run of zeros over twice as long as any other since its first sale.
func Dormant(values []float64) bool {
	const shortest = 6
	run, longest, sold := 0, 0, false
	for _, value := range values {
		if value == 0 && sold {
			run++
		} else if math.Abs(value) > 0 {
			run, longest, sold = 0, max(longest, run), true
		}
	}
	return run >= shortest && run > 2*longest
}

// veryRare reports whether so many of all values are at most one plus one in a hundred, and
// at most a tenth.
func veryRare(some, all int) bool { return some <= 1+all/100 && 10*some <= all }
