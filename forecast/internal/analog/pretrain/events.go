package pretrain

import (
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// An almanac holds what the calendar does to each day of a series.
type almanac struct {
	firstDay int
	factors  []float64
	rest     []float64    // how far a holiday makes the day like a day off
	turning  map[int]bool // the days near the start or the end of a stretch of the year
	holidays []int        // from 1; nil where the forecaster is not told of any
}

func (a *almanac) has(day int) bool { return day >= a.firstDay && day < a.firstDay+len(a.factors) }

func (a *almanac) restOn(day int) float64 {
	if !a.has(day) {
		return 0
	}
	return a.rest[day-a.firstDay]
}

func (a *almanac) holidayOn(day int) int {
	if !a.has(day) {
		return 0
	}
	return a.holidays[day-a.firstDay]
}

func (a *almanac) scale(from, days int, factor float64) {
	for day := from; day < from+days; day++ {
		if a.has(day) {
			a.factors[day-a.firstDay] *= factor
		}
	}
}

// fillAlmanac draws the holidays, and the stretches of the year and of the month that differ.
func (g *generator) fillAlmanac() {
	f := g.frequency
	if f.stepDays() == 0 || g.priced || f.months > 1 || f.months == 1 && g.chance(0.7) {
		return
	}
	days := g.days[g.steps] - g.days[0] + 14
	g.almanac = almanac{firstDay: g.days[0] - 7, factors: ones(days), rest: make([]float64, days), turning: map[int]bool{}}
	strength, unsteady := g.sized(0.05, 1.4), oneOf(g.dice, 0, g.within(0, 0.3))
	if g.steady {
		strength = g.sized(0.2, 1.4)
	}
	size := func() float64 { return strength * (0.2 + g.NormFloat64()) }
	for range g.sometimes(g.course.calendar, 5) {
		on, length, logFactor := g.yearlyDay(), int(oneOf(g.dice, 1, g.sized(1, 12), g.sized(3, 20), g.sized(10, 130))), 1.5*size()
		if g.chance(0.1) {
			logFactor = -30
		} else if g.chance(0.22) {
			logFactor = g.within(0.5, 2.2)
		}
		g.eachYear(on, func(day int) {
			g.scale(day, length, math.Exp(logFactor*max(1+unsteady*g.NormFloat64(), 0)))
			for near := -3 - f.days/2; near <= 2; near++ {
				g.turning[day+near], g.turning[day+length+near] = true, true
			}
		})
	}
	if g.chance(holidayShare) {
		g.addHolidays(size())
	}
	if f.months == 0 {
		for range g.sometimes(monthlyShare, 3) {
			g.addMonthly(math.Exp(strength * (0.6 + g.NormFloat64())))
		}
		return
	}
	for weekday := range 7 { // a month holds more of some weekdays than of others
		factor := math.Exp(0.05 * g.NormFloat64())
		if weekday >= 5 {
			factor = math.Exp(-strength)
		}
		for day := g.firstDay + (weekday-example.Weekday(g.firstDay)+7)%7; g.has(day); day += 7 {
			g.scale(day, 1, factor)
		}
	}
}

// yearlyDay returns a rule for one day in each year: a date, a weekday of a month, or a feast.
func (d dice) yearlyDay() func(year int) int {
	month, day, weekday, week := time.Month(d.count(1, 12)), d.count(1, 31), d.IntN(7), d.IntN(5)
	feast := example.Feasts[oneOf(d, 0, 0, 0, 1, 2)]
	offset := oneOf(d, d.count(-3, 1), d.count(-feast.Before, feast.After))
	switch kind := d.Float64(); {
	case kind < 0.6:
		return func(year int) int { return example.DayOf(year, month, day) }
	case kind < 0.82:
		return func(year int) int {
			start := example.DayOf(year, month, 1+7*week)
			if week == 4 {
				start = example.DayOf(year, month+1, -6)
			}
			return start + (weekday-example.Weekday(start)+7)%7
		}
	}
	return func(year int) int { return feast.On(year) + offset }
}

func (g *generator) eachYear(on func(year int) int, visit func(day int)) {
	for year := example.DateOf(g.firstDay).Year() - 4; on(year) < g.firstDay+len(g.factors); year++ {
		visit(on(year))
	}
}

// addHolidays makes some days of each year days off, or closes them, or scales them, and may spill
// over to their neighbours. Some holidays on the list may do nothing.
func (g *generator) addHolidays(logFactor float64) {
	if g.chance(0.5) {
		g.holidays = make([]int, len(g.factors))
	}
	manner, kept, moved := g.Float64(), oneOf(g.dice, 1, g.within(0.2, 1)), g.chance(0.3)
	for holiday := range g.count(4, 14) {
		weight := oneOf(g.dice, 1, g.within(0.3, 1.2))
		before, after := oneOf(g.dice, 0, 0, g.within(-0.4, 0.7)), oneOf(g.dice, 0, 0, g.within(-0.3, 0.7))
		if !g.chance(kept) {
			weight = 0
		}
		g.eachYear(g.yearlyDay(), func(day int) {
			if moved && example.Weekday(day) == 6 {
				day++
			}
			if !g.has(day-1) || !g.has(day+1) {
				return
			}
			if g.holidays != nil {
				g.holidays[day-g.firstDay] = holiday + 1
			}
			for i, share := range [...]float64{before, 1, after} {
				switch at := day + i - 1; {
				case manner < 0.45 && g.frequency.perDay > 0:
					g.rest[at-g.firstDay] = max(g.rest[at-g.firstDay], weight*share)
				case manner > 0.75 && i == 1 && weight > 0:
					g.scale(at, 1, 0)
				default:
					g.scale(at, 1, math.Exp(-math.Abs(logFactor)*math.Copysign(1, 0.7-manner)*weight*share))
				}
			}
		})
	}
}

// addMonthly scales a few open days of each month, counted from its start or from its end.
func (g *generator) addMonthly(factor float64) {
	skip, length, open := oneOf(g.dice, 0, 0, g.IntN(20)), oneOf(g.dice, 1, 1, 2, 3, 6), 7
	direction := oneOf(g.dice, 1, 1, -1)
	if direction < 0 {
		skip %= 3
	}
	if g.frequency.perDay > 0 {
		open = g.frequency.openDays
	}
	start := example.DateOf(g.firstDay)
	for month := start.Month(); example.DayOf(start.Year(), month-1, 1) < g.firstDay+len(g.factors); month++ {
		for day, passed := example.DayOf(start.Year(), month, 1)+min(direction, 0), 0; passed < skip+length; day += direction {
			if example.Weekday(day) < open {
				if passed++; passed > skip {
					g.scale(day, 1, factor)
				}
			}
		}
	}
}

// calendarFactors returns each step's mean over its days, and notes the steps that stand out.
func (g *generator) calendarFactors() []float64 {
	factors := ones(g.steps)
	if g.factors == nil {
		return factors
	}
	summed := g.frequency.months == 1 && g.chance(0.7)
	for t := range factors {
		from := g.days[t] - g.firstDay
		days := g.factors[from:max(g.days[t+1]-g.firstDay, from+1)]
		if g.frequency.perDay > 0 {
			days = days[:1]
		}
		if factors[t] = floats.Sum(days) / float64(len(days)); summed {
			factors[t] *= float64(len(days)) / 30
		}
	}
	// Steps beside an event matter as much as those in it: some views put it there.
	reach := 3 * max(g.frequency.perDay, 1)
	for t := g.known + 1; t < g.steps && g.frequency.months == 0 && float64(g.known)*g.frequency.stepDays() > 60; t++ {
		if factors[t] != factors[max(t-reach, 0)] || factors[t] != factors[min(t+reach, g.steps-1)] || g.restOn(g.days[t]) > 0 {
			g.notable = append(g.notable, t)
		}
		if g.turning[g.days[t]] && g.days[g.known]-g.days[0] > 500 {
			g.edges = append(g.edges, t)
		}
	}
	return factors
}

// addClosing shuts some series for a part of every short season: nights, weekends or months.
func (g *generator) addClosing(factors []float64) {
	short := g.seasons.Short
	if short < 2 || g.priced || !g.chance(closingShare) {
		return
	}
	start, closed := g.Float64(), g.within(0.1, 0.85)
	for t := range factors {
		if math.Mod(float64(t)/short+start, 1) < min(closed, 1-1/short) {
			factors[t] = 0
		}
	}
}

// addUpsets scales the series by what the calendar cannot foresee: lasting changes, one-off events,
// a collapse with its recovery, a change of currency, and long times without sales.
func (g *generator) addUpsets(factors []float64) {
	n := g.steps
	for range g.rarely(rescalingShare, 3) {
		// A steady series that has changed once is seldom about to again.
		until := n
		if g.steady && g.chance(0.8) {
			until = g.known
		}
		floats.Scale(math.Exp(0.6*g.NormFloat64()-0.18), factors[g.IntN(until):])
	}
	for range g.rarely(oneOffShare, 3) {
		from, to := g.episode()
		floats.Scale(math.Exp(g.sign(0.6)*g.sized(0.15, 1.8)), factors[from:to])
		// Its anniversaries are asked about, as those of yearly events are.
		if days := g.frequency.stepDays(); days > 0 && days < 8 {
			year := int(arith.DaysPerYear/days + 0.5)
			for t := max(from+year, g.known+1); t < min(to+year, n); t++ {
				g.notable = append(g.notable, t)
			}
		}
	}
	if g.rarely(collapseShare, 1) > 0 {
		from, depth, lasts, recovery := g.IntN(g.known), g.within(0, 0.5), g.sized(0.02, 0.2)*float64(n), g.sized(0.01, 0.15)*float64(n)
		for t := from; t < n; t++ {
			factors[t] *= min(max((float64(t-from)-lasts)/recovery, depth), 1)
		}
	}
	if g.chance(currencyShare) {
		floats.Scale(math.Pow(10, g.sign(0.7)*g.within(1, 5)), factors[:g.IntN(g.known)])
	}
	if g.chance(dormantShare) {
		to := g.IntN(g.known)
		from := oneOf(g.dice, 0, 0, g.IntN(to+1))
		clear(factors[from:to])
	}
	if g.rarely(discontinuedShare, 1) > 0 {
		clear(factors[g.IntN(min(g.known*5/4, n)):])
	}
}

// addEnding puts an odd value or a lasting change just before the first cutoff, where it matters most.
func (g *generator) addEnding(factors []float64, end ending) {
	switch {
	case end == oddEnd || end == lateShift && g.known < 12:
		factor := math.Exp(g.sign(0.6) * g.sized(0.3, 3.5))
		factors[max(g.known-oneOf(g.dice, 1, 1, g.count(2, 5)), 0)] *= oneOf(g.dice, factor, factor, factor, 0)
	case end == lateOutage:
		lasted := g.sized(1.5, 8)
		left := oneOf(g.dice, 0, lasted*g.ExpFloat64())
		clear(factors[max(g.known-int(lasted), g.known*2/3):min(g.known+int(left), g.steps)])
	case end == lateShift:
		factor := math.Exp(g.sign(0.5) * g.sized(0.3, 1.6))
		if g.chance(0.1) {
			factor = 0
		}
		floats.Scale(factor, factors[g.known-int(g.sized(2, min(float64(g.known)/3, 200))):])
	}
}
