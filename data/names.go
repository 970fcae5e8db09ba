package data

import (
	"time"

	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Series, panels and their calendars.
//
//nolint:revive // each is documented where it is defined
type (
	Series          = timeseries.Series
	Panel           = timeseries.Panel
	Covariate       = timeseries.Covariate
	Time            = timeseries.Time
	Timeline        = timeseries.Timeline
	Frequency       = timeseries.Frequency
	Schedule        = timeseries.Schedule
	HolidayCalendar = timeseries.HolidayCalendar
)

// How to read a table.
//
//nolint:revive // each is documented where it is defined
type (
	Options     = timeseries.Options
	Hints       = timeseries.Hints
	Limits      = timeseries.Limits
	OptionError = timeseries.OptionError
	Duplicates  = timeseries.Duplicates
	Gaps        = timeseries.Gaps
)

// The words that [Options] takes.
const (
	DuplicatesError = timeseries.DuplicatesError
	DuplicatesSum   = timeseries.DuplicatesSum
	DuplicatesMean  = timeseries.DuplicatesMean
	DuplicatesLast  = timeseries.DuplicatesLast
	GapsMissing     = timeseries.GapsMissing
	GapsZero        = timeseries.GapsZero
	AllTargets      = timeseries.AllTargets
	NoID            = timeseries.NoID
	NoFrequency     = timeseries.NoFrequency
	AutoSchedule    = timeseries.AutoSchedule
	NoSchedule      = timeseries.NoSchedule
)

// ErrInvalid matches, under [errors.Is], every error for which the user's
// input is at fault rather than the machine.
var ErrInvalid = timeseries.ErrInvalid

// ErrTooLarge matches, as [ErrInvalid] does, the refusal of a file that exceeds [Limits].
var ErrTooLarge = timeseries.ErrTooLarge

// A QuestionError is what [errors.As] finds in a refusal that an option would mend. Its Text asks
// in plain words, and each of its Choices has a Label and the Settings that it stands for.
type QuestionError = invalid.QuestionError

// Invalidf formats an error as [fmt.Errorf] does, and makes it match [ErrInvalid].
func Invalidf(format string, args ...any) error { return timeseries.Invalidf(format, args...) }

// Step returns the time that is step number n.
func Step(n int) Time { return timeseries.Step(n) }

// Date returns the time that is a day of the calendar.
func Date(year int, month time.Month, day int) Time { return timeseries.Date(year, month, day) }

// WallClock returns the time that t shows on its own clock, without its zone.
func WallClock(t time.Time) Time { return timeseries.WallClock(t) }

// ParseFrequency reads a name such as D, W-MON or 5min, as [timeseries.ParseFrequency] does.
func ParseFrequency(name string) (Frequency, error) { return timeseries.ParseFrequency(name) }

// NewTimeline returns the timeline whose step 0 is start.
func NewTimeline(start Time, f Frequency) (Timeline, error) { return timeseries.NewTimeline(start, f) }

// FromValues returns a panel of one series, at the steps 1, 2, …. NaN is a missing value.
func FromValues(id string, values []float64) Panel { return timeseries.FromValues(id, values) }

// NewPanel returns a panel of series without covariates, after the checks of [timeseries.NewPanel].
func NewPanel(series ...Series) (Panel, error) { return timeseries.NewPanel(series...) }

// Holidays returns the calendar of a country or a region, given a code such as US, JP or DE-BY.
func Holidays(country string) (*HolidayCalendar, error) { return timeseries.Holidays(country) }
