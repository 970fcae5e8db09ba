package data

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A tally sums up the distances between successive times, counted in one unit.
type tally struct {
	unit        unit
	failed      bool // some time is not on a step of this unit
	onWeekdays  bool // the months were anchored by weekday, which other spacings can mimic
	gcd         int64
	least       int64
	leastCount  int
	diffs, span int64
}

func (t tally) plus(u tally) tally {
	if u.diffs > 0 && (t.diffs == 0 || u.least < t.least) {
		t.least, t.leastCount = u.least, 0
	}
	if u.least == t.least {
		t.leastCount += u.leastCount
	}
	t.failed, t.onWeekdays = t.failed || u.failed, t.onWeekdays || u.onWeekdays
	t.gcd, t.diffs, t.span = civil.GCD(t.gcd, u.gcd), t.diffs+u.diffs, t.span+min(u.span, 1<<62-t.span)
	return t
}

// share returns the share of the distances that are a single step.
func (t tally) share() float64 {
	if t.diffs == 0 || t.least != t.gcd {
		return 0
	}
	return float64(t.leastCount) / float64(t.diffs)
}

// fullness returns the share of the steps that have a time.
func (t tally) fullness() float64 {
	return float64(t.diffs) / float64(max(1, t.span/max(1, t.gcd)))
}

// tallyOf measures one series' distinct times in one unit.
func tallyOf(u unit, times []int64) tally {
	t := tally{unit: u}
	f, ok := unanchored(u).anchoredTo(times)
	if !ok || u >= days && !sameClock(times) {
		t.failed = true
		return t
	}
	t.onWeekdays = f.anchor == onWeekday
	previous := f.period(times[0])
	for _, value := range times[1:] {
		period := f.period(value)
		if d := period - previous; d <= 0 {
			t.failed = true
			return t
		} else if d == t.least {
			t.leastCount, t.diffs, t.span = t.leastCount+1, t.diffs+1, t.span+d
		} else {
			t = t.plus(tally{gcd: d, least: d, leastCount: 1, diffs: 1, span: d})
		}
		previous = period
	}
	return t
}

// unanchored returns a frequency of one unit, with the anchor to try first.
func unanchored(u unit) Frequency {
	return Frequency{unit: u, day: map[unit]uint8{halfMonths: 15, months: 1}[u]}
}

func sameClock(times []int64) bool {
	return !slices.ContainsFunc(times, func(t int64) bool { return (t-times[0])%civil.Day != 0 })
}

// A detector finds the unit in which a panel's times are most evenly spaced.
type detector struct {
	totals []tally
	// Most series have the same times as the one before, and so the same tallies.
	lastWalls, lastInstants []int64
	last                    []tally
}

func newDetector(stepNumbers bool) *detector {
	units := []unit{months, weeks, days, businessDays, halfMonths, microseconds} // the first wins a tie
	if stepNumbers {
		units = []unit{numbers}
	}
	d := &detector{last: make([]tally, len(units))}
	for _, u := range units {
		d.totals = append(d.totals, tally{unit: u})
	}
	return d
}

// add takes one series' distinct times in order, on the wall clock and as instants.
func (d *detector) add(walls, instants []int64) {
	const worthComparing = 1 << 16
	if len(walls) == 0 {
		return
	}
	same := slices.Equal(walls, d.lastWalls) && slices.Equal(instants, d.lastInstants)
	for i := range d.totals {
		switch u := d.totals[i].unit; {
		case same || d.totals[i].failed:
		case u <= microseconds:
			d.last[i] = tallyOf(u, instants)
		default:
			d.last[i] = tallyOf(u, walls)
		}
		d.totals[i] = d.totals[i].plus(d.last[i])
	}
	if d.lastWalls = d.lastWalls[:0]; len(walls) < worthComparing {
		d.lastWalls, d.lastInstants = append(d.lastWalls, walls...), append(d.lastInstants[:0], instants...)
	}
}

func (d *detector) in(u unit) tally {
	if i := slices.IndexFunc(d.totals, func(t tally) bool { return t.unit == u }); i >= 0 {
		return d.totals[i]
	}
	return tally{failed: true}
}

func (d *detector) best() tally {
	best, bestScore := d.totals[len(d.totals)-1], -1.0
	for _, t := range d.totals {
		score := t.share()
		if t.onWeekdays {
			score -= 1e-9
		}
		// A few sparse days may all be weekdays by chance.
		byChance := t.unit == businessDays && t.diffs < 30 && t.fullness() < 0.7
		if t.failed || byChance || (t.unit == businessDays || t.unit == halfMonths) && t.gcd != 1 ||
			t.unit == microseconds && !d.in(days).failed {
			continue
		}
		if score > bestScore {
			best, bestScore = t, score
		}
	}
	return best
}

// straggler finds, in one series, the usual distance between times and the first
// time that breaks with it, and returns the share of the times that keep to it.
func straggler(times []int64, stepNumbers bool) (index int, usual int64, keeping float64) {
	diffs := make([]int64, len(times)-1)
	for i := range diffs {
		diffs[i] = times[i+1] - times[i]
	}
	slices.Sort(diffs)
	usual = diffs[(len(diffs)-1)/2]
	phase := func(t int64) int64 { return civil.Mod(t, usual) }
	if !stepNumbers && usual >= 28*civil.Day && usual%(7*civil.Day) != 0 {
		phase = func(t int64) int64 {
			day, clock := civil.Split(t)
			if _, next := civil.MonthOf(day + 1); next > 1 {
				return int64(next)*civil.Day + clock
			}
			return clock
		}
	}
	counts, commonest := map[int64]int{}, phase(times[0])
	for _, t := range times[:min(len(times), 100_000)] {
		if counts[phase(t)]++; counts[phase(t)] > counts[commonest] {
			commonest = phase(t)
		}
	}
	index = slices.IndexFunc(times, func(t int64) bool { return phase(t) != commonest })
	return index, usual, float64(counts[commonest]) / float64(min(len(times), 100_000))
}
