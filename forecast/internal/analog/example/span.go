package example

import "math"

// A span is the range of a series' values so far.
type span struct {
	low, high float64
	count     int
}

// add takes in a value, and reports whether it is out of all scale with those before it, as a
// sensor's code is. The network discounts what is merely wild, but such a value would also swamp
// every mean and mismatch near it. If the series has really moved, its next value is in range.
func (s *span) add(y float64) (outOfScale bool) {
	const leastCount, reach = 16, 300 // in ranges
	if math.IsNaN(y) {
		return false
	}
	if s.count++; s.count == 1 {
		s.low, s.high = y, y
	}
	outOfScale = s.count > leastCount && s.low < s.high && max(s.low-y, y-s.high) > reach*(s.high-s.low)
	s.low, s.high = min(s.low, y), max(s.high, y)
	return outOfScale
}
