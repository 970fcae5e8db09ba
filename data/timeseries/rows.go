package timeseries

import "math"

// Observed returns the number of steps up to the last value that a row gave.
func (s Series) Observed() int { return s.observedAmong(len(s.Values)) }

// rowsAmong returns the number of steps up to the last row among the first n.
func (s *Series) rowsAmong(n int) int {
	n = max(0, min(n, len(s.Values)+s.Rows.Tail))
	for n > 0 && s.Rows.IsAbsent(n-1) {
		n--
	}
	return n
}

// observedAmong returns the number of steps up to the last value that a row gave, among the first n.
func (s *Series) observedAmong(n int) int {
	if s.Rows.Unfinished && n >= len(s.Values) {
		return len(s.Values)
	}
	n = max(0, min(n, len(s.Values)))
	for n > 0 && (math.IsNaN(s.Values[n-1]) || s.Rows.IsAbsent(n-1)) && !s.Rows.Withheld.Has(n-1) {
		n--
	}
	return n
}
