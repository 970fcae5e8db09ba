package grid

import (
	"time"

	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/setting"
	"github.com/plume-forecast/plume/data/timeseries"
)

// driftStep returns the step that nearly all the rows keep from one to the next while their small
// errors add up, as those of a logger do that sleeps between readings. It is 0 if they do not drift.
func driftStep(r *records.Records, found spacing, opts timeseries.Options) int64 {
	step := jitterStep(r, found, opts)
	if step == 0 || step >= civil.Day {
		return 0
	}
	near, distances, widest := 0, 0, int64(0)
	for group := range r.Groups.Keys {
		rows, drift := r.VisibleRows(group), int64(0)
		for i := 1; i < len(rows); i++ {
			distance := r.Axis.Keys.At(int(rows[i])) - r.Axis.Keys.At(int(rows[i-1]))
			if distance > 0 {
				distances++
			}
			if abs(distance-step) <= step/20 {
				near, drift = near+1, drift+distance-step
				widest = max(widest, abs(drift))
			}
		}
	}
	if near*10 < distances*9 || widest <= step/10 {
		return 0
	}
	return step
}

// snapDrift moves drifting times onto their grid, and reports whether it did. A slow clock leaves
// a step without a row now and then. A fast one would put two rows on a step, which needs data.duplicates.
func snapDrift(r *records.Records, found spacing, opts timeseries.Options) bool {
	if opts.Frequency != "" && setting.Combines(opts.Duplicates) { // the rows are combined by period
		return false
	}
	step := driftStep(r, found, opts)
	if step == 0 {
		return false
	}
	widest := int64(0)
	for group := range r.Groups.Keys {
		rows := r.VisibleRows(group)
		misses := driftMisses(r, rows, step)
		for i, miss := range misses {
			if i > 0 {
				if distance := r.Axis.Keys.At(int(rows[i])) - r.Axis.Keys.At(int(rows[i-1])); distance > 0 && distance <= miss-misses[i-1] {
					return false
				}
			}
			widest = max(widest, abs(miss))
		}
	}
	for group := range r.Groups.Keys {
		rows := r.RowsOf(group)
		for i, miss := range driftMisses(r, rows, step) {
			r.Move(int(rows[i]), -miss)
		}
	}
	r.Axis.FindClock(r.Axis.Wall)
	r.Log.Notef("the times drift from steps of %s, and were moved onto them by up to %s",
		time.Duration(step)*time.Microsecond, time.Duration(widest)*time.Microsecond)
	return true
}

// driftMisses returns how late each row is for its step. A row follows on from the one before
// until it is well past half-way to another step, so that scatter about that point cannot toss rows to and fro.
func driftMisses(r *records.Records, rows []int32, step int64) []int64 {
	misses, previous := make([]int64, len(rows)), int64(0)
	for i, row := range rows {
		misses[i] = previous + offStep(r.Axis.Wall(int(row))-previous, step)
		if abs(misses[i]) > step*3/4 {
			misses[i] = offStep(misses[i], step)
		}
		previous = misses[i]
	}
	return misses
}
