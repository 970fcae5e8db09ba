package records

import (
	"math"
	"strconv"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/timeseries"
)

// maskNines masks the past cells in which a feed wrote a code such as -999 for no value. Each cell
// is judged by the earlier ones of its series alone, so a backtest sees what the cut file would give.
func maskNines(r *Records) {
	for target, numbers := range r.Targets {
		maskCodes(r, r.Sample.Names[r.Roles.Target[target]], &numbers.Values, true)
	}
	for _, c := range r.Covariates {
		if c.Index >= 0 && c.Categories == nil && (c.Role == load.Past || c.Role == load.Future) {
			maskCodes(r, c.Name, &c.Numbers.Values, false)
		}
	}
}

// IsCode reports whether a row's target was masked as a code.
func (r *Records) IsCode(target, row int) bool {
	return r.Targets[target].IsFilled(row) && math.IsNaN(r.Targets[target].Values.At(row))
}

func maskCodes(r *Records, name string, values *column.Floats, isTarget bool) {
	start := 0
	for start < r.Rows && !timeseries.IsNines(values.At(start)) {
		start++
	}
	if start == r.Rows {
		return
	}
	count, first, code := 0, r.Rows, 0.0
	for group := range r.Groups.Keys {
		past := earlierValues{low: math.Inf(1), high: math.Inf(-1), isTarget: isTarget}
		for _, row := range r.VisibleRows(group) {
			if x := values.At(int(row)); !math.IsNaN(x) && r.HasTarget(int(row)) && past.addIsCode(x) {
				if count++; int(row) < first {
					first, code = int(row), x
				}
				values.Set(int(row), math.NaN())
			}
		}
	}
	if count > 0 {
		r.HasCodes = r.HasCodes || isTarget
		r.Log.Warnf("column %q: %s on line %d is taken for a missing value (%d in all), since it is all nines and unlike the values before it",
			name, strconv.FormatFloat(code, 'f', -1, 64), r.Line(first), count)
	}
}

// earlierValues sums up a series so far.
type earlierValues struct {
	low, high     float64 // of those that are not all nines
	others, nines int
	isTarget      bool
}

// addIsCode takes the next value, and reports whether it is a code.
func (e *earlierValues) addIsCode(x float64) bool {
	if !timeseries.IsNines(x) {
		e.low, e.high, e.others = min(e.low, x), max(e.high, x), e.others+1
		return false
	}
	e.nines++
	size := max(e.high-e.low, -e.low, e.high)
	far := e.others == 0 || max(e.low-x, x-e.high) > 2*size || x < 0 && e.low >= 0
	if x < -99 || x >= 999_999 {
		return far
	}
	// The likes of 9999 may be real: it is a price if most rows have it, or if a covariate starts with it.
	return far && e.nines <= e.others+1 && (e.isTarget || size > 0)
}
