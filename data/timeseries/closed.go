package timeseries

import (
	"cmp"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/marks"
)

// IsClosed reports whether a step, before or after the cutoff, is known to be closed: it
// is marked in Closed, or lies outside Hours and was not open at that time of the year before.
// The forecast of such a step is exactly 0.
func (s Series) IsClosed(step int) bool {
	return step >= 0 && step < len(s.Closed) && s.Closed[step] || !s.Hours.IsZero() && !calendar.Schedule(s.Hours).IsOpen(s.Timeline.At(step).inner().Value()) && !s.openedAYearBefore(step)
}

// openedAYearBefore reports whether a step's slot had a value other than 0 within a week of a year before it.
func (s Series) openedAYearBefore(step int) bool {
	week := s.Timeline.Frequency().StepsPerWeek()
	if week == 0 {
		return false
	}
	then := step - 52*week*(1+max(0, step-len(s.Values))/(52*week))
	for i := then - week; i <= then+week; i += week {
		if i >= 0 && i < len(s.Values) && math.Abs(s.Values[i]) > 0 {
			return true
		}
	}
	return false
}

func (s Series) everCloses() bool { return len(s.Closed) > 0 || !s.Hours.IsZero() }

// WithClosed returns the series with closed as its Closed. The values of those steps
// become missing, since they show nothing of what an open step would have had.
func (s Series) WithClosed(closed []bool) Series {
	s.Closed, s.Values, s.Rows.Withheld = closed, slices.Clone(s.Values), slices.Clone(s.Rows.Withheld)
	for step, isClosed := range within(closed, 0, len(s.Values)) {
		if isClosed && !math.IsNaN(s.Values[step]) {
			if s.Values[step] = math.NaN(); !s.Rows.IsAbsent(step) {
				s.Rows.Withheld.Add(step)
			}
		}
	}
	return s
}

// ownHours returns the schedule that the rows of the series' last year show, if it closes any step of its timeline.
// A series with negative values has none: for it, 0 does not stand for nothing.
func (s *Series) ownHours() Schedule {
	n, f := len(s.Values), s.Timeline.Frequency()
	first := max(0, n-53*f.StepsPerWeek())
	if !s.Rows.Absent.Recurs(first, n, f.StepsPerDay()) && !s.Rows.Absent.Recurs(first, n, f.StepsPerWeek()) || slices.ContainsFunc(s.Values, func(x float64) bool { return x < 0 }) {
		return Schedule{}
	}
	line := s.Timeline.inner()
	presence := calendar.NewPresence(line.Frequency(), line.At(first).Value(), line.At(n-1).Value(), n-first)
	if presence == nil {
		return Schedule{}
	}
	for step := first; step < n; step++ {
		if !s.Rows.IsAbsent(step) {
			presence.Add(line.At(step).Value())
		}
	}
	hours := presence.Usual()
	if isSlowerRate(hours, line) {
		return Schedule{}
	}
	for step := 0; !hours.IsZero() && step < line.Frequency().StepsPerWeek(); step++ {
		if !hours.IsOpen(line.At(step).Value()) {
			return Schedule(hours)
		}
	}
	return Schedule{}
}

// isSlowerRate reports whether a schedule opens more than once a day and never for two successive
// steps. Its series is then measured less often than the others, and is not 0 in between.
func isSlowerRate(hours calendar.Schedule, line calendar.Timeline) bool {
	const days = 7
	openings := 0
	for step := range line.Frequency().StepsPerWeek() {
		if hours.IsOpen(line.At(step).Value()) {
			if openings++; hours.IsOpen(line.At(step + 1).Value()) {
				return false
			}
		}
	}
	return openings > days
}

// On returns the panel on the schedule of f. The steps that f closes are dropped, and those
// that it opens have no row. The panel is unchanged unless f differs in its schedule alone.
func (p Panel) On(f Frequency) Panel {
	if !p.Frequency.differsInSchedule(f) {
		return p
	}
	p.Frequency, p.Series = f, slices.Clone(p.Series)
	for i, s := range p.Series {
		p.Series[i] = s.on(f)
	}
	return p
}

func (f Frequency) differsInSchedule(g Frequency) bool {
	return !f.SameStep(g) && f.Unscheduled().SameStep(g.Unscheduled())
}

// on is [Panel.On] for one series.
func (s Series) on(f Frequency) Series {
	old := s
	if !old.Timeline.Frequency().differsInSchedule(f) {
		return s
	}
	s.Timeline = Timeline(old.Timeline.inner().On(f.inner()))
	var from []int // by step, the old step at its time, or -1
	sources := func(oldSteps int) []int {
		n := max(0, s.StepsUntil(old.Timeline.At(oldSteps-1)))
		for len(from) < n {
			step, onGrid := old.Timeline.Index(s.Timeline.At(len(from)))
			if !onGrid {
				step = -1
			}
			from = append(from, step)
		}
		return from[:n]
	}
	moveAll := func(columns [][]float64) (all [][]float64) {
		for _, values := range columns {
			all = append(all, moved(values, sources(len(values)), math.NaN()))
		}
		return all
	}
	s.Values, s.Past, s.Future = moved(old.Values, sources(len(old.Values)), math.NaN()), moveAll(old.Past), moveAll(old.Future)
	s.Closed, s.Hours, s.Rows = moved(old.Closed, sources(len(old.Closed)), false), cmp.Or(old.Hours, old.Timeline.Frequency().Schedule()), marks.Rows{}
	if s.Hours == f.Schedule() {
		s.Hours = Schedule{}
	}
	for step, source := range sources(len(old.Values)) {
		if source < 0 || old.Rows.IsAbsent(source) {
			s.Rows.Absent.Add(step)
		} else if old.Rows.Withheld.Has(source) {
			s.Rows.Withheld.Add(step)
		}
	}
	return s
}

// moved returns the values at the given indexes, and none for an index of -1.
func moved[T any](values []T, sources []int, none T) []T {
	result := slices.Repeat([]T{none}, len(sources))
	for step, source := range sources {
		if source >= 0 {
			result[step] = values[source]
		}
	}
	return result
}
