package data

import (
	"math"
	"sort"
)

// A Series is one quantity over time. NaN is a missing value.
type Series struct {
	ID       string
	Keys     []string // the id columns apart, when there are several
	Timeline Timeline // Values[i] is at Timeline.At(i)

	// Values ends at the cutoff. It is empty for a new item that has only future
	// rows; step 0 is then the one after the panel's last.
	Values []float64

	Past   [][]float64 // [covariate][step], as long as Values
	Future [][]float64 // [covariate][step], running past the cutoff as far as known
	Static []float64   // [covariate]

	// Times holds each row's own time where rows were numbered rather than laid on a calendar.
	Times []Time

	rows rowMarks
}

// A Covariate names a column that helps to explain the target.
type Covariate struct {
	Name string `json:"name"`
	// Categories is nil for a numeric covariate. Otherwise it is sorted, and a value is an index into it.
	Categories []string `json:"categories"`
}

// Cutoff returns the time of the last step of Values.
func (s Series) Cutoff() Time { return s.Timeline.At(len(s.Values) - 1) }

// TimeAt returns the row's own time where Times has it, and else the time of step i.
func (s Series) TimeAt(i int) Time {
	if i >= 0 && i < len(s.Times) {
		return s.Times[i]
	}
	return s.Timeline.At(i)
}

// Head returns the first n steps, sharing memory with s. It hides later targets
// and past covariates, and keeps the future covariates.
func (s Series) Head(n int) Series {
	n = max(0, min(n, len(s.Values)))
	if n < len(s.Values) {
		s.rows = rowMarks{absent: s.rows.absent}
	}
	s.Values = s.Values[:n:n]
	if s.Times != nil {
		s.Times = s.Times[:min(n, len(s.Times))]
	}
	if past := s.Past; past != nil {
		s.Past = make([][]float64, len(past))
		for c := range past {
			s.Past[c] = past[c][:n:n]
		}
	}
	return s
}

// stepsUntil counts the steps, in Values or beyond it, that are not after t.
func (s Series) stepsUntil(t Time) int {
	if len(s.Times) > 0 && !s.Times[0].isNumber() && !t.isNumber() {
		return s.rowsUntil(t)
	}
	i, _ := s.Timeline.Index(t)
	return i + 1
}

func (s Series) rowsUntil(t Time) int {
	return sort.Search(len(s.Times), func(i int) bool { return s.Times[i].Compare(t) > 0 })
}

// rowMarks remembers what Values cannot show about the rows of a series, so
// that the series can be cut as its file would be. The zero value has a row at each step.
type rowMarks struct {
	absent []uint64 // a bit for each step without a row
	tail   int      // the steps after Values, up to the last row
	masked bool     // the last value, which is hidden here, looked unfinished
	hidden float64
}

func (m *rowMarks) isAbsent(step int) bool {
	return step/64 < len(m.absent) && m.absent[step/64]>>(step%64)&1 != 0
}

func (m *rowMarks) markAbsent(from, to int) {
	for step := from; step < to; step++ {
		for len(m.absent) <= step/64 {
			m.absent = append(m.absent, 0)
		}
		m.absent[step/64] |= 1 << (step % 64)
	}
}

// rowsAmong returns the number of steps up to the last row among the first n.
func (s *Series) rowsAmong(n int) int {
	n = max(0, min(n, len(s.Values)+s.rows.tail))
	for n > 0 && s.rows.isAbsent(n-1) {
		n--
	}
	return n
}

// observedAmong returns the number of steps up to the last value that a row gave, among the first n.
func (s *Series) observedAmong(n int) int {
	if s.rows.masked && n >= len(s.Values) {
		return len(s.Values)
	}
	n = max(0, min(n, len(s.Values)))
	for n > 0 && (math.IsNaN(s.Values[n-1]) || s.rows.isAbsent(n-1)) {
		n--
	}
	return n
}
