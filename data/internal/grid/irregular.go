package grid

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

const toNumberRows = "set `frequency: none` (data.frequency) to number the rows in order"

// checkSpacing refuses a grid that misrepresents the rows. Where it can, the error is a guess.
func checkSpacing(r *records.Records, g *Grid, found spacing, irregular bool, opts timeseries.Options) error {
	if irregular {
		if err := cmp.Or(checkRates(r, found, opts), checkDrift(r, found, opts)); err != nil {
			return err
		}
	}
	if r.Duplicates.Guessed && isLog(r, found, opts) {
		return guess{r.Log.Errorf("the rows look like a log; %s", toCombineDays), byDay(r, opts)}
	}
	if irregular {
		return checkIrregular(r, g, found, opts)
	}
	return guessZeros(r, found, opts, checkSales(r, g, ""))
}

// checkDrift refuses the drifting times that could not be moved onto their steps.
func checkDrift(r *records.Records, found spacing, opts timeseries.Options) error {
	step := driftStep(r, found, opts)
	if step == 0 {
		return nil
	}
	f := calendar.Every(step, calendar.Microseconds)
	if opts.Frequency = f.String(); !setting.Combines(opts.Duplicates) {
		opts.Duplicates = timeseries.DuplicatesMean
	}
	return guess{r.Log.Errorf("column %q: the times are irregular: they drift from their steps (%s), so that some steps have two rows; "+
		"set data.frequency to %s and data.duplicates to mean, sum or last", r.TimeName(), f.Describe(), f), opts}
}

// guessZeros turns a refusal of sales with absent rows into a guess.
func guessZeros(r *records.Records, found spacing, opts timeseries.Options, err error) error {
	switch {
	case err == nil:
		return nil
	case isLog(r, found, opts):
		return guess{invalid.Errorf("%w; %s", err, toCombineDays), byDay(r, opts)}
	}
	opts.Gaps = timeseries.GapsZero
	return guess{err, opts}
}

// checkIrregular refuses uneven times, unless data.gaps says that the steps between them are just gaps.
func checkIrregular(r *records.Records, g *Grid, found spacing, opts timeseries.Options) error {
	rows, plausible := suspectRows(r, g, found), found.isPlausible(r)
	times := column.Gather(nil, rows, r.Axis.Keys.At)
	index, keeping := len(times)-1, 0.0
	if len(times) > 1 {
		index, _, keeping = calendar.Straggler(times, r.Axis.Kind == column.Steps)
	}
	oneOff := index >= 0 && keeping >= 0.8 && len(times) > 4
	if !oneOff && opts.Gaps != "" && (plausible || found.Share() >= 0.02) {
		return nil
	}
	if !oneOff && plausible {
		if err := checkSales(r, g, "; if the times are just irregular, "+toNumberRows); err != nil {
			return guessZeros(r, found, opts, err)
		}
	}
	row, advice := int(rows[max(index, 0)]), "the times are irregular, so no frequency fits"
	mended := opts
	mended.Frequency, mended.Gaps = timeseries.NoFrequency, ""
	switch {
	case oneOff:
		advice = "the times are irregular: this one is out of step with the rest, so correct it"
	case isLog(r, found, opts) || isDatedLog(r, found):
		advice, mended = advice+"; "+toCombineDays, byDay(r, opts)
	case plausible:
		advice += fmt.Sprintf("; set data.gaps if the data is %s with many rows absent", g.Frequency.Describe())
	case found.Unit == calendar.Microseconds:
		advice += "; set data.frequency and data.duplicates to combine the rows of each step"
	}
	if r.Axis.Place == nil && (r.Axis.Zoned() || r.Axis.Kind == column.Unix) {
		advice += "; set data.timezone if the times follow a local clock"
	}
	err := guess{r.ErrorAt(row, "column %q, at %s: %s; to use the times as they are, %s", r.TimeName(), r.Axis.TimeAt(row), advice, toNumberRows), mended}
	if oneOff && len(r.Groups.Keys) > 1 {
		return oddSeriesError{err, r.Groups.Of(row)}
	}
	return err
}

