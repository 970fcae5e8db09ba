package grid

import (
	"slices"
	"time"

	"github.com/plume-forecast/plume/data/internal/axis"
	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/timeseries"
)

// snapJitter moves times that are all a little off a grid onto it, as a scraper's are, and reports
// whether it did. Each series keeps its own place in the step, such as 17 seconds past the minute.
func snapJitter(r *records.Records, found spacing, opts timeseries.Options) bool {
	step := jitterStep(r, found, opts)
	if step == 0 {
		return false
	}
	centres, widest, far, rows := make([]int64, len(r.Groups.Keys)), int64(0), 0, 0
	for group := range centres {
		visible := r.VisibleRows(group)
		if len(visible) == 0 {
			continue
		}
		centres[group] = centreOf(r.Axis, visible, step)
		for i, row := range visible {
			miss := abs(offStep(r.Axis.Wall(int(row))-centres[group], step))
			if miss > step/4 || i > 0 && crowded(r.Axis, int(visible[i-1]), int(row), step) {
				return false
			}
			if rows++; miss > step/10 {
				far++
			}
			widest = max(widest, miss)
		}
	}
	if far*20 > rows || widest == 0 {
		return false
	}
	for group, centre := range centres {
		phase := roundPhase(offStep(centre, step), step, widest)
		for _, row := range r.RowsOf(group) {
			r.Move(int(row), offStep(phase-centre, step)-offStep(r.Axis.Wall(int(row))-centre, step))
		}
	}
	r.Axis.FindClock(r.Axis.Wall)
	r.Log.Notef("the times are up to %s off their steps, and were moved onto them", time.Duration(widest)*time.Microsecond)
	return true
}

// jitterStep returns the step in microseconds that the times may be straying from, or 0.
func jitterStep(r *records.Records, found spacing, opts timeseries.Options) int64 {
	if r.Axis.Clock >= 0 || r.Axis.Kind != column.Calendar && r.Axis.Kind != column.Unix {
		return 0
	}
	if given, err := calendar.ParseFrequency(opts.Frequency); err == nil {
		if given.Unit() != calendar.Microseconds || found.fits(given) {
			return 0
		}
		return given.Count()
	}
	times := column.Gather(nil, r.VisibleRows(r.Longest()), r.Axis.Keys.At)
	hint, err := calendar.ParseFrequency(opts.Hints.Frequency)
	switch {
	case len(times) < 5 && err == nil && hint.Unit() == calendar.Microseconds && !found.fits(hint):
		return hint.Count()
	case len(times) < 5 || found.IsRegular():
		return 0
	}
	return calendar.UsualStep(times)
}

// offStep returns how far a distance is from the nearest whole number of steps.
func offStep(distance, step int64) int64 { return civil.Mod(distance+step/2, step) - step/2 }

// centreOf returns a time around whose steps a series' first rows scatter.
func centreOf(a *axis.Axis, rows []int32, step int64) int64 {
	first, misses := a.Wall(int(rows[0])), []int64{}
	for _, row := range rows[:min(len(rows), 1000)] {
		misses = append(misses, offStep(a.Wall(int(row))-first, step))
	}
	slices.Sort(misses)
	return first + misses[len(misses)/2]
}

// crowded reports whether two different times would fall on one step.
func crowded(a *axis.Axis, earlier, later int, step int64) bool {
	distance := a.Keys.At(later) - a.Keys.At(earlier)
	return distance > 0 && distance <= step/2
}

// roundPhase returns the round place in a step that is near a series' own: its start, if the scatter allows.
func roundPhase(phase, step, scatter int64) int64 {
	if abs(phase) <= 2*scatter {
		return 0
	}
	for _, unit := range []int64{civil.Minute, civil.Second, civil.Millisecond} {
		if step >= 5*unit && step%unit == 0 {
			return phase - offStep(phase, unit)
		}
	}
	return phase
}
