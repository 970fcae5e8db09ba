package data

import "github.com/plume-forecast/plume/data/internal/civil"

// anchoredTo returns f with the weekday or the day of the month on which all the
// times fall, keeping its own where that fits. It reports false if there is none.
func (f Frequency) anchoredTo(times []int64) (Frequency, bool) {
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
	case weeks:
		return []Frequency{with(onDay, 0, weekday)}
	case halfMonths:
		return []Frequency{f, with(onDay, 15, 0), with(onDay, 16, 0), with(onDay, lastDay, 0)}
	case months:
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
	if f.unit <= days {
		return -1
	}
	for i, wall := range times {
		if day, _ := civil.Split(wall); f.valueIn(f.period(wall)) != day*civil.Day {
			return i
		}
	}
	return -1
}