// suspectRows returns a row for each time of the series that is likeliest to make the panel irregular.
func suspectRows(r *records.Records, g *Grid, found spacing) []int32 {
	rows := r.VisibleRows(r.Longest())
	for group := 0; group < len(r.Groups.Keys) && found.Share() < 0.25; group++ {
		if t := column.Gather(nil, r.VisibleRows(group), g.value); len(t) > 2 && calendar.SpacingOf(found.Unit, t).GCD == found.GCD {
			rows = r.VisibleRows(group)
			break
		}
	}
	return slices.CompactFunc(slices.Clone(rows), func(a, b int32) bool { return r.Axis.Keys.At(int(a)) == r.Axis.Keys.At(int(b)) })
}

const toCombineDays = "to combine the rows of each day, set data.frequency to D and data.duplicates to sum or mean, " +
	"with data.gaps zero if a day without rows is 0, as plume init does"

// isLog reports whether the rows are events, each at a moment of its own, over enough days to forecast those.
func isLog(r *records.Records, found spacing, opts timeseries.Options) bool {
	const leastDays = 7
	if opts.Frequency != "" || found.Unit != calendar.Microseconds || found.IsRegular() && (found.GCD > civil.Minute || found.Fullness() > 0.5) {
		return false
	}
	// Readings that mostly keep one step are no log, whatever upsets the rest.
	times := column.Gather(nil, r.VisibleRows(r.Longest()), r.Axis.Keys.At)
	if len(times) < 2 {
		return false
	}
	usual, keeping := calendar.UsualStep(times), 0
	for i := 1; i < len(times); i++ {
		if abs(times[i]-times[i-1]-usual) <= usual/20 {
			keeping++
		}
	}
	if usual > civil.Minute && keeping*5 > len(times)*3 {
		return false
	}
	days := map[int64]bool{}
	for row := 0; row < r.Rows && len(days) < leastDays; row++ {
		if r.Axis.Keys.At(row) != column.Bad {
			days[civil.FloorDiv(r.Axis.Wall(row), civil.Day)] = true
		}
	}
	return len(days) == leastDays
}

// isDatedLog reports whether dates that are irregular in each series are those of events:
// a series has several rows on a day, or the series together have rows on most days.
func isDatedLog(r *records.Records, found spacing) bool {
	const leastDays = 7
	if found.Unit != calendar.Days && found.Unit != calendar.BusinessDays {
		return false
	}
	days, first, last := map[int64]bool{}, int64(math.MaxInt64), int64(math.MinInt64)
	for group := range r.Groups.Keys {
		for _, row := range r.VisibleRows(group) {
			day := civil.FloorDiv(r.Axis.Wall(int(row)), civil.Day)
			days[day], first, last = true, min(first, day), max(last, day)
		}
	}
	return len(days) >= leastDays && (r.Duplicates.Way == timeseries.DuplicatesSum || int64(len(days))*2 > last-first)
}

// byDay returns the options that combine a log's rows into days. Sales add up,
// and a day without any is 0. Readings, of which each is like the one before, do not.
func byDay(r *records.Records, opts timeseries.Options) timeseries.Options {
	var values []float64
	for _, row := range r.VisibleRows(r.Longest()) {
		if x := r.Targets[0].Values.At(int(row)); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	if opts.Frequency = "D"; !setting.Combines(opts.Duplicates) {
		opts.Duplicates = timeseries.DuplicatesSum
		if len(values) > 10 && stat.Correlation(values[1:], values[:len(values)-1], nil) > 0.6 {
			opts.Duplicates = timeseries.DuplicatesMean
		}
	}
	if opts.Duplicates == timeseries.DuplicatesSum {
		opts.Gaps = cmp.Or(opts.Gaps, timeseries.GapsZero)
	}
	return opts
}
