package timeseries

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/charset"
	"github.com/plume-forecast/plume/data/internal/setting"
)

const maxSeason = 10_000_000

// Duplicates says what to do with rows of a series that share a time.
type Duplicates string

// The ways to treat duplicates. The zero value is DuplicatesError.
const (
	DuplicatesError Duplicates = "error"
	DuplicatesSum   Duplicates = "sum"
	DuplicatesMean  Duplicates = "mean"
	DuplicatesLast  Duplicates = "last"
)

// Gaps says what a step without a row means. An empty cell is always missing.
type Gaps string

// The meanings of a gap. The zero value masks gaps as GapsMissing does, but
// refuses data that looks like sales with the days of no sale left out.
const (
	GapsMissing Gaps = "missing"
	GapsZero    Gaps = "zero" // from a series' first time to the panel's last
)

// The words that Options accepts in place of a name.
const (
	AllTargets  = "all"  // as the only Target: every column of numbers is a series
	NoID        = "none" // as the only ID, unless a column has that name: no column parts the rows into series
	NoFrequency = "none" // as Frequency: number the sorted rows 1, 2, …

	AutoSchedule = "auto" // as Schedule: close the slots of the week that never have a row
	NoSchedule   = "none" // as Schedule: every slot is a step
)

// Options says how to read a table. The zero value of each field detects it or
// is its default. Column names match in any letter case.
type Options struct {
	ID     []string `json:"id,omitempty"`     // or NoID; default: unique_id, else the columns of labels that it takes
	Time   string   `json:"time,omitempty"`   // default: ds, else the one column of times
	Target []string `json:"target,omitempty"` // default: y, else the one number column

	Frequency  string `json:"frequency,omitempty"`   // a name for ParseFrequency, or NoFrequency
	Season     int    `json:"season,omitempty"`      // steps in a season
	TimeFormat string `json:"time_format,omitempty"` // strftime, such as %d/%m/%Y
	Timezone   string `json:"timezone,omitempty"`    // such as Asia/Tokyo
	Encoding   string `json:"encoding,omitempty"`    // such as shift_jis; default UTF-8, or as a byte-order mark says
	Decimal    string `json:"decimal,omitempty"`     // "." or ","
	Sheet      string `json:"sheet,omitempty"`       // of a workbook; default: the one that holds data

	// Schedule is AutoSchedule, NoSchedule, or the open slots, such as "Mon-Sat 07:00-17:00".
	Schedule string `json:"schedule,omitempty"`
	// Missing lists more spellings of a missing value, such as -999.
	Missing []string `json:"missing,omitempty"`
	// Available names a column. Where it is 0, a past value is unobserved and a future one is 0.
	Available string `json:"available,omitempty"`
	// Holidays is a code for [Holidays]. A fall on one of its days is not taken for an unfinished step.
	Holidays string `json:"-"`

	// Duplicates also combines the rows of each step, if Frequency is coarser than they are.
	Duplicates Duplicates `json:"duplicates,omitempty"`
	Gaps       Gaps       `json:"gaps,omitempty"`

	Past   []string `json:"past,omitempty"`   // covariates known up to the cutoff
	Future []string `json:"future,omitempty"` // covariates known ahead
	Static []string `json:"static,omitempty"` // covariates with one value for a series

	// FuturePath names a second file of future covariates, joined on id and time.
	FuturePath string `json:"future_path,omitempty"`
	// Open opens FuturePath; nil means os.Open.
	Open func(ctx context.Context, path string) (io.ReadCloser, error) `json:"-"`

	// AsOf hides the targets and past covariates after a time.
	AsOf string `json:"as_of,omitempty"`

	// SetAside leaves out a series with a bad cell or a duplicate, and lists it
	// in the Reading, where otherwise the whole file would be refused.
	SetAside bool `json:"set_aside,omitempty"`

	// EveryRow keeps each row as one step, in time order with ties as in the
	// file, whatever the distance between them. Series.Times holds the times, and
	// Panel.Frequency the typical step if there is one.
	EveryRow bool `json:"every_row,omitempty"`

	Limits Limits `json:"-"`

	// Hints comes from an earlier Reading, and settles what this file leaves open.
	Hints Hints `json:"hints,omitzero"`
	// KeepSchedule makes the hinted schedule hold whatever the file shows, as a fitted
	// model needs. Hints that were stored without one mean NoSchedule.
	KeepSchedule bool `json:"-"`
}

