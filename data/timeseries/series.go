package timeseries

import (
	"sort"

	"github.com/plume-forecast/plume/data/internal/marks"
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

	// Closed marks the steps that are known to be unavailable, and runs past the cutoff as far
	// as known. Hours is the series' own schedule, where its timeline has other steps too.
	// See [Series.IsClosed].
	Closed []bool
	Hours  Schedule

	Rows marks.Rows // set by reading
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
		s.Rows = marks.Rows{Absent: s.Rows.Absent, Withheld: s.Rows.Withheld}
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

// StepsUntil counts the steps, in Values or beyond it, that are not after t.
func (s Series) StepsUntil(t Time) int {
	if len(s.Times) > 0 && !s.Times[0].inner().IsNumber() && !t.inner().IsNumber() {
		return s.RowsUntil(t)
	}
	i, _ := s.Timeline.Index(t)
	return i + 1
}

// RowsUntil counts the Times that are not after t.
func (s Series) RowsUntil(t Time) int {
	return sort.Search(len(s.Times), func(i int) bool { return s.Times[i].Compare(t) > 0 })
}
