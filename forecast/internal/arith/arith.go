// Package arith holds the small sums that the families of models share.
package arith

import (
	"cmp"
	"math"
	"slices"
)

// DaysPerYear is the mean length of a Gregorian year.
const DaysPerYear = 365.2425

// Median sorts the values and returns the middle one, or the higher of the middle two. It panics if there are none.
func Median[T cmp.Ordered](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

// Moments accumulates a mean and a variance, leaving out NaN.
type Moments struct {
	Count int
	Mean  float64
	Sums  float64 // of squares about the mean
}

// Add reports whether the value counted.
func (m *Moments) Add(value float64) bool {
	if math.IsNaN(value) {
		return false
	}
	m.Count++
	step := value - m.Mean
	m.Mean += step / float64(m.Count)
	m.Sums += step * (value - m.Mean)
	return true
}

// SD returns the population standard deviation.
func (m *Moments) SD() float64 { return math.Sqrt(m.Sums / float64(max(m.Count, 1))) }

// OneIf returns 1 or 0.
func OneIf[T int | float32 | float64](is bool) T {
	if is {
		return 1
	}
	return 0
}

// IsNaN is [math.IsNaN] for a float32.
func IsNaN(x float32) bool { return math.IsNaN(float64(x)) }

// Abs is [math.Abs] for a float32.
func Abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// Clip holds x to within the limit of zero.
func Clip(x, limit float32) float32 {
	if x > limit {
		return limit
	}
	if x < -limit {
		return -limit
	}
	return x
}

// AtLeast is max without its care for NaN, which costs more than the rest of a smoothing step.
func AtLeast(x, least float32) float32 {
	if x > least {
		return x
	}
	return least
}

// Observed returns how many of the values are not missing.
func Observed(values []float64) int {
	count := 0
	for _, value := range values {
		if !math.IsNaN(value) {
			count++
		}
	}
	return count
}

// EvenlySpaced returns at most so many of the items, evenly spaced.
func EvenlySpaced[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	kept := make([]T, most)
	for i := range kept {
		kept[i] = items[i*len(items)/most]
	}
	return kept
}
