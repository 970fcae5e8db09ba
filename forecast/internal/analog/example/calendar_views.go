package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// year returns the steps in a year.
func (b *builder) year() float64 { return arith.DaysPerYear / b.Calendar.stepDays }

// date returns the target's day, and the first days of its month and of the next. It reports
// whether steps are dated, and a week long at most.
func (b *builder) date() (day, start, end int, ok bool) {
	c := b.Calendar
	if !c.weeklyOrFaster() {
		return 0, 0, 0, false
	}
	day = int(c.days[b.target])
	month := c.month(day)
	return day, int(c.monthStarts[month]), int(c.monthStarts[month+1]), true
}

func (b *builder) addSameDate() {
	if day, start, _, ok := b.date(); ok {
		b.addYearly(day, func(s, e int) int { return min(s+day-start, e-1) })
	}
}

func (b *builder) addSameWeekday() {
	day, start, end, ok := b.date()
	if !ok || b.Calendar.stepDays >= 1.5 {
		return
	}
	if day-start < 28 {
		b.addYearly(day, func(s, _ int) int { return s + (day-start)/7*7 + (Weekday(day)-Weekday(s)+7)%7 })
	}
	if end-day <= 7 {
		b.addYearly(day, func(_, e int) int { return e - 7 + (Weekday(day)-Weekday(e)+7)%7 })
	}
}

// addYearly adds a view of one day in the same month of each earlier year.
func (b *builder) addYearly(day int, dayIn func(start, end int) int) {
	c := b.Calendar
	for m := c.month(day) - 12; m >= 0 && !b.found.full(); m -= 12 {
		// Of weeks, only those within a day of the date: the short season has the rest.
		if step, miss := c.sameOn(b.target, dayIn(int(c.monthStarts[m]), int(c.monthStarts[m+1]))); math.Abs(miss) < 0.2 {
			b.offer(step, miss)
		}
	}
	b.addFound(b.periodic(b.year()))
}

func (b *builder) addMonthStart() {
	if day, _, _, ok := b.date(); ok {
		b.addMonthly(day, 0)
	}
}

func (b *builder) addMonthEnd() {
	if day, _, end, ok := b.date(); ok && end-day <= 7 {
		b.addMonthly(day, 1)
	}
}

// addMonthly counts steps from the start of each month, or with an edge of 1 from that of the next.
func (b *builder) addMonthly(day, edge int) {
	c := b.Calendar
	month := c.month(day)
	origin := c.firstStep(int(c.monthStarts[month+edge]))
	for m := month - 1; origin >= 0 && m >= max(month-mostTries, 0) && !b.found.full(); m-- {
		if then := c.firstStep(int(c.monthStarts[m+edge])); then >= 0 {
			b.offer(then+b.target-origin, 0)
		}
	}
	b.addFound(b.periodic(b.year() / 12))
}

func (b *builder) addFeasts() {
	day, _, _, ok := b.date()
	if !ok || b.length() < int(0.9*b.year()) {
		return
	}
	for _, feast := range Feasts {
		if from, offset, near := feast.Near(day); near {
			for k := 1; k <= b.Calendar.month(day)/12+1 && !b.found.full(); k++ {
				b.offer(b.Calendar.sameOn(b.target, feast.On(from-k)+offset))
			}
			b.addFound(search{period: b.year(), nested: true})
		}
	}
}

// addHolidays finds the days that stood to the target's nearest holiday as the target does.
func (b *builder) addHolidays() {
	day, _, _, ok := b.date()
	if !ok {
		return
	}
	c := b.Calendar
	for _, offset := range [...]int{0, 1, -1, 2, -2, 3, -3} {
		holiday := c.holidayOn(day - offset)
		if holiday == 0 {
			continue
		}
		for then := day - offset - 30; then >= max(c.firstDay, day-mostRows*366) && !b.found.full(); then-- {
			if c.holidayOn(then) == holiday {
				b.offer(c.sameOn(b.target, then+offset))
			}
		}
		b.addFound(b.periodic(b.year()))
		return
	}
}
