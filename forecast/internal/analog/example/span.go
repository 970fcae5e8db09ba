package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A span is the range of a series' values so far.
type span struct {
	low, high float64
	count     int
	code      float64 // the value that was out of scale
	codes     int     // how many of the latest values were that one
}

// add takes in a value, and reports whether it is out of all scale with those before it, as a
// sensor's code is. The network discounts what is merely wild, but such a value would also swamp
// every mean and mismatch near it. If the series has really moved, its next value is in range.
// A code comes again exactly, so with repeats a short run of the same value is out of scale too.
func (s *span) add(y float64, repeats bool) (outOfScale bool) {
	const leastCount, reach = 16, 300 // in ranges
	if math.IsNaN(y) {
		return false
	}
	if repeats && s.codes > 0 && s.codes < leastCount && y == s.code {
		s.codes++
		return true
	}
	if s.count++; s.count == 1 {
		s.low, s.high = y, y
	}
	outOfScale = s.count > leastCount && s.low < s.high && max(s.low-y, y-s.high) > reach*(s.high-s.low)
	s.low, s.high = min(s.low, y), max(s.high, y)
	s.code, s.codes = y, arith.OneIf[int](outOfScale)
	return outOfScale
}
