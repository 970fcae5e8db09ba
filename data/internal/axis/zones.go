package axis

import (
	"fmt"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/internal/column"
)

// applyZones turns wall clocks into instants, where the rows or the options give zones.
func (a *Axis) applyZones(groups column.Grouping) {
	rows := a.Keys.Len()
	a.FindClock(a.Keys.At)
	if !a.Zoned() && (a.Place == nil || a.Clock >= 0 && a.Kind != column.Unix) {
		return
	}
	for a.Offsets.Len() < rows {
		a.Offsets.Append(cell.NoOffset)
	}
	newestFirst, repeats := a.Keys.At(0) > a.Keys.At(rows-1), map[[2]int64]bool{}
	for row := range a.Keys.Edit() {
		if a.Keys.At(row) == column.Bad {
			continue
		}
		instant, second, problem := a.instantsOf(row)
		if problem != "" {
			a.spoil(row, problem)
			continue
		}
		// The hour that a clock change repeats is told apart by the order of the rows.
		if key := [2]int64{int64(groups.Of(row)), instant}; instant != second {
			if repeats[key] != newestFirst {
				instant = second
			}
			repeats[key] = true
		}
		a.Keys.Set(row, instant)
	}
	if a.Place != nil {
		for row := range a.Offsets.Edit() {
			if instant := a.Keys.At(row); instant != column.Bad {
				a.Offsets.Set(row, a.Place.OffsetAt(instant))
			}
		}
	}
	a.FindClock(a.Wall)
}

// instantsOf returns the one or two instants that a row's wall clock may mean, or why there is none.
func (a *Axis) instantsOf(row int) (first, second int64, problem string) {
	wall, offset := a.Keys.At(row), a.Offsets.At(row)
	switch {
	case a.Kind == column.Unix:
		return wall, wall, ""
	case offset != cell.NoOffset:
		first = wall - int64(offset)*civil.Second
		return first, first, ""
	case a.Place == nil:
		return 0, 0, "has no zone, though other times have one; set data.timezone"
	}
	first, second, exists := a.Place.Instants(wall)
	if !exists {
		problem = fmt.Sprintf("is skipped by the change of clocks in %s; correct the time or data.timezone", a.Place.Name())
	}
	return first, second, problem
}

func (a *Axis) spoil(row int, reason string) {
	if len(a.Reasons) < 10_000 {
		a.Reasons[row] = reason
	}
	a.Keys.Set(row, column.Bad)
}
