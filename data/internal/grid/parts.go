package grid

import (
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
	"github.com/plume-forecast/plume/data/timeseries"
)

// An end is the first or the last of some times, as the direction in which none follows.
type end int64

const (
	head end = -1
	tail end = 1
)

// dropPartPeriods leaves out of the sums a first or last period that the rows cover only in part.
// A series with a row at nearly every step of its own is judged by itself, and the rest with the panel.
func dropPartPeriods(r *records.Records, g *Grid, fine calendar.Frequency, isLog bool) {
	reachesOn := func(wall int64, e end) bool {
		return g.periods.label(fine.ValueIn(fine.Period(wall)+int64(e)*fine.Stride())) == g.periods.label(wall)
	}
	parts := map[end]int64{}
	for e, wall := range endsOf(r) {
		unit := min(int64(g.Frequency.Duration()/time.Microsecond), civil.Day)
		if (!isLog || g.Frequency.Duration() > 36*time.Hour) && reachesOn(wall, e) || isLog && stopsEarly(r, wall, e, unit) {
			parts[e] = g.periods.label(wall)
		}
	}
	dropped, opening := map[int64]bool{}, make([]int, len(r.Groups.Keys))
	var rows []int32
	for group := range r.Groups.Keys {
		for _, numbers := range r.Targets {
			rows = slices.DeleteFunc(append(rows[:0], r.VisibleRows(group)...), func(row int32) bool { return !numbers.IsFilled(int(row)) })
			if len(rows) == 0 {
				continue
			}
			own := !isLog && g.Gaps != timeseries.GapsZero && isDense(r, rows, fine)
			for e, row := range map[end]int32{head: rows[0], tail: rows[len(rows)-1]} {
				label := g.wall(int(row))
				if part, ok := parts[e]; ok && part == label || own && reachesOn(r.Axis.Wall(int(row)), e) {
					dropped[label] = true
					clearPeriod(g, numbers, rows, label)
				}
			}
		}
		opening[group] = openingRows(r, g, group, dropped)
	}
	r.Keep(func(group, _ int) bool {
		opening[group]--
		return opening[group] < 0
	})
	noteParts(r, g, slices.Sorted(maps.Keys(dropped)))
}

func clearPeriod(g *Grid, numbers *column.Numbers, rows []int32, label int64) {
	first := sort.Search(len(rows), func(i int) bool { return g.wall(int(rows[i])) >= label })
	for _, row := range rows[first:] {
		if g.wall(int(row)) != label {
			break
		}
		numbers.Clear(int(row))
	}
}

// openingRows counts the rows of a group's first period, if that was dropped, has no value left, and is not its only one.
func openingRows(r *records.Records, g *Grid, group int, dropped map[int64]bool) int {
	rows := r.RowsOf(group)
	if len(rows) == 0 || !dropped[g.wall(int(rows[0]))] {
		return 0
	}
	n := slices.IndexFunc(rows, func(row int32) bool { return g.wall(int(row)) != g.wall(int(rows[0])) })
	if n < 0 || slices.ContainsFunc(rows[:n], func(row int32) bool { return r.HasTarget(int(row)) }) {
		return 0
	}
	return n
}

func noteParts(r *records.Records, g *Grid, labels []int64) {
	var names []string
	for _, label := range labels {
		notation := calendar.AsDate
		if g.Frequency.Unit() == calendar.Microseconds {
			notation = calendar.AsClock
		}
		names = append(names, calendar.NewTime(label, 0, notation, 0).String())
	}
	if len(names) > 0 {
		r.Log.Warnf("a part period at either end of a series is left out of the sums: %s", words.ListFirst(names, 5))
	}
}

// endsOf returns the times of the panel's first and last values, on the wall clock.
func endsOf(r *records.Records) map[end]int64 {
	last := r.LastRow(r.IsHistory)
	if last < 0 {
		return nil
	}
	first := r.Axis.Wall(last)
	for group := range r.Groups.Keys {
		rows := r.RowsOf(group)
		if i := slices.IndexFunc(rows, func(row int32) bool { return r.IsHistory(int(row)) }); i >= 0 {
			first = min(first, r.Axis.Wall(int(rows[i])))
		}
	}
	return map[end]int64{head: first, tail: r.Axis.Wall(last)}
}

// fineFrequency returns the rows' own frequency and schedule. For a log, which has none within the day, it returns its days.
func fineFrequency(r *records.Records, found spacing) (fine calendar.Frequency, isLog bool) {
	scheduled := func(f calendar.Frequency) calendar.Frequency {
		if presence := presenceOf(r, f, r.Axis.Wall); presence != nil {
			return f.On(presence.Usual())
		}
		return f
	}
	rows := r.VisibleRows(r.Longest())
	fine, _ = found.Frequency(0).AnchoredTo(column.Gather(nil, rows, r.Axis.Wall))
	if fine = scheduled(fine); fine.Unit() >= calendar.Days || isDense(r, rows, fine) {
		return fine, false
	}
	return scheduled(calendar.Every(1, calendar.Days)), true
}

// isDense reports whether nine in ten of f's steps, from the first of some rows to the last, have one.
func isDense(r *records.Records, rows []int32, f calendar.Frequency) bool {
	steps, filled := (&Grid{Frequency: f, axis: r.Axis}).extent(rows)
	return filled*10 >= steps*9
}

// stopsEarly reports whether a log ends, or begins, well inside a day or a shorter unit: where the
// same unit of other weeks has several events beyond that point, or where every other unit has some.
func stopsEarly(r *records.Records, wall int64, e end, unit int64) bool {
	const reach, several, many, material = 56 * civil.Day, 4, 19, 0.05
	var times []int64
	for group := range r.Groups.Keys {
		for _, row := range r.RowsOf(group) {
			if at := r.Axis.Wall(int(row)); abs(at-wall) < reach && r.IsHistory(int(row)) {
				times = append(times, at)
			}
		}
	}
	slices.Sort(times)
	own := wall - civil.Mod(wall, unit)
	all, weekly := beyond{units: map[int64]int{}}, beyond{units: map[int64]int{}}
	for _, at := range slices.Compact(times) {
		if start := at - civil.Mod(at, unit); start != own {
			isBeyond := int64(e)*(at-start-(wall-own)) > 0
			if all.add(start, isBeyond); (start-own)%(7*civil.Day) == 0 {
				weekly.add(start, isBeyond)
			}
		}
	}
	if len(weekly.units) < 2 {
		weekly = all
	}
	always := len(all.units) >= many && !slices.Contains(slices.Collect(maps.Values(all.units)), 0)
	return len(weekly.units) >= 2 && float64(weekly.events) >= material*float64(weekly.total) && (always || weekly.events >= several*len(weekly.units))
}

// beyond counts the events of some units that lie beyond a point in each.
type beyond struct {
	units         map[int64]int // by start
	events, total int
}

func (b *beyond) add(start int64, isBeyond bool) {
	n := 0
	if isBeyond {
		n = 1
	}
	b.units[start], b.events, b.total = b.units[start]+n, b.events+n, b.total+1
}
