package grid

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// chooseSchedule gives the grid its schedule, and returns the slots outside which rows are strays.
func chooseSchedule(r *records.Records, g *Grid, found spacing, irregular bool, opts timeseries.Options) (open calendar.Schedule, err error) {
	first := g.wall(int(r.VisibleRows(r.Longest())[0]))
	wanted := strings.ToLower(cmp.Or(opts.Schedule, timeseries.AutoSchedule))
	if opts.KeepSchedule && wanted == timeseries.AutoSchedule && (opts.Hints.Schedule == "" || opts.Hints.Schedule == timeseries.NoSchedule) {
		wanted = timeseries.NoSchedule
	}
	g.OwnHours = wanted == timeseries.AutoSchedule && g.Frequency.TakesSchedule()
	f, zeros := g.Frequency, opts.Gaps == timeseries.GapsZero
	switch {
	case setting.NamesSchedule(opts.Schedule):
		if f, err = within(f, opts.Schedule, first); err != nil {
			return open, &timeseries.OptionError{Key: "data.schedule", Problem: err.Error()}
		}
		if open = f.OpenSlots(); zeros {
			g.Hours, f = f.Schedule(), f.Unscheduled()
		}
	case g.OwnHours && !zeros && (!irregular || f.Unit() >= calendar.Days):
		f, open = detectSchedule(r, g, found, first, opts)
	}
	if g.periods != nil && open.IsZero() && f.Unit() == calendar.BusinessDays { // a weekend belongs to no period
		open = f.OpenSlots()
	}
	g.Frequency, g.byInstant = f, g.byInstant && f.Schedule().IsZero()
	return open, nil
}

func within(f calendar.Frequency, schedule string, wall int64) (calendar.Frequency, error) {
	hours, err := calendar.ParseHours(schedule)
	if err != nil {
		return f, err
	}
	return f.Within(hours, wall)
}

// detectSchedule returns the grid's frequency on the schedule that the rows show, or on the
// hinted one if they keep to that and show no narrower. It also returns the open slots, if any row may lie outside them.
func detectSchedule(r *records.Records, g *Grid, found spacing, first int64, opts timeseries.Options) (calendar.Frequency, calendar.Schedule) {
	f := g.Frequency
	hinted, err := within(f, opts.Hints.Schedule, first)
	hasHint := err == nil
	if hasHint && opts.KeepSchedule {
		return hinted, hinted.OpenSlots()
	}
	if !hasHint && found.Fullness() >= 1 && found.Frequency(0).SameStep(f) {
		return f, calendar.Schedule{}
	}
	presence := presenceOf(r, f, g.wall)
	if presence == nil {
		return f, calendar.Schedule{}
	}
	// A stray Saturday does not turn business days into another frequency.
	if earlier, err := calendar.ParseFrequency(cmp.Or(opts.Frequency, opts.Hints.Frequency)); err == nil && earlier.SameSlots(f) && earlier.Unit() == calendar.BusinessDays {
		// Where the user asked for them, neither do a few.
		if inside, strays := presence.Count(earlier.OpenSlots()); presence.Keeps(earlier.OpenSlots()) || opts.Frequency != "" && strays <= max(min(2, inside/10), inside/50) {
			f = earlier
		} else if opts.Frequency != "" { // the rows that do not fit are errors
			return f, calendar.Schedule{}
		}
	}
	if shown := f.On(presence.Schedule()); !opts.KeepSchedule && shown.StepsPerWeek() < f.StepsPerWeek() {
		f = shown
	}
	if hasHint && presence.Keeps(hinted.OpenSlots()) && hinted.StepsPerWeek() <= f.StepsPerWeek() {
		f = hinted
	}
	if _, strays := presence.Count(f.OpenSlots()); strays == 0 && !g.zoned && r.IsHistory(r.LastRow(func(int) bool { return true })) {
		return f, calendar.Schedule{} // spares a pass over the rows
	}
	return f, f.OpenSlots()
}

// presenceOf records the slots of f that have a row up to the last value. It is nil
// if the rows can show no schedule, as when they are not all at the same point of their slots.
func presenceOf(r *records.Records, f calendar.Frequency, wall func(row int) int64) *calendar.Presence {
	last := r.LastRow(r.IsHistory)
	if last < 0 {
		return nil
	}
	first := wall(last)
	for group := range r.Groups.Keys {
		if rows := r.VisibleRows(group); len(rows) > 0 {
			first = min(first, wall(int(rows[0])))
		}
	}
	presence := calendar.NewPresence(f, first, wall(last), r.Kept())
	withinDay, step := f.Unit() == calendar.Microseconds, f.Count()
	for group := 0; group < len(r.Groups.Keys) && presence != nil; group++ {
		for _, row := range r.VisibleRows(group) {
			at := wall(int(row))
			if withinDay && (at-first)%step != 0 {
				return nil
			}
			presence.Add(at)
		}
	}
	return presence
}

// dropStrays leaves out the rows in closed slots, and names those that have a value. Since a
// schedule follows the wall clock, the second pass through an hour that it repeats is closed too.
func dropStrays(r *records.Records, g *Grid, open calendar.Schedule) {
	if open.IsZero() {
		return
	}
	var named []string
	strays, latest := 0, -1
	r.Keep(func(group, row int) bool {
		repeated := g.zoned && g.Hours.IsZero() && latest >= 0 && r.Groups.Of(latest) == group && r.Axis.Wall(row) <= r.Axis.Wall(latest) && r.Axis.Keys.At(row) > r.Axis.Keys.At(latest)
		if open.IsOpen(g.wall(row)) && !repeated {
			latest = row
			return true
		}
		if r.IsHistory(row) {
			if strays++; strays <= 3 {
				named = append(named, fmt.Sprintf("%s (line %d)", r.Axis.TimeAt(row), r.Line(row)))
			}
		}
		return false
	})
	if strays > len(named) {
		named = append(named, fmt.Sprintf("and %d more", strays-len(named)))
	}
	if strays > 0 {
		r.Log.Warnf("rows outside the schedule, %s, were left out: %s; set data.schedule if they belong", open, strings.Join(named, ", "))
	}
}
