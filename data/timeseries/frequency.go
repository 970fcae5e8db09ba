package timeseries

import (
	"time"

	"github.com/plume-forecast/plume/data/internal/calendar"
)

// A Frequency is the distance between the steps of a series, and any weekly
// schedule to which they keep. The zero value is step numbers that rise by one.
type Frequency calendar.Frequency

func (f Frequency) inner() calendar.Frequency { return calendar.Frequency(f) }

// ParseFrequency reads a pandas frequency name, old or new, such as D, B, W-MON, 5min,
// 5T, H, MS, M, ME, QS or A. A bare number is the distance between step numbers, and
// MS-15 is the 15th of each month. A schedule may follow, as in "h Mon-Sat 07:00-17:00".
func ParseFrequency(name string) (Frequency, error) {
	f, err := calendar.ParseFrequency(name)
	return Frequency(f), err
}

// Duration returns the mean length of a step, closed time included, or 0 for step numbers.
func (f Frequency) Duration() time.Duration { return f.inner().Duration() }

// Season returns the steps in the frequency's natural cycle: a day for data faster
// than daily, a week for daily data and a year for slower data. Under a schedule it
// counts the open steps, and is a week if the open days differ in length. It is 1
// where steps do not divide such a cycle, and 0 for step numbers.
func (f Frequency) Season() int { return f.inner().Season() }

// StepsPerDay returns the steps in each open day, or 0 if that is not one whole number.
func (f Frequency) StepsPerDay() int { return f.inner().StepsPerDay() }

// StepsPerWeek returns the steps in a week, or 0 if that is not a whole number.
func (f Frequency) StepsPerWeek() int { return f.inner().StepsPerWeek() }

// Schedule returns the slots of the week to which the steps keep. It is zero for B, whose name says so.
func (f Frequency) Schedule() Schedule { return Schedule(f.inner().Schedule()) }

// Unscheduled returns f without its schedule.
func (f Frequency) Unscheduled() Frequency { return Frequency(f.inner().Unscheduled()) }

// SameStep reports whether f and g have steps of the same length and the same schedule,
// whatever the weekday or the day of the month on which they fall.
func (f Frequency) SameStep(g Frequency) bool { return f.inner().SameStep(g.inner()) }

// String returns the frequency's pandas name and any schedule, which [ParseFrequency] reads.
func (f Frequency) String() string { return f.inner().String() }

// Describe returns the frequency in words, such as "every 5 minutes" or "daily on Mon-Sat".
func (f Frequency) Describe() string { return f.inner().Describe() }

// MarshalText writes the frequency as [Frequency.String] does.
func (f Frequency) MarshalText() ([]byte, error) { return f.inner().MarshalText() }

// UnmarshalText reads a name as [ParseFrequency] does.
func (f *Frequency) UnmarshalText(text []byte) error {
	return (*calendar.Frequency)(f).UnmarshalText(text)
}

// A Schedule is the slots of the week that are open, on the wall clock. The zero value has all of them open.
type Schedule calendar.Schedule

// IsZero reports whether every slot is open.
func (s Schedule) IsZero() bool { return calendar.Schedule(s).IsZero() }

// String returns the first and last open steps, such as "Mon-Sat 07:00-17:00", or "" if all are open.
func (s Schedule) String() string { return calendar.Schedule(s).String() }
