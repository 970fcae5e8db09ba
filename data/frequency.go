package data

import (
	"math"
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A unit is what a frequency counts. Those from days on follow the wall clock.
type unit uint8

const (
	numbers      unit = iota // step numbers, times 10^decimals
	microseconds             // elapsed time
	days
	businessDays
	weeks
	halfMonths
	months
)

// An anchor says on which day of its month a step falls.
type anchor uint8

const (
	onDay anchor = iota // Frequency.day, or the last day of a shorter month
	onFirstBusinessDay
	onLastBusinessDay
	onWeekday // Frequency.weekday in week Frequency.day; week 5 is the last
)

const lastDay = 31

// A Frequency is the distance between the steps of a series.
// The zero value is step numbers that rise by one.
type Frequency struct {
	extra    int64 // units in a step, less one
	unit     unit
	decimals uint8
	anchor   anchor
	day      uint8 // of the month; for half months 15 or 16 beside the 1st, or lastDay beside the 15th
	weekday  uint8 // 0 is Monday
}

func every(n int64, u unit) Frequency { return Frequency{extra: n - 1, unit: u} }

func (f Frequency) count() int64 { return f.extra + 1 }

const meanYear = 365.2425 * float64(civil.Day)

// length returns the mean length of a step in microseconds, or 0 for step numbers.
func (f Frequency) length() float64 {
	const day = float64(civil.Day)
	lengths := [...]float64{microseconds: 1, days: day, businessDays: day * 7 / 5, weeks: 7 * day, halfMonths: meanYear / 24, months: meanYear / 12}
	return float64(f.count()) * lengths[f.unit]
}

// Duration returns the mean length of a step, or 0 for step numbers.
func (f Frequency) Duration() time.Duration {
	return time.Duration(min(f.length(), math.MaxInt64/1000-1024)) * time.Microsecond
}

// Season returns the steps in the frequency's natural cycle: a day for data
// faster than daily, a week for daily data and a year for slower data. It is 1
// where steps do not divide such a cycle, and 0 for step numbers.
func (f Frequency) Season() int {
	cycles := [...][]int64{
		microseconds: {civil.Day, 7 * civil.Day},
		days:         {7},
		businessDays: {5},
		weeks:        {52},
		halfMonths:   {24},
		months:       {12},
	}
	if f.unit == numbers {
		return 0
	}
	for _, cycle := range cycles[f.unit] {
		if cycle%f.count() == 0 {
			return int(min(cycle/f.count(), math.MaxInt32))
		}
	}
	return 1
}

// SameStep reports whether f and g have steps of the same length, whatever the
// weekday or the day of the month on which they fall.
func (f Frequency) SameStep(g Frequency) bool {
	return f.unit == g.unit && f.extra == g.extra && f.decimals == g.decimals
}

// period numbers the unit that holds a time. Steps are count() periods apart.
func (f Frequency) period(value int64) int64 {
	if f.unit <= microseconds {
		return value
	}
	day, _ := civil.Split(value)
	switch f.unit {
	case days:
		return day
	case businessDays:
		return civil.BusinessDay(day)
	case weeks:
		return civil.FloorDiv(day+3, 7)
	}
	month, dayOfMonth := civil.MonthOf(day)
	switch {
	case f.unit == months:
		return month
	case dayOfMonth >= min(int(f.day), 28):
		return 2*month + 1
	}
	return 2 * month
}

// valueIn returns the time of the step in a period.
func (f Frequency) valueIn(period int64) int64 {
	var day int64
	switch f.unit {
	case numbers, microseconds:
		return period
	case days:
		day = period
	case businessDays:
		day = civil.DayOfBusinessDay(period)
	case weeks:
		day = 7*period - 3 + int64(f.weekday)
	case halfMonths:
		if period%2 == 0 && f.day == lastDay {
			f.day = 15
		} else if period%2 == 0 {
			f.day = 1
		}
		day = f.dayIn(civil.FloorDiv(period, 2))
	case months:
		day = f.dayIn(period)
	}
	return day * civil.Day
}

func (f Frequency) dayIn(month int64) int64 {
	first, last := civil.FirstDay(month), civil.FirstDay(month+1)-1
	switch f.anchor {
	case onFirstBusinessDay:
		return civil.DayOfBusinessDay(civil.BusinessDay(first-1) + 1)
	case onLastBusinessDay:
		return civil.DayOfBusinessDay(civil.BusinessDay(last))
	case onWeekday:
		day := first + civil.Mod(int64(int(f.weekday)-civil.Weekday(first)), 7) + 7*int64(f.day-1)
		if day > last {
			day -= 7
		}
		return day
	default:
		return min(first+int64(f.day)-1, last)
	}
}
