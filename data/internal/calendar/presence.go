package calendar

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// maxPresence bounds the slots that are examined for a schedule.
const maxPresence = 1 << 27

// A Presence records which slots have a row, so as to find those that never do.
type Presence struct {
	step, phase int64
	first       int64   // the first slot, counted from the Monday of week 0
	rows        []uint8 // by slot: none, one, or 2 for more
}

// NewPresence returns an empty record of f's slots from one time on the wall clock to
// another. It is nil if f can have no schedule, or if so many rows are too few to show one.
func NewPresence(f Frequency, first, last int64, rows int) *Presence {
	if !f.TakesSchedule() || last < first {
		return nil
	}
	p := &Presence{step: f.slot(), phase: f.phaseAt(first)}
	p.first = p.slotOf(first)
	slots := p.slotOf(last) - p.first + 1
	if slots > min(maxPresence, 200*int64(rows)) {
		return nil
	}
	p.rows = make([]uint8, slots)
	return p
}

func (p *Presence) slotOf(wall int64) int64 { return slotsIn(wall-monday-p.phase, p.step) }

// Add records a row. One outside the record's span is ignored.
func (p *Presence) Add(wall int64) {
	if i := p.slotOf(wall) - p.first; i >= 0 && i < int64(len(p.rows)) {
		p.rows[i] = min(p.rows[i]+1, 2)
	}
}

// Keeps reports whether all the rows, or all but one, lie within a schedule.
func (p *Presence) Keeps(s Schedule) bool {
	inside, strays := p.Count(s)
	return strays <= min(1, inside/10)
}

// Count returns the slots with a row that lie within a schedule, and the rows that do not, up to two a slot.
func (p *Presence) Count(s Schedule) (inside, strays int) {
	for i, rows := range p.rows {
		switch {
		case rows == 0:
		case s.IsOpen(monday + p.phase + (p.first+int64(i))*p.step):
			inside++
		default:
			strays += int(rows)
		}
	}
	return inside, strays
}

// Schedule returns the slots that are left when those that plainly have no row are closed. At most one row lies outside it.
func (p *Presence) Schedule() Schedule { return newSchedule(p.step, p.phase, p.openSlots()) }

// Usual is like Schedule, but also closes the slots that have rows only on special days, as Sundays do before Christmas.
func (p *Presence) Usual() Schedule {
	isOpen := p.openSlots()
	all := newSchedule(p.step, p.phase, isOpen)
	if isOpen == nil {
		return all
	}
	p.tally(len(isOpen)).close(isOpen, attendance.isOccasional, fullRate, len(isOpen)/7)
	usual := newSchedule(p.step, p.phase, isOpen)
	if inside, special := p.Count(usual); special*10 > inside {
		return all
	}
	return usual
}

// openSlots marks the open slots of the week. It is nil if every slot has a row.
func (p *Presence) openSlots() (isOpen []bool) {
	if !slices.Contains(p.rows, 0) {
		return nil
	}
	perDay := int(civil.Day / p.step)
	daily, weekly := p.tally(perDay), p.tally(7*perDay)
	for _, isEmpty := range []func(attendance) bool{attendance.hasAStrayAtMost, attendance.hasNoRows} {
		// First the times of day, which a few days can show, and then the slots of the week.
		isOpen = slices.Repeat([]bool{true}, perDay)
		daily.close(isOpen, isEmpty, leastRate, perDay)
		isOpen = slices.Repeat(isOpen, 7)
		weekly.close(isOpen, isEmpty, leastRate, perDay)
		if p.Keeps(newSchedule(p.step, p.phase, isOpen)) {
			break
		}
	}
	return isOpen
}

const (
	leastCycles  = 3   // that show a slot to be closed
	recentCycles = 10  // twice the Sundays of a Christmas season
	leastRate    = 0.5 // of rows in the open slots, for an empty one to stand out
	fullRate     = 0.9 // the same, for one that is only mostly empty
)

// An attendance counts the times that one slot of a cycle came round.
type attendance struct {
	cycles, rows int
	recent       int  // the rows of the latest recentCycles
	latest       bool // it had a row the last time
}

func (a attendance) hasNoRows() bool { return a.rows == 0 }

func (a attendance) hasAStrayAtMost() bool { return a.rows <= min(1, a.cycles/4) }

// isOccasional reports whether a slot is empty in most cycles, the latest included.
// It is false of one that has lately opened for good, even if a holiday has just shut it.
func (a attendance) isOccasional() bool {
	return !a.latest && a.recent*2 <= recentCycles && a.rows <= max(min(2, a.cycles/4), a.cycles/5)
}

// A cycle holds the attendance of each slot of a day or a week.
type cycle []attendance

func (p *Presence) tally(slots int) cycle {
	c := make(cycle, slots)
	slot, recent := int(civil.Mod(p.first, int64(slots))), len(p.rows)-recentCycles*slots
	for i, rows := range p.rows {
		a := &c[slot]
		if a.cycles, a.latest = a.cycles+1, rows > 0; a.latest {
			if a.rows++; i >= recent {
				a.recent++
			}
		}
		if slot++; slot == slots {
			slot = 0
		}
	}
	return c
}

// close shuts each run of empty slots that is emptier than chance would leave it, if the others have rows
// at a rate of least. The run counts once in each cycle, since an outage takes neighbouring rows together.
func (c cycle) close(isOpen []bool, isEmpty func(attendance) bool, least float64, perDay int) {
	const rare = 0.01
	empty, used := make([]bool, len(c)), []int{}
	for slot, open := range isOpen {
		if empty[slot] = open && isEmpty(c[slot]); open && !empty[slot] {
			used = append(used, slot)
		}
	}
	if len(used) == 0 || c.rate(used) < least {
		return
	}
	for first, end := range runsOf(empty) {
		seen, most := 0, 0
		for _, a := range c[first:end] {
			seen, most = max(seen, a.cycles), max(most, a.rows)
		}
		chance := distuv.Binomial{N: float64(seen), P: c.rate(peers(used, first, end, perDay))}.CDF(float64(most))
		if seen >= leastCycles && chance*math.Ceil(float64(len(c))/float64(end-first)) < rare {
			clear(isOpen[first:end])
		}
	}
}

// rate estimates how often some slots have a row.
func (c cycle) rate(slots []int) float64 {
	rows, cycles := 1, 2
	for _, slot := range slots {
		rows, cycles = rows+c[slot].rows, cycles+c[slot].cycles
	}
	return float64(rows) / float64(cycles)
}

// peers returns the used slots by which a run of empty ones is judged: those at its times of day or,
// failing that, the nearest on either side. So a night whose rows are mostly absent is compared with nights.
func peers(used []int, first, end, perDay int) (slots []int) {
	for run := first; run < min(end, first+perDay); run++ {
		for slot := run % perDay; slot <= used[len(used)-1]; slot += perDay {
			if _, ok := slices.BinarySearch(used, slot); ok {
				slots = append(slots, slot)
			}
		}
	}
	if slots != nil {
		return slots
	}
	after, _ := slices.BinarySearch(used, end)
	return []int{used[after%len(used)], used[(after+len(used)-1)%len(used)]}
}

// runsOf yields the start and the end of each run of true.
func runsOf(marks []bool) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		for first := 0; first < len(marks); {
			end := first
			for end < len(marks) && marks[end] {
				end++
			}
			if end > first && !yield(first, end) {
				return
			}
			first = end + 1
		}
	}
}
