package timeseries

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/marks"
)

// Until returns the panel that reading the file cut after t would give. As there,
// a series ends before t if it has no row at t, or if no series has a value at t.
// A series that starts later is dropped, unless it has future covariates from the next step on.
func (p Panel) Until(t Time) Panel {
	return p.Heads(func(s Series) int { return s.StepsUntil(t) })
}

// Heads is like [Panel.Until], but cuts each series to its first steps(s) steps.
func (p Panel) Heads(steps func(Series) int) Panel {
	extents := make([]extent, len(p.Series))
	for i := range p.Series {
		s, limit := &p.Series[i], steps(p.Series[i])
		extents[i] = extent{limit: limit, rows: s.rowsAmong(limit), observed: s.observedAmong(limit)}
		if p.Rules.FutureRows {
			extents[i].rows = s.rowsAmong(math.MaxInt)
		}
	}
	end, all := p.findEnd(extents), p.Series
	p.Series = make([]Series, 0, len(all))
	for i, s := range all {
		switch e := extents[i]; {
		case e.observed > 0 || p.Rules.EveryRow && e.rows > 0:
			p.Series = append(p.Series, p.cutSeries(s, e, end))
		case end.found && len(s.Future) > 0 && s.startsLongAfter(end.observed): // not yet launched
		case end.found && (e.rows > 0 || p.Rules.FutureRows || len(s.Future) > 0 && len(s.Future[0]) > s.StepsUntil(end.observed)):
			p.Series = append(p.Series, asNewItem(s, e, end.observed))
		}
	}
	if !p.Rules.EveryRow && end.found {
		p.maskUnfinished(end.observed)
	}
	p.Past = pruneCategories(p.Past, p.Series, func(s *Series) *[][]float64 { return &s.Past })
	p.pruneStatic()
	return p
}

// An extent counts a series' steps: those allowed, up to its last row, and up to its last value.
type extent struct{ limit, rows, observed int }

type panelEnd struct {
	found    bool
	observed Time // of the latest value
	lastRow  Time // the earliest last row among the series that have that value
	// blankRows, if it is not 0, is the number of blank steps with which every series ends.
	blankRows int
}

func (p Panel) findEnd(extents []extent) (end panelEnd) {
	for i, e := range extents {
		if e.observed == 0 {
			continue
		}
		line := p.Series[i].Timeline
		observed, lastRow := line.At(e.observed-1), line.At(e.rows-1)
		if !end.found {
			end = panelEnd{found: true, observed: observed, lastRow: lastRow, blankRows: e.rows - e.observed}
		}
		if order := observed.Compare(end.observed); order > 0 || order == 0 && lastRow.Compare(end.lastRow) < 0 {
			end.observed, end.lastRow = observed, lastRow
		}
		if e.rows-e.observed != end.blankRows {
			end.blankRows = 0
		}
	}
	return end
}

// cutoff returns the number of steps that a series keeps. Blank rows at its end
// are either missing values, as when a stock-out was blanked, or rows for the future.
func (p Panel) cutoff(s Series, e extent, end panelEnd) int {
	toEnd, _ := s.Timeline.Index(end.observed)
	toLastRow, _ := s.Timeline.Index(end.lastRow)
	switch {
	case p.Rules.EveryRow:
		return e.rows
	case p.Rules.Wide && p.isStale(s, e.observed, toEnd+1) && e.rows > e.observed:
		return e.observed
	case p.Rules.ZeroGaps || e.rows > toLastRow: // it keeps pace with the panel
		return toEnd + 1
	case end.blankRows > 0 || p.Rules.FutureRows && end.lastRow.Compare(end.observed) > 0: // it has a future of its own
		return e.observed
	}
	return min(e.rows, toEnd+1)
}

// IsStale reports whether a series' last value lies long before the panel's end.
func (p Panel) IsStale(s Series, end Time) bool { return p.isStale(s, s.Observed(), s.StepsUntil(end)) }

func (p Panel) isStale(s Series, observed, panelSteps int) bool {
	season, long := max(p.Season, p.Frequency.Season()), 14
	if p.Frequency.inner().Unit() <= calendar.Microseconds {
		long = max(long, 2*season)
	} else {
		long = max(3, min(long, season+season/2+4))
	}
	if panelSteps-observed <= long {
		return false
	}
	values := 0
	for i, x := range s.Values[:observed] {
		if !math.IsNaN(x) && !s.Rows.IsAbsent(i) {
			values++
		}
	}
	return (panelSteps-observed)*values > 5*observed // a slow seller often goes that long without a row
}

func (p Panel) cutSeries(s Series, e extent, end panelEnd) Series {
	n := min(p.cutoff(s, e, end), e.limit)
	if s.Rows.Unfinished && n >= len(s.Values) {
		s.Values = slices.Clone(s.Values)
		s.Values[len(s.Values)-1], s.Rows.Unfinished = s.Rows.Hidden, false
	}
	if n > len(s.Values) {
		s.Values, s.Past, s.Future = padded(s.Values, n), paddedEach(s.Past, n), paddedEach(s.Future, n)
	}
	s = s.Head(n)
	for c, values := range s.Past {
		if e.observed < n && !p.Rules.EveryRow { // whether blank rows are history or future, they tell nothing of the past
			s.Past[c] = padded(values[:e.observed], n)
		}
	}
	s.Rows.Tail, s.Future = max(0, e.rows-n), asFarAsKnown(s.Future, n)
	if !p.Rules.FutureRows {
		s.Timeline = Timeline(s.Timeline.inner().ZoneUntil(e.rows - 1))
	}
	if p.Rules.OwnHours {
		s.Hours = s.ownHours()
	}
	return s
}

// startsLongAfter reports whether a step lies between t and the series' first.
func (s Series) startsLongAfter(t Time) bool { return s.StepsUntil(t) < 0 }

// asNewItem restarts a series without values at the step after the panel's end.
func asNewItem(s Series, e extent, end Time) Series {
	shift := s.StepsUntil(end)
	s = s.Head(0)
	s.Timeline, s.Rows = s.Timeline.Shift(shift), marks.Rows{Tail: max(0, e.rows-shift)}
	s.Future = slices.Clone(s.Future)
	for c, values := range s.Future {
		s.Future[c] = values[min(shift, len(values)):]
	}
	s.Future, s.Closed = asFarAsKnown(s.Future, 0), within(s.Closed, max(0, shift), len(s.Closed))
	return s
}

// asFarAsKnown drops the missing values at the end of each column, down to length n.
func asFarAsKnown(columns [][]float64, n int) [][]float64 {
	columns = slices.Clone(columns)
	for c, values := range columns {
		for len(values) > n && math.IsNaN(values[len(values)-1]) {
			values = values[:len(values)-1]
		}
		columns[c] = values
	}
	return columns
}

// padded returns values with missing ones added up to length n.
func padded(values []float64, n int) []float64 {
	if n <= len(values) {
		return values
	}
	return slices.Concat(values, column.Missing(n-len(values)))
}

func paddedEach(columns [][]float64, n int) [][]float64 {
	columns = slices.Clone(columns)
	for c := range columns {
		columns[c] = padded(columns[c], n)
	}
	return columns
}
