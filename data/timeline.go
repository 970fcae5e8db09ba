package data

import (
	"encoding/json"
	"math"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// A Timeline gives a time to every step, before and after its start.
// The zero value is the step numbers 0, 1, 2, ….
type Timeline struct {
	period    int64 // of step 0
	frequency Frequency
	notation  notation
	zone      *zone // nil unless the notation is asZoned
}

// NewTimeline returns the timeline whose step 0 is start. Weekly and monthly
// steps keep start's weekday or day of the month.
func NewTimeline(start Time, f Frequency) (Timeline, error) {
	if start.isNumber() != (f.unit == numbers) {
		return Timeline{}, Invalidf("the frequency %s does not suit the time %s", f, start)
	}
	line, value := Timeline{frequency: f, notation: start.notation}, start.value
	switch {
	case f.unit == numbers:
		line.frequency.decimals = max(f.decimals, start.decimals)
		line.frequency.extra = rescale(f.count(), f.decimals, line.frequency.decimals) - 1
		value = rescale(value, start.decimals, line.frequency.decimals)
	case f.unit == microseconds && start.notation == asZoned:
		line.zone, value = zoneOfChanges([]offsetChange{{offset: start.offset}}), start.instant()
	case f.unit == microseconds:
		line.notation = asClock
	default:
		if start.notation != asYear || f.unit != months || f.count()%12 != 0 {
			line.notation = asDate
		}
		var ok bool
		if line.frequency, ok = f.anchoredTo([]int64{value}); !ok {
			return Timeline{}, Invalidf("the frequency %s has no step at %s", f, start)
		}
	}
	line.period = line.frequency.period(value)
	return line, nil
}

// rescale changes the decimals of a fixed-point number, rounding down.
func rescale(value int64, from, to uint8) int64 {
	if from > to {
		return civil.FloorDiv(value, int64(math.Pow10(min(int(from-to), 18))))
	}
	return value * int64(math.Pow10(int(to-from)))
}

// Frequency returns the distance between steps.
func (l Timeline) Frequency() Frequency { return l.frequency }

// Shift returns the timeline whose step 0 is step n of l.
func (l Timeline) Shift(n int) Timeline {
	l.period += int64(n) * l.frequency.count()
	return l
}

// At returns the time of step i, which may be negative.
func (l Timeline) At(i int) Time {
	value := l.valueAt(i)
	switch {
	case l.zone != nil:
		return l.zone.timeAt(value)
	case l.notation == asNumber:
		return Time{value: value, decimals: l.frequency.decimals}
	}
	return Time{value: value, notation: l.notation}
}

func (l Timeline) valueAt(i int) int64 { return l.frequency.valueIn(l.Shift(i).period) }

// Index returns the last step that is not after t, and whether it is exactly at t.
// Daily and slower steps stand at the start of their day.
func (l Timeline) Index(t Time) (i int, onGrid bool) {
	value, exact := l.valueOf(t)
	i = int(civil.FloorDiv(l.frequency.period(value)-l.period, l.frequency.count()))
	if l.valueAt(i) > value {
		i--
	}
	return i, exact && l.valueAt(i) == value
}

// valueOf puts t in the timeline's own terms, rounding down.
func (l Timeline) valueOf(t Time) (value int64, exact bool) {
	switch {
	case l.notation == asNumber:
		if t.notation == asYear {
			t = Step(t.wall().Year())
		}
		value = rescale(t.value, t.decimals, l.frequency.decimals)
		return value, t.isNumber() && rescale(value, l.frequency.decimals, t.decimals) == t.value
	case t.isNumber():
		return Date(int(max(0, min(t.Number(), 10000))), 1, 1).value, l.notation == asYear && t.decimals == 0
	case l.zone == nil:
		return t.value, true
	case t.notation == asZoned:
		return t.instant(), true
	}
	value, _, exact = l.zone.instants(t.value)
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
	if stored.Start.isNumber() && stored.Frequency.unit == months {
		stored.Start.value, _ = Timeline{notation: asYear}.valueOf(stored.Start)
		stored.Start.notation, stored.Start.decimals = asYear, 0
	}
	if *l, err = NewTimeline(stored.Start, stored.Frequency); err == nil && l.zone != nil && stored.Zone != "" {
		l.zone, err = zoneNamed(stored.Zone)
	}
	return err
}
