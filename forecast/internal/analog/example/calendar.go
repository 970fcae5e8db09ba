package example

import (
	"math"
	"time"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const daysInMonth = arith.DaysPerYear / 12

// A Calendar gives steps their dates, as days since 1970. It never changes, so series may share one.
type Calendar struct {
	stepDays float64 // the mean length of a step
	days     []int32 // [step]

	// The rest is for steps of a week or less, and is indexed by day from the first month's start.
	firstDay, firstYear int
	firstMonth          int     // from 0
	monthStarts         []int32 // days
	firstSteps          []int32 // on or after each day
	holidays            []uint8
}

// NewCalendar dates at least so many steps. Holiday, unless nil, numbers a day's holiday from 1,
// and gives 0 for a plain day.
func NewCalendar(steps int, stepDays float64, dayOf func(step int) int, holiday func(day int) int) *Calendar {
	c := &Calendar{stepDays: stepDays, days: make([]int32, 0, steps+32)}
	for step := range steps + 1 {
		c.days = append(c.days, int32(dayOf(step)))
	}
	if stepDays > 7.5 {
		return c
	}
	start := DateOf(int(c.days[0]))
	c.firstYear, c.firstMonth = start.Year(), int(start.Month())-1
	for month := start.Month(); len(c.monthStarts) < 2 || c.monthStarts[len(c.monthStarts)-2] <= c.days[steps]; month++ {
		c.monthStarts = append(c.monthStarts, int32(DayOf(start.Year(), month, 1)))
	}
	c.firstDay = int(c.monthStarts[0])
	// Counting back from a month's end needs its remaining steps, once there is a month to compare with.
	for end := c.monthStarts[len(c.monthStarts)-2]; c.days[steps]-c.days[0] >= 28 && c.days[len(c.days)-1] < end; {
		c.days = append(c.days, int32(dayOf(len(c.days))))
	}
	for step, day := range c.days {
		for c.firstDay+len(c.firstSteps) <= int(day) {
			c.firstSteps = append(c.firstSteps, int32(step))
		}
	}
	if holiday != nil {
		c.holidays = make([]uint8, len(c.firstSteps)+1)
		for i := range c.holidays {
			c.holidays[i] = uint8(holiday(c.firstDay + i))
		}
	}
	return c
}

// DayOf returns a date as days since 1970. Like [time.Date], it lets a month or a day overflow.
func DayOf(year int, month time.Month, day int) int {
	return int(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}

// DateOf is the inverse of [DayOf].
func DateOf(day int) time.Time { return time.Unix(int64(day)*86400, 0).UTC() }

// Weekday counts from Monday's 0.
func Weekday(day int) int { return ((day+3)%7 + 7) % 7 }

func (c *Calendar) weeklyOrFaster() bool { return c != nil && c.firstSteps != nil }

// month returns the index of a day's month in monthStarts.
func (c *Calendar) month(day int) int {
	month := min(int(float64(day-c.firstDay)/daysInMonth)+1, len(c.monthStarts)-2)
	for int(c.monthStarts[month]) > day {
		month--
	}
	return month
}

// firstStep returns the first step on or after a day, and -1 where the calendar cannot tell.
func (c *Calendar) firstStep(day int) int {
	if day < int(c.days[0]) || day >= c.firstDay+len(c.firstSteps) {
		return -1
	}
	return int(c.firstSteps[day-c.firstDay])
}

// sameOn returns the step that is to another day what the given step is to its own, and by how
// many steps it misses that day. It is negative if the day has no such step.
func (c *Calendar) sameOn(step, day int) (same int, miss float64) {
	if c.stepDays > 1.5 {
		if same = c.firstStep(day - int(c.stepDays)/2); same < 0 {
			return -1, 0
		}
		return same, float64(day-int(c.days[same])) / c.stepDays
	}
	first := c.firstStep(day)
	same = first + step - c.firstStep(int(c.days[step]))
	if first < 0 || same >= len(c.days) || int(c.days[same]) != day {
		return -1, 0
	}
	return same, 0
}

// holidayOn is 0 for a plain day.
func (c *Calendar) holidayOn(day int) int {
	if i := day - c.firstDay; i >= 0 && i < len(c.holidays) {
		return int(c.holidays[i])
	}
	return 0
}

// holidayShare returns the share of a step's days that are holidays. A step of several days is
// taken to be centred on its date, since it may be named by its first or by its last.
func (c *Calendar) holidayShare(step int) float64 {
	if c == nil || c.holidays == nil {
		return 0
	}
	reach, count := int(c.stepDays)/2, 0
	for day := int(c.days[step]) - reach; day <= int(c.days[step])+reach; day++ {
		count += min(c.holidayOn(day), 1)
	}
	return float64(count) / float64(2*reach+1)
}

// HolidayShares returns the share of holidays in each of the first steps.
func (c *Calendar) HolidayShares(steps int) []float64 {
	shares := make([]float64, steps)
	for step := range shares {
		shares[step] = c.holidayShare(step)
	}
	return shares
}

// workdays counts Mondays to Fridays from a step's date up to the next step's, for slow steps,
// and otherwise says whether the step falls on one.
func (c *Calendar) workdays(step int) float32 {
	until := func(day int) int { return (day-Weekday(day))/7*5 + min(Weekday(day), 5) }
	from := int(c.days[step])
	if c.stepDays < 1.5 {
		return arith.OneIf[float32](Weekday(from) < 5)
	}
	from += 7 << 17 // whole weeks, so that division rounds down
	return float32(until(from+int(c.days[step+1]-c.days[step])) - until(from))
}

// A Feast is a day of the year that follows the moon.
type Feast struct {
	// On returns the feast's day in a year of its own calendar, which is numbered so as to
	// advance about once in each of ours.
	On            func(year int) int
	Before, After int // the days around it that it may touch
	yearDays      float64
}

const lunation = 29.530588853

// Feasts are Easter, the end of Ramadan and the lunar new year. The last two follow the mean moon,
// so they may be a day off.
var Feasts = [...]Feast{
	{easter, 9, 51, arith.DaysPerYear},
	{func(year int) int { return int(math.Floor(10964.6 + float64(year-2000)*12*lunation)) }, 31, 5, 12 * lunation},
	{func(year int) int {
		const newMoon = 10962.93 // in China's time
		return int(math.Floor(newMoon + lunation*math.Ceil((float64(DayOf(year, time.January, 21))-newMoon)/lunation)))
	}, 8, 15, arith.DaysPerYear},
}

// easter uses the Gregorian computus.
func easter(year int) int {
	golden, century := year%19, year/100
	moon := (19*golden + century - century/4 - (8*century+13)/25 + 15) % 30
	if moon == 29 || moon == 28 && golden > 10 {
		moon--
	}
	full := DayOf(year, time.March, 21+moon)
	return full + 7 - (Weekday(full)+1)%7
}

// Near returns the feast's year and the days since it, if a day is one that it may touch.
func (f Feast) Near(day int) (year, offset int, ok bool) {
	year = 2000 + int(math.Round(float64(day-f.On(2000))/f.yearDays))
	offset = day - f.On(year)
	return year, offset, offset >= -f.Before && offset <= f.After
}

// WithinDay reports whether there is a calendar, and its steps are shorter than a day.
func (c *Calendar) WithinDay() bool { return c.weeklyOrFaster() && c.stepDays < 1 }
