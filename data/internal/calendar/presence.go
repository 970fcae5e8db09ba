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
func (p *Presence) Keeps(s Schedule) bool {
	inside, strays := p.Count(s)
	return strays <= max(min(2, inside/10), inside/50)
}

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

// Schedule returns the slots that are left when those that plainly never have a row are
// closed: first the times of day, which a few days can show, and then the slots of the week.
func (p *Presence) Schedule() Schedule {
	if !slices.Contains(p.present, false) {
		return Schedule{}
	}
	for _, allowStrays := range []bool{true, false} {
		isOpen := slices.Repeat([]bool{true}, int(civil.Day/p.step))
		p.close(isOpen, allowStrays)
		isOpen = slices.Repeat(isOpen, 7)
		p.close(isOpen, allowStrays)
		if s := newSchedule(p.step, p.phase, isOpen); p.Keeps(s) {
			return s
		}
	}
	return Schedule{}
}

// close shuts each run of a cycle's slots that is emptier than chance would leave it.
// The run counts once in each cycle, since an outage takes neighbouring rows together.
func (p *Presence) close(isOpen []bool, allowStrays bool) {
	const leastCycles, leastRate, rare = 3, 0.5, 0.01
	n := len(isOpen)
	rows, cycles, running := make([]int, n), make([]int, n), make([]int, n)
	slot := int(civil.Mod(p.first, int64(n)))
	for _, present := range p.present {
		if cycles[slot]++; present {
			rows[slot]++
			running[slot]++
		} else {
			running[slot] = 0
		}
		if slot++; slot == n {
			slot = 0
		}
	}
	empty, filled, occasions := make([]bool, n), 0, 0
	for slot, open := range isOpen {
		strays := 0
		if allowStrays && running[slot] < leastCycles { // else it has just opened
			strays = max(min(2, cycles[slot]/4), cycles[slot]/50)
		}
		if empty[slot] = open && rows[slot] <= strays; open && !empty[slot] {
			filled, occasions = filled+rows[slot], occasions+cycles[slot]
		}
	}
	rate := float64(filled+1) / float64(occasions+2)
	if filled == 0 || rate < leastRate {
		return
	}
	for first, end := range runsOf(empty) {
		seen, most := slices.Max(cycles[first:end]), slices.Max(rows[first:end])
		chance := distuv.Binomial{N: float64(seen), P: rate}.CDF(float64(most))
		if seen >= leastCycles && chance*math.Ceil(float64(n)/float64(end-first)) < rare {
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
