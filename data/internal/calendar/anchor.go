package calendar

import "github.com/plume-forecast/plume/data/internal/civil"

// AnchoredTo returns f with the weekday or the day of the month on which all the
// times fall, keeping its own where that fits. It reports false if there is none.
func (f Frequency) AnchoredTo(times []int64) (Frequency, bool) {
	for _, g := range f.anchors(times[0]) {
		if g.firstMisfit(times) < 0 {
			return g, true
		}
	}
	return f, false
}

// anchors lists, likeliest first, the variants of f that may have a step on the day of wall.
func (f Frequency) anchors(wall int64) []Frequency {
	day, _ := civil.Split(wall)
	weekday := uint8(civil.Weekday(day))
	with := func(a anchor, day int, weekday uint8) Frequency {
		return Frequency{extra: f.extra, unit: f.unit, anchor: a, day: uint8(day), weekday: weekday}
	}
	switch f.unit {
	case Weeks:
		return []Frequency{with(onDay, 0, weekday)}
	case HalfMonths:
		return []Frequency{f, with(onDay, 15, 0), with(onDay, 16, 0), with(onDay, lastDay, 0)}
	case Months:
		_, d := civil.MonthOf(day)
		return []Frequency{
			f, with(onDay, lastDay, 0), with(onDay, d, 0), with(onDay, 30, 0), with(onDay, 29, 0),
			with(onFirstBusinessDay, 0, 0), with(onLastBusinessDay, 0, 0),
			with(onWeekday, (d+6)/7, weekday), with(onWeekday, 5, weekday),
		}
	default:
		return []Frequency{f}
	}
}

// firstMisfit returns the index of the first time on a day that f never reaches, or -1.
func (f Frequency) firstMisfit(times []int64) int {
	if f.unit <= Days || f.schedule.week != nil {
		return -1
	}
	for i, wall := range times {
		if day, _ := civil.Split(wall); f.ValueIn(f.Period(wall)) != day*civil.Day {
			return i
		}
	}
	return -1
}

// HasStepOn reports whether f reaches the day of wall, in some week or month.
func (f Frequency) HasStepOn(wall int64) bool { return f.firstMisfit([]int64{wall}) < 0 }

// EndsPeriods reports whether a step names the period that it ends, as pandas has it for
// weeks and for the ends of months. Any other step names the period that it starts.
func (f Frequency) EndsPeriods() bool {
	return f.unit == Weeks || f.unit > Weeks && (f.anchor == onLastBusinessDay || f.anchor == onDay && f.day == lastDay)
}
