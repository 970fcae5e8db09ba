package data

import (
	"context"
	"errors"
	"io"
)

var errPending = errors.New("data: not implemented yet")

// ReadPoints reads x,y points. Options.Time names x and Options.Target y.
func ReadPoints(ctx context.Context, r io.Reader, name string, opts Options) (x, y []float64, reading Reading, err error) {
	return nil, nil, Reading{}, errPending
}

// An Inspection is what Inspect found.
type Inspection struct {
	Reading Reading
	Panel   Panel
	Season  int
	Series  []SeriesHealth
	// Suggested names every choice that was made, and is what a config for the file should say.
	Suggested Options
	// Problems lists why Read would refuse the file under the options given; Suggested mends them.
	Problems []string
}

// SeriesHealth describes one series.
type SeriesHealth struct {
	ID          string
	Start, End  Time
	Steps       int
	Gaps        int // steps without a row
	Empty       int // rows without a value
	Duplicates  int // rows beyond the first at their time
	Outliers    int
	Outlier     Time // the largest, if there are any
	ConstantRun int  // the longest stretch of one value, if it is long enough to remark on
	Behind      int  // steps from the last value to the panel's end
	Stale       bool
}

// Inspect reads a file as Read does, but carries on past faults that an option mends.
func Inspect(ctx context.Context, r io.Reader, name string, opts Options) (Inspection, error) {
	return Inspection{}, errPending
}

// A HolidayCalendar knows one country's public holidays. It is safe for concurrent use.
type HolidayCalendar struct{}

// Holidays returns the calendar of a country, given its ISO 3166 code.
func Holidays(country string) (*HolidayCalendar, error) { return nil, errPending }

// Names lists the holidays.
func (c *HolidayCalendar) Names() []string { return nil }

// On returns the index in Names of the holiday that falls, or is observed, on t's day.
func (c *HolidayCalendar) On(t Time) (index int, ok bool) { return 0, false }

// Fingerprint returns a hash of everything in the panel.
func (p Panel) Fingerprint() string { return "" }

// MarshalBinary encodes the panel exactly.
func (p Panel) MarshalBinary() ([]byte, error) { return nil, errPending }

// UnmarshalBinary reads what [Panel.MarshalBinary] writes.
func (p *Panel) UnmarshalBinary([]byte) error { return errPending }
