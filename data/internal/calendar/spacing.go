package calendar

import (
	"slices"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A Spacing sums up the distances between successive times, counted in one unit.
type Spacing struct {
	Unit        Unit
	Failed      bool // some time is not on a step of this unit
	onWeekdays  bool // the months were anchored by weekday, which other spacings can mimic
	GCD         int64
	Least       int64
	leastCount  int
	Diffs, span int64
}

func (t Spacing) plus(u Spacing) Spacing {
	if u.Diffs > 0 && (t.Diffs == 0 || u.Least < t.Least) {
		t.Least, t.leastCount = u.Least, 0
	}
	if u.Least == t.Least {
		t.leastCount += u.leastCount
	}
	t.Failed, t.onWeekdays = t.Failed || u.Failed, t.onWeekdays || u.onWeekdays
	t.GCD, t.Diffs, t.span = civil.GCD(t.GCD, u.GCD), t.Diffs+u.Diffs, t.span+min(u.span, 1<<62-t.span)
	return t
}

// Share returns the share of the distances that are a single step.
func (t Spacing) Share() float64 {
	if t.Diffs == 0 || t.Least != t.GCD {
		return 0
	}
	return float64(t.leastCount) / float64(t.Diffs)
}

// Fullness returns the share of the steps that have a time.
func (t Spacing) Fullness() float64 {
	return float64(t.Diffs) / float64(max(1, t.span/max(1, t.GCD)))
}

// IsRegular reports whether the times are steps of one frequency, with gaps.
func (t Spacing) IsRegular() bool { return !t.Failed && t.Share() >= 0.25 && t.Fullness() >= 0.02 }

// Frequency returns the longest step that all the times keep to, not yet anchored.
func (t Spacing) Frequency(decimals uint8) Frequency {
	f := unanchored(t.Unit)
	f.extra, f.decimals = max(1, t.GCD)-1, decimals
	return f
}

// SpacingOf measures one series' distinct times in one unit.
func SpacingOf(u Unit, times []int64) Spacing {
	t := Spacing{Unit: u}
	f, ok := unanchored(u).AnchoredTo(times)
	if !ok || u >= Days && !sameClock(times) {
		t.Failed = true
		return t
	}
	t.onWeekdays = f.anchor == onWeekday
	previous := f.period(times[0])
	for _, value := range times[1:] {
		period := f.period(value)
		if d := period - previous; d <= 0 {
			t.Failed = true
			return t
		} else if d == t.Least {
			t.leastCount, t.Diffs, t.span = t.leastCount+1, t.Diffs+1, t.span+d
		} else {
			t = t.plus(Spacing{GCD: d, Least: d, leastCount: 1, Diffs: 1, span: d})
		}
		previous = period
	}
	return t
}

// unanchored returns a frequency of one unit, with the anchor to try first.
func unanchored(u Unit) Frequency {
	return Frequency{unit: u, day: map[Unit]uint8{HalfMonths: 15, Months: 1}[u]}
}

func sameClock(times []int64) bool {
	return !slices.ContainsFunc(times, func(t int64) bool { return (t-times[0])%civil.Day != 0 })
}

// A Detector finds the unit in which a panel's times are most evenly spaced.
type Detector struct {
	totals []Spacing
	// Most series have the same times as the one before, and so the same tallies.
	lastWalls, lastInstants []int64
	last                    []Spacing
}

// NewDetector returns a detector for step numbers, or else for calendar times.
func NewDetector(stepNumbers bool) *Detector {
	units := []Unit{Months, Weeks, Days, BusinessDays, HalfMonths, Microseconds} // the first wins a tie
	if stepNumbers {
		units = []Unit{Numbers}
	}
	d := &Detector{last: make([]Spacing, len(units))}
	for _, u := range units {
		d.totals = append(d.totals, Spacing{Unit: u})
	}
	return d
}

// Add takes one series' distinct times in order, on the wall clock and as instants.
func (d *Detector) Add(walls, instants []int64) {
	const worthComparing = 1 << 16
	if len(walls) == 0 {
		return
	}
	same := slices.Equal(walls, d.lastWalls) && slices.Equal(instants, d.lastInstants)
	for i := range d.totals {
		switch u := d.totals[i].Unit; {
		case same || d.totals[i].Failed:
		case u <= Microseconds:
			d.last[i] = SpacingOf(u, instants)
		default:
			d.last[i] = SpacingOf(u, walls)
		}
		d.totals[i] = d.totals[i].plus(d.last[i])
	}
	if d.lastWalls = d.lastWalls[:0]; len(walls) < worthComparing {
		d.lastWalls, d.lastInstants = append(d.lastWalls, walls...), append(d.lastInstants[:0], instants...)
	}
}

// In returns the spacing in one unit.
func (d *Detector) In(u Unit) Spacing {
	if i := slices.IndexFunc(d.totals, func(t Spacing) bool { return t.Unit == u }); i >= 0 {
		return d.totals[i]
	}
	return Spacing{Failed: true}
}

// Best returns the spacing in the unit that suits the times best.
func (d *Detector) Best() Spacing {
	best, bestScore := d.totals[len(d.totals)-1], -1.0
	for _, t := range d.totals {
		score := t.Share()
		if t.onWeekdays {
			score -= 1e-9
		}
		// A few sparse days may all be weekdays by chance.
		byChance := t.Unit == BusinessDays && t.Diffs < 30 && t.Fullness() < 0.7
		if t.Failed || byChance || (t.Unit == BusinessDays || t.Unit == HalfMonths) && t.GCD != 1 ||
			t.Unit == Microseconds && !d.In(Days).Failed {
			continue
		}
		if score > bestScore {
			best, bestScore = t, score
		}
	}
	return best
}

// Straggler finds, in one series, the usual distance between times and the first
// time that breaks with it, and returns the share of the times that keep to it.
func Straggler(times []int64, stepNumbers bool) (index int, usual int64, keeping float64) {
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
