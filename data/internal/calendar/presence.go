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
	first       int64 // the first slot, counted from the Monday of week 0
	present     []bool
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
	p.present = make([]bool, slots)
	return p
}

func (p *Presence) slotOf(wall int64) int64 { return slotsIn(wall-monday-p.phase, p.step) }

// Add records a row. One outside the record's span is ignored.
func (p *Presence) Add(wall int64) {
	if i := p.slotOf(wall) - p.first; i >= 0 && i < int64(len(p.present)) {
		p.present[i] = true
	}
}

// Keeps reports whether all the rows but a stray few lie within a schedule.
func (p *Presence) Keeps(s Schedule) bool { return areStrays(p.Count(s)) }

func areStrays(inside, outside int) bool { return outside <= max(min(2, inside/10), inside/50) }

// Count returns the slots with a row that lie within a schedule, and those that do not.
func (p *Presence) Count(s Schedule) (inside, strays int) {
	for i, present := range p.present {
		switch {
		case !present:
		case s.IsOpen(monday + p.phase + (p.first+int64(i))*p.step):
			inside++
		default:
			strays++
		}
	}
	return inside, strays
}

// Schedule returns the slots that are left when those that plainly have no row, or only on special days, are closed.
func (p *Presence) Schedule() Schedule {
	if !slices.Contains(p.present, false) {
		return Schedule{}
	}
	perDay := int(civil.Day / p.step)
	daily, weekly := p.tally(perDay), p.tally(7*perDay)
	var isOpen []bool
	for _, isEmpty := range []func(attendance) bool{attendance.hasOnlyStrays, attendance.hasNoRows} {
		// First the times of day, which a few days can show, and then the slots of the week.
		isOpen = slices.Repeat([]bool{true}, perDay)
		daily.close(isOpen, isEmpty, leastRate)
		isOpen = slices.Repeat(isOpen, 7)
		weekly.close(isOpen, isEmpty, leastRate)
		if areStrays(weekly.count(isOpen)) {
			break
		}
	}
	// Only the week can show special openings: among days, every Thursday evening would look like one.
	usual := slices.Clone(isOpen)
	weekly.close(usual, attendance.isOccasional, fullRate)
	if inside, special := weekly.count(usual); special*10 <= inside {
		isOpen = usual
	}
	return newSchedule(p.step, p.phase, isOpen)
}

const (
	leastCycles  = 3   // that show a slot to be closed, or to have opened
	recentCycles = 10  // twice the Sundays of a Christmas season
	leastRate    = 0.5 // of rows in the open slots, for an empty one to stand out
	fullRate     = 0.9 // the same, for one that is only mostly empty
)

// An attendance counts the times that one slot of a cycle came round.
type attendance struct {
	cycles, rows int
	recent       int // the rows of the latest recentCycles
	running      int // the rows since it was last empty
	longest      int // of such runs
}

func (a attendance) hasNoRows() bool { return a.rows == 0 }

// hasOnlyStrays is false of a slot that has just opened.
func (a attendance) hasOnlyStrays() bool {
	return a.running < leastCycles && a.rows <= max(min(2, a.cycles/4), a.cycles/50)
}

// isOccasional reports whether a slot is empty in most cycles, the latest included.
// It is false of one that has lately opened for good, even if a holiday has just shut it, and of
// one that has stayed open for a whole season, as for a summer's weekends.
func (a attendance) isOccasional() bool {
	return a.running == 0 && max(a.recent, a.longest)*2 <= recentCycles && a.rows <= max(min(2, a.cycles/4), a.cycles/5)
}

// A cycle holds the attendance of each slot of a day or a week.
type cycle []attendance

func (p *Presence) tally(slots int) cycle {
	c := make(cycle, slots)
	slot, recent := int(civil.Mod(p.first, int64(slots))), len(p.present)-recentCycles*slots
	for i, present := range p.present {
		a := &c[slot]
		if a.cycles++; present {
			a.rows++
			a.running++
			a.longest = max(a.longest, a.running)
			if i >= recent {
				a.recent++
			}
		} else {
			a.running = 0
		}
		if slot++; slot == slots {
			slot = 0
		}
	}
	return c
}

// count returns the rows in the open slots, and those in the others.
func (c cycle) count(isOpen []bool) (inside, outside int) {
	for slot, a := range c {
		if isOpen[slot] {
			inside += a.rows
		} else {
			outside += a.rows
		}
	}
	return inside, outside
}

// close shuts each run of empty slots that is emptier than chance would leave it, if the others have rows
// at a rate of least. The run counts once in each cycle, since an outage takes neighbouring rows together.
func (c cycle) close(isOpen []bool, isEmpty func(attendance) bool, least float64) {
	const rare = 0.01
	empty, filled, occasions := make([]bool, len(c)), 0, 0
	for slot, open := range isOpen {
		if empty[slot] = open && isEmpty(c[slot]); open && !empty[slot] {
			filled, occasions = filled+c[slot].rows, occasions+c[slot].cycles
		}
	}
	rate := float64(filled+1) / float64(occasions+2)
	if filled == 0 || rate < least {
		return
	}
	for first, end := range runsOf(empty) {
		seen, most := 0, 0
		for _, a := range c[first:end] {
			seen, most = max(seen, a.cycles), max(most, a.rows)
		}
		chance := distuv.Binomial{N: float64(seen), P: rate}.CDF(float64(most))
		if seen >= leastCycles && chance*math.Ceil(float64(len(c))/float64(end-first)) < rare {
			clear(isOpen[first:end])
		}
	}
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
