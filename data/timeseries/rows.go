package timeseries

import (
	"math"
	"math/bits"
	"slices"
)

// RowMarks remembers what Values cannot show about the rows of a series, so
// that the series can be cut as its file would be. The zero value has a row at each step.
type RowMarks struct {
	absent   stepSet // the steps without a row
	withheld stepSet // the steps whose value was dropped, because they were closed or seen only in part
	tail     int     // the steps after Values, up to the last row
	masked   bool    // the last value, which is hidden here, looked unfinished
	hidden   float64
}

// IsAbsent reports whether a step has no row.
func (m *RowMarks) IsAbsent(step int) bool { return m.absent.has(step) }

// MarkAbsent records that the steps from first up to but not including end have no row.
func (m *RowMarks) MarkAbsent(first, end int) {
	for step := first; step < end; step++ {
		m.absent.add(step)
	}
}

// Unfinished reports whether the last value was masked because the panel collapses at it.
func (m *RowMarks) Unfinished() bool { return m.masked }

// A stepSet has a bit for each step.
type stepSet []uint64

func (s stepSet) has(step int) bool { return step/64 < len(s) && s[step/64]>>(step%64)&1 != 0 }

func (s *stepSet) add(step int) {
	for len(*s) <= step/64 {
		*s = append(*s, 0)
	}
	(*s)[step/64] |= 1 << (step % 64)
}

// recurs reports whether, from step first to step end, the set has one place in a cycle at least every other time round.
func (s stepSet) recurs(first, end, cycle int) bool {
	if len(s) == 0 || cycle < 2 || end-first < 2*cycle {
		return false
	}
	counts := make([]int, cycle)
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if step := 64*i + bits.TrailingZeros64(word); step >= first && step < end {
				counts[step%cycle]++
			}
		}
	}
	return 2*slices.Max(counts) > (end-first)/cycle
}

// Withhold masks a step's value in place. The step still counts as past, so the forecast starts after it.
func (s *Series) Withhold(step int) {
	s.Values[step] = math.NaN()
	s.Rows.withheld.add(step)
}

// Observed returns the number of steps up to the last value that a row gave.
func (s Series) Observed() int { return s.observedAmong(len(s.Values)) }

// rowsAmong returns the number of steps up to the last row among the first n.
func (s *Series) rowsAmong(n int) int {
	n = max(0, min(n, len(s.Values)+s.Rows.tail))
	for n > 0 && s.Rows.IsAbsent(n-1) {
		n--
	}
	return n
}

// observedAmong returns the number of steps up to the last value that a row gave, among the first n.
func (s *Series) observedAmong(n int) int {
	if s.Rows.masked && n >= len(s.Values) {
		return len(s.Values)
	}
	n = max(0, min(n, len(s.Values)))
	for n > 0 && (math.IsNaN(s.Values[n-1]) || s.Rows.IsAbsent(n-1)) && !s.Rows.withheld.has(n-1) {
		n--
	}
	return n
}
