package calendar

import (
	"slices"
	"sync"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

const (
	week = 7 * civil.Day
	// monday is the start of week 0.
	monday = -3 * civil.Day
)

// A Schedule is the slots of the week that are open, on the wall clock. The zero value
// has all of them open. Schedules with the same slots are equal.
type Schedule struct{ week *openWeek }

// An openWeek has a slot at phase, phase+step, … after Monday's midnight.
type openWeek struct {
	step, phase int64
	open        []int32 // the open slots, in order
	rank        []int32 // by slot, the open ones up to and including it
	perDay      int     // the slots of each open day, or 0 if they differ
	text        string
}

type weekKey struct {
	step int64
	text string
}

// weeks holds one *openWeek for each weekKey.
var weeks sync.Map

// newSchedule returns the schedule with the slots that isOpen marks, of which there must be one.
func newSchedule(step, phase int64, isOpen []bool) Schedule {
	if !slices.Contains(isOpen, false) {
		return Schedule{}
	}
	w := &openWeek{step: step, phase: phase, rank: make([]int32, len(isOpen)), text: spellSlots(step, phase, isOpen)}
	counts := make([]int, 7)
	for slot, open := range isOpen {
		if open {
			w.open = append(w.open, int32(slot))
			counts[slot*7/len(isOpen)]++
		}
		w.rank[slot] = int32(len(w.open))
	}
	if counts = slices.Compact(slices.DeleteFunc(counts, func(n int) bool { return n == 0 })); len(counts) == 1 {
		w.perDay = counts[0]
	}
	shared, _ := weeks.LoadOrStore(weekKey{step, w.text}, w)
	return Schedule{shared.(*openWeek)}
}

// locate returns the week and the slot that hold a time.
func (w *openWeek) locate(wall int64) (number, slot int64) {
	since := wall - monday - w.phase
	number = civil.FloorDiv(since, week)
	return number, slotsIn(since-number*week, w.step)
}

// slotsIn divides, rounding down. Days are the usual slots, and a constant divides much faster.
func slotsIn(length, step int64) int64 {
	if step == civil.Day {
		return civil.FloorDiv(length, civil.Day)
	}
	return civil.FloorDiv(length, step)
}

func (w *openWeek) period(wall int64) int64 {
	number, slot := w.locate(wall)
	return number*int64(len(w.open)) + int64(w.rank[slot]) - 1
}

func (w *openWeek) valueIn(period int64) int64 {
	n := int64(len(w.open))
	number := civil.FloorDiv(period, n)
	return monday + number*week + w.phase + int64(w.open[period-number*n])*w.step
}

// IsZero reports whether every slot is open.
func (s Schedule) IsZero() bool { return s.week == nil }

// IsOpen reports whether a time on the wall clock lies in an open slot.
func (s Schedule) IsOpen(wall int64) bool {
	if s.week == nil {
		return true
	}
	_, slot := s.week.locate(wall)
	return s.week.rank[slot] > 0 && int64(s.week.open[s.week.rank[slot]-1]) == slot
}

// OnStep reports whether a time in an open slot is the very time of its step. A whole day counts as one.
func (s Schedule) OnStep(wall int64) bool {
	return s.week == nil || s.week.step == civil.Day || (wall-s.week.phase)%s.week.step == 0
}

// String returns the open slots as [ParseHours] reads them, or "" if all are open.
func (s Schedule) String() string {
	if s.week == nil {
		return ""
	}
	return s.week.text
}

// slot returns the length of f's steps if they divide a day, and else 0.
func (f Frequency) slot() int64 {
	switch {
	case f.unit == Microseconds && civil.Day%f.Count() == 0:
		return f.Count()
	case (f.unit == Days || f.unit == BusinessDays) && f.extra == 0:
		return civil.Day
	}
	return 0
}

// TakesSchedule reports whether f's steps can be the slots of a schedule.
func (f Frequency) TakesSchedule() bool { return f.slot() >= civil.Second }

// Schedule returns the slots to which f keeps, beyond what its name says.
func (f Frequency) Schedule() Schedule { return f.schedule }

// OpenSlots is like Schedule, but gives Monday to Friday for business days.
func (f Frequency) OpenSlots() Schedule {
	if f.unit == BusinessDays && f.extra == 0 && f.schedule.IsZero() {
		return workingWeek()
	}
	return f.schedule
}

var workingWeek = sync.OnceValue(func() Schedule {
	return newSchedule(civil.Day, 0, []bool{true, true, true, true, true, false, false})
})

// Unscheduled returns f without its schedule.
func (f Frequency) Unscheduled() Frequency { return f.On(Schedule{}) }

// On returns f with a schedule, whose slots must be as long as f's steps.
func (f Frequency) On(s Schedule) Frequency {
	if f.schedule = s; f.unit == BusinessDays && s == workingWeek() {
		f.schedule = Schedule{}
	}
	return f
}

// SameSlots reports whether f and g differ at most in their schedules.
func (f Frequency) SameSlots(g Frequency) bool { return f.TakesSchedule() && f.slot() == g.slot() }

// Within returns f with only the steps that lie within hours. One of f's steps is at wall.
// A day is open if any of its hours is.
func (f Frequency) Within(hours Hours, wall int64) (Frequency, error) {
	if !f.TakesSchedule() {
		return f, invalid.Errorf("a schedule needs steps that divide a day, from a second to a day long, and these are %s", f.Describe())
	}
	step, phase := f.slot(), f.phaseAt(wall)
	isOpen := make([]bool, week/step)
	for _, span := range hours {
		if step == civil.Day {
			isOpen[span.from/step] = true
			continue
		}
		for slot := civil.FloorDiv(span.from-phase+step-1, step); slot*step+phase <= span.to; slot++ {
			isOpen[slot%int64(len(isOpen))] = true
		}
	}
	if !slices.Contains(isOpen, true) {
		return f, invalid.Errorf("no step of the data (%s) lies within the schedule", f.Describe())
	}
	if f.unit == BusinessDays && (isOpen[5] || isOpen[6]) {
		f.unit = Days
	}
	return f.On(newSchedule(step, phase, isOpen)), nil
}

// phaseAt returns the time of day of the first slot, given the time of any.
func (f Frequency) phaseAt(wall int64) int64 {
	if f.slot() == civil.Day {
		return 0
	}
	return civil.Mod(wall, f.slot())
}
