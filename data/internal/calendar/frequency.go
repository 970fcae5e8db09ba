package calendar

import (
	"math"
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A Unit is what a frequency counts. Those from days on follow the wall clock.
type Unit uint8

// The units.
const (
	Numbers      Unit = iota // step numbers, times 10^decimals
	Microseconds             // elapsed time
	Days
	BusinessDays
	Weeks
	HalfMonths
	Months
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
	unit     Unit
	decimals uint8
	anchor   anchor
	day      uint8 // of the month; for half months 15 or 16 beside the 1st, or lastDay beside the 15th
	weekday  uint8 // 0 is Monday
	schedule Schedule
}

// Every returns the frequency of n units.
func Every(n int64, u Unit) Frequency { return Frequency{extra: n - 1, unit: u} }

// EveryNumber returns the frequency of step numbers that rise by n/10^decimals.
func EveryNumber(n int64, decimals uint8) Frequency {
	return Frequency{extra: n - 1, decimals: decimals}
}

// Unit returns what f counts.
func (f Frequency) Unit() Unit { return f.unit }

// Count returns the units in a step.
func (f Frequency) Count() int64 { return f.extra + 1 }

// Decimals returns those of step numbers.
func (f Frequency) Decimals() uint8 { return f.decimals }

// Stride returns the periods from one step to the next.
func (f Frequency) Stride() int64 {
	if f.schedule.week != nil {
		return 1
	}
	return f.Count()
}

const meanYear = 365.2425 * float64(civil.Day)

// length returns the mean length of a step in microseconds, or 0 for step numbers.
func (f Frequency) length() float64 {
	const day = float64(civil.Day)
	if w := f.schedule.week; w != nil {
		return 7 * day / float64(len(w.open))
	}
	lengths := [...]float64{Microseconds: 1, Days: day, BusinessDays: day * 7 / 5, Weeks: 7 * day, HalfMonths: meanYear / 24, Months: meanYear / 12}
	return float64(f.Count()) * lengths[f.unit]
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
		Microseconds: {civil.Day, 7 * civil.Day},
		Days:         {7},
		BusinessDays: {5},
		Weeks:        {52},
		HalfMonths:   {24},
		Months:       {12},
	}
	if f.unit == Numbers {
		return 0
	}
	if f.schedule.week != nil {
		if perDay := f.StepsPerDay(); perDay > 1 {
			return perDay
		}
		return f.StepsPerWeek()
	}
	for _, cycle := range cycles[f.unit] {
		if cycle%f.Count() == 0 {
			return int(min(cycle/f.Count(), math.MaxInt32))
		}
	}
	return 1
}

// StepsPerDay returns the steps in each open day, or 0 if that is not one whole number.
func (f Frequency) StepsPerDay() int {
	switch step := f.slot(); {
	case f.schedule.week != nil:
		return f.schedule.week.perDay
	case step > 0:
		return int(min(civil.Day/step, math.MaxInt32))
	}
	return 0
}

// StepsPerWeek returns the steps in a week, or 0 if that is not a whole number.
func (f Frequency) StepsPerWeek() int {
	cycle := [Months + 1]int64{Microseconds: week, Days: 7, BusinessDays: 5, Weeks: 1}[f.unit]
	switch {
	case f.schedule.week != nil:
		return len(f.schedule.week.open)
	case cycle%f.Count() == 0:
		return int(min(cycle/f.Count(), math.MaxInt32))
	}
	return 0
}

// SameStep reports whether f and g have steps of the same length and the same schedule,
// whatever the weekday or the day of the month on which they fall.
func (f Frequency) SameStep(g Frequency) bool {
	if f.slot() == civil.Day && g.slot() == civil.Day { // business days are days from Monday to Friday
		return f.OpenSlots() == g.OpenSlots()
	}
	return f.unit == g.unit && f.extra == g.extra && f.decimals == g.decimals && f.schedule == g.schedule
}

// Period numbers the unit, or under a schedule the last open slot, that holds a time.
func (f Frequency) Period(value int64) int64 { return f.period(value) }

// period takes a pointer, since copying f for each row costs more than the arithmetic.
func (f *Frequency) period(value int64) int64 {
	if f.schedule.week != nil {
		return f.schedule.week.period(value)
	}
	if f.unit <= Microseconds {
		return value
	}
	day, _ := civil.Split(value)
	switch f.unit {
	case Days:
		return day
	case BusinessDays:
		return civil.BusinessDay(day)
	case Weeks:
		return civil.FloorDiv(day+3, 7)
	}
	month, dayOfMonth := civil.MonthOf(day)
	switch {
	case f.unit == Months:
		return month
	case dayOfMonth >= min(int(f.day), 28):
		return 2*month + 1
	}
	return 2 * month
}

// ValueIn returns the time of the step in a period.
func (f Frequency) ValueIn(period int64) int64 {
	if f.schedule.week != nil {
		return f.schedule.week.valueIn(period)
	}
	var day int64
	switch f.unit {
	case Numbers, Microseconds:
		return period
	case Days:
		day = period
	case BusinessDays:
		day = civil.DayOfBusinessDay(period)
	case Weeks:
		day = 7*period - 3 + int64(f.weekday)
	case HalfMonths:
		if period%2 == 0 && f.day == lastDay {
			f.day = 15
		} else if period%2 == 0 {
			f.day = 1
		}
		day = f.dayIn(civil.FloorDiv(period, 2))
	case Months:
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
