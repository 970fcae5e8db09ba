package timeseries

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data/internal/calendar"
)

// TypicalFrequency returns the frequency that reading finds in one series' times, or where they are
// uneven their median step. It reports false unless two of them differ.
func TypicalFrequency(times []Time) (Frequency, bool) {
	var decimals uint8
	for _, t := range times {
		decimals = max(decimals, t.inner().Decimals())
	}
	walls := make([]int64, len(times))
	for i, t := range times {
		walls[i] = calendar.Rescale(t.inner().Value(), t.inner().Decimals(), decimals)
	}
	slices.Sort(walls)
	if walls = slices.Compact(walls); len(walls) < 2 {
		return Frequency{}, false
	}
	d := calendar.NewDetector(times[0].inner().IsNumber())
	d.Add(walls, walls)
	return Frequency(d.Best().Typical(walls, decimals)), true
}

// IsNines reports whether x is written as feeds write a code for no value, such as -999 or 9999.
// It leaves out the likes of 99.99 and 999, which are more often prices.
func IsNines(x float64) bool {
	return (x <= -99 || x >= 9999 || x == 999.9) && math.Abs(x) < 1e15 && int64(math.Abs(x))%100 == 99 &&
		strings.Trim(strconv.FormatFloat(x, 'f', -1, 64), "-9.") == ""
}

// IsCode reports whether x stands for no value in a series whose other values run from low to high:
// it is all nines, and lies outside them by more than twice their width or their size.
func IsCode(x, low, high float64) bool {
	return IsNines(x) && low < high && max(low-x, x-high) > 2*max(high-low, -low, high)
}
