// Package marks holds what reading records on a panel and its series, so that they can be cut as their file would be.
package marks

import (
	"math/bits"
	"slices"
)

// Rules holds the facts about a file that decide where its series end.
type Rules struct {
	ZeroGaps   bool `json:"zero_gaps"`
	Wide       bool `json:"wide"` // a column is a series, so blanks pad those that end early
	EveryRow   bool `json:"every_row"`
	FutureRows bool `json:"future_rows"` // rows after the cutoff carry covariates, so cutting blanks them and does not remove them

	OwnHours bool   `json:"own_hours,omitempty"` // a series is closed in the slots in which it never has a row
	Holidays string `json:"holidays,omitempty"`  // the calendar whose days may explain a low last step
}

// Rows remembers what Values cannot show about the rows of a series, so
// that the series can be cut as its file would be. The zero value has a row at each step.
type Rows struct {
	Absent     StepSet // the steps without a row
	Withheld   StepSet // the steps whose value was dropped, because they were closed or seen only in part
	Tail       int     // the steps after Values, up to the last row
	Unfinished bool    // the last value, which is hidden here, looked unfinished
	Hidden     float64
}

// IsAbsent reports whether a step has no row.
func (m *Rows) IsAbsent(step int) bool { return m.Absent.Has(step) }

// MarkAbsent records that the steps from first up to but not including end have no row.
func (m *Rows) MarkAbsent(first, end int) {
	for step := first; step < end; step++ {
		m.Absent.Add(step)
	}
}

// A StepSet has a bit for each step.
type StepSet []uint64

// Has reports whether the set holds a step.
func (s StepSet) Has(step int) bool { return step/64 < len(s) && s[step/64]>>(step%64)&1 != 0 }

// Add puts a step in the set.
func (s *StepSet) Add(step int) {
	for len(*s) <= step/64 {
		*s = append(*s, 0)
	}
	(*s)[step/64] |= 1 << (step % 64)
}

// Recurs reports whether, from step first to step end, the set has one place in a cycle at least every other time round.
func (s StepSet) Recurs(first, end, cycle int) bool {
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
