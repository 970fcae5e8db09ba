package data

import (
	"fmt"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
)

// applyZones turns wall clocks into instants, where the rows or the options give zones.
func (r *reader) applyZones() {
	a := &r.axis
	a.clock = a.sharedClock(a.Keys.At)
	if !a.zoned() && (a.place == nil || a.clock >= 0 && a.Kind != column.Unix) {
		return
	}
	for a.Offsets.Len() < r.rows {
		a.Offsets.Append(cell.NoOffset)
	}
	newestFirst, repeats := a.Keys.At(0) > a.Keys.At(r.rows-1), map[[2]int64]bool{}
	for row := range r.rows {
		if a.Keys.At(row) == column.Bad {
			continue
		}
		instant, second, problem := a.instantsOf(row)
		if problem != "" {
			a.spoil(row, problem)
			continue
		}
		// The hour that a clock change repeats is told apart by the order of the rows.
		if key := [2]int64{int64(r.groups.of(row)), instant}; instant != second {
			if repeats[key] != newestFirst {
				instant = second
			}
			repeats[key] = true
		}
		if a.Keys.Set(row, instant); a.place != nil {
			a.Offsets.Set(row, a.place.offsetAt(instant))
		}
	}
	a.clock = a.sharedClock(a.wall)
}

// instantsOf returns the one or two instants that a row's wall clock may mean, or why there is none.
func (a *axis) instantsOf(row int) (first, second int64, problem string) {
	wall, offset := a.Keys.At(row), a.Offsets.At(row)
	switch {
	case a.Kind == column.Unix:
		return wall, wall, ""
	case offset != cell.NoOffset:
		first = wall - int64(offset)*civil.Second
		return first, first, ""
	case a.place == nil:
		return 0, 0, "has no zone, though other times have one; set data.timezone"
	}
	first, second, exists := a.place.instants(wall)
	if !exists {
		problem = fmt.Sprintf("is skipped by the change of clocks in %s; correct the time or data.timezone", a.place.name)
	}
	return first, second, problem
}

func (a *axis) sharedClock(wall func(row int) int64) int64 {
	shared := int64(-1)
	for row := range a.Keys.Len() {
		if a.Keys.At(row) == column.Bad {
			continue
		}
		_, clock := civil.Split(wall(row))
		if shared >= 0 && clock != shared {
			return -1
		}
		shared = clock
	}
	return shared
}
