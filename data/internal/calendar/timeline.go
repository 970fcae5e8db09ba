package calendar

import (
	"encoding/json"
	"math"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/invalid"
)

// A Timeline gives a time to every step, before and after its start.
// The zero value is the step numbers 0, 1, 2, ….
type Timeline struct {
	period    int64 // of step 0
	frequency Frequency
	notation  Notation
	zone      *Zone // nil unless the notation is asZoned
}

// NewTimeline returns the timeline whose step 0 is start. Weekly and monthly
// steps keep start's weekday or day of the month.
func NewTimeline(start Time, f Frequency) (Timeline, error) {
	if start.IsNumber() != (f.unit == Numbers) {
		return Timeline{}, invalid.Errorf("the frequency %s does not suit the time %s", f, start)
	}
	line, value := Timeline{frequency: f, notation: start.notation}, start.value
	switch {
	case f.unit == Numbers:
		line.frequency.decimals = max(f.decimals, start.decimals)
		line.frequency.extra = Rescale(f.Count(), f.decimals, line.frequency.decimals) - 1
		value = Rescale(value, start.decimals, line.frequency.decimals)
	case f.unit == Microseconds && start.notation == AsZoned:
		line.zone, value = ZoneOfChanges([]OffsetChange{{Offset: start.offset}}), start.Instant()
		if line.followsWall() {
			value = start.value
		}
	case f.unit == Microseconds:
		line.notation = AsClock
	default:
		if start.notation != AsYear || f.unit != Months || f.Count()%12 != 0 {
			line.notation = AsDate
		}
		var ok bool
		if line.frequency, ok = f.AnchoredTo([]int64{value}); !ok {
			return Timeline{}, invalid.Errorf("the frequency %s has no step at %s", f, start)
		}
	}
	if !f.schedule.IsOpen(start.value) {
		return Timeline{}, invalid.Errorf("the frequency %s has no step at %s", f, start)
	}
	line.period = line.frequency.Period(value)
	return line, nil
}

// TimelineOf returns the timeline whose step 0 is in a period of f. The zone is nil unless the notation is AsZoned.
func TimelineOf(period int64, f Frequency, notation Notation, zone *Zone) Timeline {
	return Timeline{period, f, notation, zone}
}

// Parts returns what [TimelineOf] takes.
func (l Timeline) Parts() (period int64, f Frequency, notation Notation, zone *Zone) {
	return l.period, l.frequency, l.notation, l.zone
}

// followsWall reports whether steps keep to the wall clock when it changes, as opening hours do.
func (l Timeline) followsWall() bool { return l.zone == nil || l.frequency.schedule.week != nil }

// ZoneUntil forgets the changes of offset that a file cut after step i would not show.
func (l Timeline) ZoneUntil(i int) Timeline {
	if l.zone != nil {
		l.zone = l.zone.until(l.At(i).Instant())
	}
	return l
}

// On returns the timeline with the schedule of f, whose step 0 is the first that is not before l's.
func (l Timeline) On(f Frequency) Timeline {
	start, moved := l.At(0), Timeline{frequency: f, notation: l.notation, zone: l.zone}
	value, _ := moved.valueOf(start)
	if moved.period = f.Period(value); moved.valueAt(0) < value {
		moved = moved.Shift(1)
	}
	return moved
}

// StepOf returns the step whose period holds a value, in the timeline's own terms,
// and whether a step starts that period.
func (l *Timeline) StepOf(value int64) (step int64, onGrid bool) {
	distance := l.frequency.period(value) - l.period
	if l.frequency.extra == 0 || l.frequency.schedule.week != nil {
		return distance, true
	}
	stride := l.frequency.extra + 1
	return distance / stride, distance%stride == 0
}

// Rescale changes the decimals of a fixed-point number, rounding down.
func Rescale(value int64, from, to uint8) int64 {
	if from > to {
		return civil.FloorDiv(value, int64(math.Pow10(min(int(from-to), 18))))
	}
	return value * int64(math.Pow10(int(to-from)))
}

// Frequency returns the distance between steps.
func (l Timeline) Frequency() Frequency { return l.frequency }

// Shift returns the timeline whose step 0 is step n of l.
func (l Timeline) Shift(n int) Timeline {
	l.period += int64(n) * l.frequency.Stride()
	return l
}

// At returns the time of step i, which may be negative.
func (l Timeline) At(i int) Time {
	value := l.valueAt(i)
	switch {
	case l.zone != nil:
		if l.followsWall() {
			value, _, _ = l.zone.Instants(value)
		}
		return l.zone.TimeAt(value)
	case l.notation == AsNumber:
		return Time{value: value, decimals: l.frequency.decimals}
	}
	return Time{value: value, notation: l.notation}
}

func (l Timeline) valueAt(i int) int64 { return l.frequency.ValueIn(l.Shift(i).period) }

// Index returns the last step that is not after t, and whether it is exactly at t.
// Daily and slower steps stand at the start of their day.
func (l Timeline) Index(t Time) (i int, onGrid bool) {
	value, exact := l.valueOf(t)
	i = int(civil.FloorDiv(l.frequency.Period(value)-l.period, l.frequency.Stride()))
	if l.valueAt(i) > value {
		i--
	}
	return i, exact && l.valueAt(i) == value
}

// valueOf puts t in the timeline's own terms, rounding down.
func (l Timeline) valueOf(t Time) (value int64, exact bool) {
	switch {
	case l.notation == AsNumber:
		if t.notation == AsYear {
			t = Step(t.wall().Year())
		}
		value = Rescale(t.value, t.decimals, l.frequency.decimals)
		return value, t.IsNumber() && Rescale(value, l.frequency.decimals, t.decimals) == t.value
	case t.IsNumber():
		return Date(int(max(0, min(t.Number(), 10000))), 1, 1).value, l.notation == AsYear && t.decimals == 0
	case l.zone != nil && l.followsWall() && t.notation == AsZoned:
		return l.zone.TimeAt(t.Instant()).value, true
	case l.followsWall():
		return t.value, true
	case t.notation == AsZoned:
		return t.Instant(), true
	}
	value, _, exact = l.zone.Instants(t.value)
	return value, exact
}

type timelineJSON struct {
	Start     Time      `json:"start"`
	Frequency Frequency `json:"frequency"`
	Zone      string    `json:"zone,omitempty"`
}

// MarshalJSON writes the start, the frequency and any time zone.
func (l Timeline) MarshalJSON() ([]byte, error) {
	stored := timelineJSON{Start: l.At(0), Frequency: l.frequency}
	if l.zone != nil {
		stored.Zone = l.zone.name
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what [Timeline.MarshalJSON] writes.
func (l *Timeline) UnmarshalJSON(text []byte) error {
	var stored timelineJSON
	err := json.Unmarshal(text, &stored)
	if err != nil {
		return err
	}
	if stored.Start.IsNumber() && stored.Frequency.unit == Months {
		stored.Start.value, _ = Timeline{notation: AsYear}.valueOf(stored.Start)
		stored.Start.notation, stored.Start.decimals = AsYear, 0
	}
	if *l, err = NewTimeline(stored.Start, stored.Frequency); err == nil && l.zone != nil && stored.Zone != "" {
		l.zone, err = ZoneNamed(stored.Zone)
	}
	return err
}

// IsClosedAt reports whether t lies in a slot that the timeline's schedule, or its business days, leave out.
func (l Timeline) IsClosedAt(t Time) bool {
	value, _ := l.valueOf(t)
	return !l.frequency.OpenSlots().IsOpen(value)
}
