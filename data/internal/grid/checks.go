package grid

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/words"
)

// The grid may have maxSteps steps, and stepsForARow more for each row, but no more values than the limit on cells.
const (
	maxSteps     = 10_000_000
	stepsForARow = 100
)

// An oddSeriesError is a refusal that setting one group aside would mend.
type oddSeriesError struct {
	error
	group int
}

func (e oddSeriesError) Unwrap() error { return e.error }

// checkFarTime refuses a row or two that lie far from all others, as a mistyped year does.
func checkFarTime(r *records.Records, g *Grid) error {
	few, least := 2, int64(30)
	if r.Kept() < 8 { // so few rows show only a gross error
		few, least = 1, maxSteps
	}
	type timed struct {
		period int64
		row    int
	}
	f := g.Frequency
	var ends []timed
	for group := range r.Groups.Keys {
		rows := r.RowsOf(group)
		for i := 0; i < len(rows); i++ {
			if i == few+1 {
				i = max(i, len(rows)-few-1)
			}
			ends = append(ends, timed{f.Period(g.value(int(rows[i]))) / f.Stride(), int(rows[i])})
		}
	}
	if len(ends) < 2*few+2 {
		return nil
	}
	slices.SortFunc(ends, func(a, b timed) int { return int(max(-1, min(1, a.period-b.period))) })
	last := len(ends) - 1
	span := min(ends[last-few].period-ends[few].period+int64(2*few), 1<<56)
	far := max(least, 2*span)
	if g.Gaps != "" {
		far = max(least, 20*span)
	}
	for i := range few {
		for _, pair := range [][2]timed{{ends[i], ends[i+1]}, {ends[last-i], ends[last-i-1]}} {
			if gap := max(pair[0].period-pair[1].period, pair[1].period-pair[0].period); gap > far && (gap > 20*span || len(r.RowsOf(r.Groups.Of(pair[0].row))) > few) {
				row, otherwise := pair[0].row, ""
				if g.Gaps == "" && gap <= max(30, 20*span) {
					otherwise = ", or set data.gaps if the gap is real"
				}
				return oddSeriesError{group: r.Groups.Of(row), error: r.ErrorAt(row, "column %q: %s is %d steps (%s) from the nearest other time, %s; correct it or delete the row%s",
					r.TimeName(), r.Axis.TimeAt(row), gap, f.Describe(), r.Axis.TimeAt(pair[1].row), otherwise)}
			}
		}
	}
	return nil
}

// checkSales refuses small whole numbers with many absent rows and no zeros, until data.gaps is set.
func checkSales(r *records.Records, g *Grid, otherwise string) error {
	if g.Gaps != "" {
		return nil
	}
	var suspects []string
	absent, zeros, series := 0, 0, 0
	for group := range r.Groups.Keys {
		rows := r.VisibleRows(group)
		if len(rows) < 2 {
			continue
		}
		series += len(r.Targets)
		steps, filled := g.extent(rows)
		if gaps := steps - filled; gaps*10 >= steps {
			for target, numbers := range r.Targets {
				if small, n := smallCounts(&numbers.Values, rows); small {
					suspects, absent, zeros = append(suspects, r.IDOf(records.Key{Group: group, Target: target})), absent+gaps, zeros+n
				}
			}
		}
	}
	if absent < 5 || zeros*50 > absent || len(suspects)*20 < series {
		return nil
	}
	return r.Log.Errorf("%d steps have no row, yet the values of %s are small whole numbers and never 0, like sales with no row for a day without any; "+
		"set data.gaps to zero (--set data.gaps=zero) if an absent row means 0, or to missing if it means unknown%s", absent, words.ListFirst(suspects, 3), otherwise)
}

// smallCounts reports whether the rows hold whole numbers that are mostly small, and counts the zeros.
func smallCounts(values *column.Floats, rows []int32) (ok bool, zeros int) {
	small, known, least := 0, 0, math.Inf(1)
	for _, row := range rows {
		switch x := values.At(int(row)); {
		case math.IsNaN(x):
			continue
		case x != math.Trunc(x):
			return false, 0
		case x == 0:
			zeros++
		case x > 0 && x <= 30:
			small, least = small+1, min(least, x)
		}
		known++
	}
	return (small+zeros)*2 > known && least <= 10, zeros
}

func checkGridSize(r *records.Records, g *Grid) error {
	steps, widest := 0, 0
	for group, n := range g.Lengths {
		if steps += n; n-len(r.RowsOf(group)) > g.Lengths[widest]-len(r.RowsOf(widest)) {
			widest = group
		}
	}
	limit := min(maxSteps+stepsForARow*r.Kept(), r.MaxCells/(len(r.Targets)+len(r.Covariates)))
	if steps <= limit {
		return nil
	}
	rows := r.RowsOf(widest)
	row, widestGap := int(rows[len(rows)-1]), int64(0)
	for i := 1; i < len(rows); i++ {
		if gap := g.value(int(rows[i])) - g.value(int(rows[i-1])); gap > widestGap {
			row, widestGap = int(rows[i]), gap
		}
	}
	return invalid.TooLarge(r.ErrorAt(row, "column %q: the gaps, such as the one before %s, would spread %d rows over more than the limit of %d steps (%s); "+
		"correct the time, or set `frequency: none` to number the rows", r.TimeName(), r.Axis.TimeAt(row), r.Kept(), limit, g.Frequency.Describe()))
}
