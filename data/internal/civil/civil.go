// Package civil does arithmetic on wall-clock times held as microseconds since
// 1970, on days counted from 1970-01-01 and on months counted from January of year 0.
package civil

import "time"

// Lengths in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
)

// FloorDiv divides a by a positive b, rounding down.
func FloorDiv(a, b int64) int64 {
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}

// Mod returns a modulo a positive b, in [0, b).
func Mod(a, b int64) int64 { return a - FloorDiv(a, b)*b }

// GCD returns the greatest common divisor of two numbers that are not negative.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Split separates a time into its day and the time of day.
func Split(wall int64) (day, clock int64) {
	day = FloorDiv(wall, Day)
	return day, wall - day*Day
}

// Month returns the number of a month of a year.
func Month(year, month int) int64 { return int64(year)*12 + int64(month) - 1 }

// FirstDay returns the day on which a month starts.
func FirstDay(month int64) int64 {
	// Years that begin in March end with their leap day, and their months have 153 days in every five.
	const daysTo1970 = 719468 // from March of year 0
	year := FloorDiv(month-2, 12)
	leapDays := FloorDiv(year, 4) - FloorDiv(year, 100) + FloorDiv(year, 400)
	return 365*year + leapDays + (153*(month-2-12*year)+2)/5 - daysTo1970
}

// DaysIn returns the length of a month.
func DaysIn(month int64) int { return int(FirstDay(month+1) - FirstDay(month)) }

// MonthOf returns the month that holds a day, and the day of that month.
func MonthOf(day int64) (month int64, dayOfMonth int) {
	y, m, d := time.Unix(day*86400, 0).UTC().Date()
	return Month(y, int(m)), d
}

// Weekday returns a day's place in its week, from 0 for Monday to 6 for Sunday.
func Weekday(day int64) int { return int(Mod(day+3, 7)) }

// BusinessDay numbers the days from Monday to Friday. A weekend has its Friday's number.
func BusinessDay(day int64) int64 {
	return FloorDiv(day+3, 7)*5 + int64(min(Weekday(day), 4))
}

// DayOfBusinessDay undoes BusinessDay.
func DayOfBusinessDay(n int64) int64 { return FloorDiv(n, 5)*7 + Mod(n, 5) - 3 }
