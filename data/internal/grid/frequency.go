package grid

import (
	"github.com/plume-forecast/plume/data/internal/axis"
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// spacing is how the visible rows are spaced, in the unit that suits them best.
type spacing struct {
	calendar.Spacing
	units     *calendar.Detector
	byInstant bool
}

func measure(r *records.Records) spacing {
	s := measureBy(r, 0, len(r.Groups.Keys), r.Axis.Zoned())
	if s.byInstant && !s.IsRegular() { // such as 00:00, 06:00, 12:00 and 18:00, summer and winter
		if onWall := measureBy(r, 0, len(r.Groups.Keys), false); onWall.IsRegular() {
			return onWall
		}
	}
	return s
}

// measureBy measures the groups from first up to but not including end.
func measureBy(r *records.Records, first, end int, byInstant bool) spacing {
	d := calendar.NewDetector(r.Axis.Kind == column.Steps)
	var walls, instants []int64
	for group := first; group < end; group++ {
		rows := r.VisibleRows(group)
		if walls = column.Gather(walls, rows, r.Axis.Wall); byInstant {
			instants = column.Gather(instants, rows, r.Axis.Keys.At)
			d.Add(walls, instants)
		} else {
			d.Add(walls, walls)
		}
	}
	return spacing{d.Best(), d, byInstant}
}

// fits reports whether all the times are steps of f.
func (s spacing) fits(f calendar.Frequency) bool {
	t := s.units.In(f.Unit())
	return !t.Failed && t.GCD%f.Count() == 0
}

// suits reports whether the times lie on an earlier file's frequency, and do not show a slower one.
func (s spacing) suits(hint calendar.Frequency, gaps timeseries.Gaps) bool {
	t := s.units.In(hint.Unit())
	return s.fits(hint) && (t.Diffs < 3 || t.Least == hint.Count() || gaps == timeseries.GapsZero && t.GCD == hint.Count())
}

// isPlausible reports whether irregular times may yet be steps with many gaps.
func (s spacing) isPlausible(r *records.Records) bool {
	return s.Share() >= 0.25 || s.Unit >= calendar.Days || s.Unit == calendar.Numbers && r.Axis.Decimals == 0
}

// chooseFrequency starts a grid. It also reports whether the options, not the times, settled its frequency.
func chooseFrequency(r *records.Records, found spacing, opts timeseries.Options) (g *Grid, settled bool, err error) {
	g = &Grid{Gaps: opts.Gaps, axis: r.Axis, distinct: !r.HasTies()}
	rows, f := r.VisibleRows(r.Longest()), found.Frequency(r.Axis.Decimals)
	first := r.Axis.TimeAt(int(rows[0]))
	given, givenErr := calendar.ParseFrequency(opts.Frequency)
	hint, hintErr := calendar.ParseFrequency(opts.Hints.Frequency)
	switch {
	case givenErr == nil && (given.Unit() == calendar.Numbers) != first.IsNumber():
		return nil, false, r.Log.Errorf("data.frequency is %s, which does not suit times such as %s; leave it out, and set data.season if you know it", given, first)
	case givenErr == nil:
		f, settled = inAxisDecimals(r.Axis, given), true
		if setting.Combines(r.Duplicates.Way) && f.Unit() != calendar.Numbers && !found.fits(f) {
			g.periods = newPeriods(f, opts.Frequency)
		}
	case hintErr == nil && found.suits(inAxisDecimals(r.Axis, hint.Unscheduled()), opts.Gaps):
		f, settled = inAxisDecimals(r.Axis, hint.Unscheduled()), true
	case found.Diffs == 0:
		f = assumeFrequency(r)
	}
	// Periods longer than an hour are not all equally long when the clocks change.
	g.zoned = found.byInstant && f.Unit() == calendar.Microseconds && (g.periods == nil || civil.Hour%f.Count() == 0)
	g.byInstant = g.zoned
	g.Frequency, _ = f.AnchoredTo(column.Gather(nil, rows[:min(len(rows), 1000)], g.wall))
	return g, settled, nil
}

// inAxisDecimals gives a distance between step numbers as many decimals as the step numbers have, or them as many as it.
func inAxisDecimals(a *axis.Axis, f calendar.Frequency) calendar.Frequency {
	if f.Unit() != calendar.Numbers || a.Kind != column.Steps {
		return f
	}
	if from := a.Decimals; f.Decimals() > from {
		for row := range a.Keys.Edit() {
			if key := a.Keys.At(row); key != column.Bad {
				a.Keys.Set(row, calendar.Rescale(key, from, f.Decimals()))
			}
		}
		a.Decimals = f.Decimals()
	}
	return calendar.EveryNumber(calendar.Rescale(f.Count(), f.Decimals(), a.Decimals), a.Decimals)
}

// assumeFrequency goes by how the times are written, when no series has two.
func assumeFrequency(r *records.Records) calendar.Frequency {
	f := calendar.Every(civil.Hour, calendar.Microseconds)
	switch a := r.Axis; {
	case a.Kind == column.Steps:
		return inAxisDecimals(a, calendar.Frequency{})
	case a.Months > 0:
		return calendar.Spacing{Unit: calendar.Months, GCD: int64(a.Months)}.Frequency(0)
	case a.Clock == 0:
		f = calendar.Every(1, calendar.Days)
	}
	r.Log.Warnf("no series has two times, so the frequency is taken to be %s; set data.frequency if it is not", f.Describe())
	return f
}

// typicalFrequency returns the frequency, or for uneven times the median step.
func typicalFrequency(r *records.Records, opts timeseries.Options) calendar.Frequency {
	if given, err := calendar.ParseFrequency(opts.Frequency); err == nil {
		return given
	}
	return measure(r).Typical(column.Gather(nil, r.VisibleRows(r.Longest()), r.Axis.Wall), r.Axis.Decimals)
}

func abs(n int64) int64 { return max(n, -n) }