// Limits bounds what is read more tightly than usual, as a server needs. Zero is the usual limit.
type Limits struct {
	Bytes int64 // of the file once it is unpacked
	Cells int   // of the table, and of the panel once its gaps are laid out
}

// Hints holds what one file showed and a shorter one of the same sort may not.
// Unlike the other options, a hint gives way to what a file shows.
type Hints struct {
	Frequency   string   `json:"frequency,omitempty"`
	Schedule    string   `json:"schedule,omitempty"`   // the open slots, or AutoSchedule if none were closed
	DateOrder   string   `json:"date_order,omitempty"` // dmy, mdy or ymd
	Decimal     string   `json:"decimal,omitempty"`
	ID          []string `json:"id,omitempty"`
	Time        string   `json:"time,omitempty"`
	Target      []string `json:"target,omitempty"`
	Categorical []string `json:"categorical,omitempty"` // covariates that are categories even if all look like numbers
}

// For returns the options that read a file for a model: with the hints of its training data, and on its calendar.
func (o Options) For(trained Frequency, hints Hints) Options {
	o.Hints, o.KeepSchedule = hints, true
	if schedule := trained.Schedule(); !schedule.IsZero() {
		o.Hints.Frequency, o.Hints.Schedule = trained.Unscheduled().String(), schedule.String()
	}
	return o
}

// An OptionError is an option with an impossible value. It matches [ErrInvalid].
type OptionError struct {
	Key     string // as in a config, such as data.timezone
	Problem string
}

func (e *OptionError) Error() string { return e.Key + ": " + e.Problem }

// Unwrap returns [ErrInvalid].
func (e *OptionError) Unwrap() error { return ErrInvalid }

// Validate checks what can be checked without a file. Its error is an [*OptionError].
func (o Options) Validate() error {
	var frequencyErr, zoneErr, scheduleErr error
	if setting.NamesSchedule(o.Schedule) {
		_, scheduleErr = calendar.ParseHours(o.Schedule)
	}
	if o.Frequency != "" && !setting.NumbersRows(o.Frequency) {
		f, err := ParseFrequency(o.Frequency)
		frequencyErr = cmp.Or(err, unless(f.Schedule().IsZero(), "put the days and hours under data.schedule"))
	}
	if o.Timezone != "" {
		_, zoneErr = calendar.ZoneNamed(o.Timezone)
	}
	_, encodingErr := charset.Decoder(o.Encoding)
	for _, check := range []struct {
		key string
		err error
	}{
		{"frequency", frequencyErr},
		{"schedule", scheduleErr},
		{"schedule", unless(!setting.NamesSchedule(o.Schedule) || !setting.NumbersRows(o.Frequency), "it needs a frequency, and data.frequency is none")},
		{"timezone", zoneErr},
		{"encoding", encodingErr},
		{"season", unless(o.Season >= 0 && o.Season <= maxSeason, "must be a positive number of steps")},
		{"time_format", unless(o.TimeFormat == "" || strings.Contains(o.TimeFormat, "%"), "write it with strftime codes, such as %d/%m/%Y")},
		{"decimal", oneOf(o.Decimal, ".", ",")},
		{"duplicates", oneOf(o.Duplicates, DuplicatesError, DuplicatesSum, DuplicatesMean, DuplicatesLast)},
		{"gaps", oneOf(o.Gaps, GapsMissing, GapsZero)},
		{"gaps", unless(o.Gaps != GapsZero || !setting.NumbersRows(o.Frequency), "zero needs a frequency, and data.frequency is none")},
		{"future_path", unless(o.FuturePath == "" || len(o.Future) > 0 || o.Available != "", "data.future must name the columns to take from it")},
	} {
		if check.err != nil {
			return &OptionError{Key: "data." + check.key, Problem: check.err.Error()}
		}
	}
	return nil
}

func unless(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}

func oneOf[T ~string](value T, allowed ...T) error {
	for _, a := range append(allowed, "") {
		if value == a {
			return nil
		}
	}
	return fmt.Errorf("%q is not one of %q", value, allowed)
}
