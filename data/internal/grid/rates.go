package grid

import (
	"cmp"
	"fmt"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// checkRates names a series that has a faster frequency of its own than most others have, which makes the panel look irregular.
func checkRates(r *records.Records, found spacing, opts timeseries.Options) error {
	if opts.Gaps != "" && found.isPlausible(r) { // the others' absent rows are then gaps
		return nil
	}
	own, counts, usual := make([]spacing, len(r.Groups.Keys)), map[calendar.Frequency]int{}, calendar.Frequency{}
	for group := range own {
		if own[group] = measureBy(r, group, group+1, found.byInstant); own[group].Share() > 0.5 {
			f := own[group].Frequency(r.Axis.Decimals)
			if counts[f]++; counts[f] > counts[usual] {
				usual = f
			}
		}
		own[group].units = nil
	}
	for group := 0; group < len(own) && counts[usual]*2 > len(own); group++ {
		f := own[group].Frequency(r.Axis.Decimals)
		if own[group].Diffs < 3 || own[group].Share() <= 0.5 || cmp.Or(cmp.Compare(f.Duration(), usual.Duration()), cmp.Compare(f.Count(), usual.Count())) >= 0 {
			continue
		}
		advice := "leave it out"
		mended := opts
		if mended.Frequency = timeseries.NoFrequency; usual.Unit() != calendar.Numbers {
			advice += fmt.Sprintf(", or set data.frequency to %s and data.duplicates to mean, sum or last to combine its rows", usual)
			if mended.Frequency = usual.String(); !setting.Combines(opts.Duplicates) {
				mended.Duplicates = timeseries.DuplicatesMean
			}
		}
		err := r.ErrorAt(int(r.VisibleRows(group)[1]), "%s is %s, but most series are %s; %s", r.Subject(group), f.Describe(), usual.Describe(), advice)
		return oddSeriesError{guess{err, mended}, group}
	}
	return nil
}

// checkSlowSeries names the series that never have two successive steps, and so may be of another frequency.
// If they are the most, a faster series with many rows has set the frequency, unless the options did.
func checkSlowSeries(r *records.Records, g *Grid, found spacing, settled bool, opts timeseries.Options) error {
	if g.Gaps != "" || !g.Frequency.Schedule().IsZero() {
		return nil
	}
	var slow []string
	for group, steps := range g.Lengths {
		rows, f := r.RowsOf(group), g.Frequency
		if len(rows) >= 6 && steps >= 2*len(rows)-1 {
			if t := calendar.SpacingOf(f.Unit(), column.Gather(nil, rows, g.value)); t.Least > f.Count() {
				slow = append(slow, r.IDOf(records.Key{Group: group}))
			}
		}
	}
	if !settled && 2*len(slow) > len(g.Lengths) {
		if err := checkRates(r, found, opts); err != nil {
			return err
		}
	}
	if len(slow) > 0 {
		r.Log.Warnf("the frequency is %s, but no two successive steps have rows in %s; if those are of a slower frequency, forecast them apart",
			g.Frequency.Describe(), words.ListFirst(slow, 5))
	}
	return nil
}
