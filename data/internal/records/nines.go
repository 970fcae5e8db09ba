package records

import (
	"math"

	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/timeseries"
)

// maskNines masks the past cells of covariates in which a feed wrote a code such as -999 for no
// value. One of them would flatten the covariate's effect, and make any future value look usual.
func maskNines(r *Records) {
	for _, c := range r.Covariates {
		if c.Index < 0 || c.Categories != nil || c.Role != load.Past && c.Role != load.Future {
			continue
		}
		count, first, code := 0, r.Rows, 0.0
		for group := range r.Groups.Keys {
			for _, row := range codedRows(r, c, r.VisibleRows(group)) {
				if count++; row < first {
					first, code = row, c.At(row)
				}
				c.Numbers.Values.Set(row, math.NaN())
			}
		}
		if count > 0 {
			r.Log.Warnf("column %q: %v on line %d is taken for a missing value (%d in all), since it is all nines and far from the rest",
				c.Name, code, r.Line(first), count)
		}
	}
}

// codedRows returns a series' past rows whose value is all nines, and more than twice the width or
// the size of its other values outside them. What most rows hold is no code.
func codedRows(r *Records, c *load.Covariate, rows []int32) (coded []int) {
	low, high := math.Inf(1), math.Inf(-1)
	var nines []int
	others := 0
	for _, row := range rows {
		switch x := c.At(int(row)); {
		case math.IsNaN(x) || !r.HasTarget(int(row)):
		case timeseries.IsNines(x):
			nines = append(nines, int(row))
		default:
			low, high, others = min(low, x), max(high, x), others+1
		}
	}
	for _, row := range nines {
		if len(nines) < others && timeseries.IsCode(c.At(row), low, high) {
			coded = append(coded, row)
		}
	}
	return coded
}
