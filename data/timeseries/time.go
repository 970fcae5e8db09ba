package timeseries

import (
	"time"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
)

// A Time is a calendar time, to the microsecond, or a step number.
// The zero value is step 0.
type Time calendar.Time

func (t Time) inner() calendar.Time { return calendar.Time(t) }

// Step returns the time that is step number n.
func Step(n int) Time { return Time(calendar.Step(n)) }

// Date returns the time that is a day of the calendar.
func Date(year int, month time.Month, day int) Time { return Time(calendar.Date(year, month, day)) }

// WallClock returns the time that t shows on its own clock, without its zone.
func WallClock(t time.Time) Time { return Time(calendar.WallClock(t)) }

// Compare returns -1, 0 or +1 as t is before, at or after u. Two times with
// offsets compare as instants, other calendar times by their wall clocks.
func (t Time) Compare(u Time) int { return t.inner().Compare(u.inner()) }

// Calendar returns the local wall clock, in the time's own offset if it has one
// and else in UTC. It reports false for a step number.
func (t Time) Calendar() (time.Time, bool) { return t.inner().Calendar() }

// Civil returns the day on the wall clock, counted from 1970-01-01, and the time
// since its midnight. It reports false for a step number.
func (t Time) Civil() (day int, clock time.Duration, ok bool) {
	if t.inner().IsNumber() {
		return 0, 0, false
	}
	days, micros := civil.Split(t.inner().Value())
	return int(days), time.Duration(micros) * time.Microsecond, true
}

// Number returns a step number or a bare year as it is written, and any other
// time in seconds since 1970.
func (t Time) Number() float64 { return t.inner().Number() }

// String writes the time as the ds column does: 17, 2024, 2024-03-01,
// 2024-03-01 13:00:00 or 2024-03-01 13:00:00+09:00.
func (t Time) String() string { return t.inner().String() }

// MarshalText writes the time as [Time.String] does.
func (t Time) MarshalText() ([]byte, error) { return t.inner().AppendTo(nil), nil }

// UnmarshalText reads what [Time.MarshalText] writes. A bare year comes back as
// a number, which prints and compares as the year did.
func (t *Time) UnmarshalText(text []byte) error { return (*calendar.Time)(t).UnmarshalText(text) }

// A Timeline gives a time to every step, before and after its start.
// The zero value is the step numbers 0, 1, 2, ….
type Timeline calendar.Timeline

func (l Timeline) inner() calendar.Timeline { return calendar.Timeline(l) }

// NewTimeline returns the timeline whose step 0 is start. Weekly and monthly
// steps keep start's weekday or day of the month.
func NewTimeline(start Time, f Frequency) (Timeline, error) {
	line, err := calendar.NewTimeline(start.inner(), f.inner())
	return Timeline(line), err
}

// Frequency returns the distance between steps.
func (l Timeline) Frequency() Frequency { return Frequency(l.inner().Frequency()) }

// Shift returns the timeline whose step 0 is step n of l.
func (l Timeline) Shift(n int) Timeline { return Timeline(l.inner().Shift(n)) }

// At returns the time of step i, which may be negative.
func (l Timeline) At(i int) Time { return Time(l.inner().At(i)) }

// Index returns the last step that is not after t, and whether it is exactly at t.
// Daily and slower steps stand at the start of their day.
func (l Timeline) Index(t Time) (i int, onGrid bool) { return l.inner().Index(t.inner()) }

// MarshalJSON writes the start, the frequency and any time zone.
func (l Timeline) MarshalJSON() ([]byte, error) { return l.inner().MarshalJSON() }

// UnmarshalJSON reads what [Timeline.MarshalJSON] writes.
func (l *Timeline) UnmarshalJSON(text []byte) error {
	return (*calendar.Timeline)(l).UnmarshalJSON(text)
}
