package records

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/load"
)

// visibility returns the test for the rows whose cells of a covariate may be seen.
func visibility(r *Records, c *load.Covariate) func(row int) bool {
	if c.Role == load.Past || !r.HasFutureRows() {
		return r.Axis.Visible
	}
	return func(int) bool { return true }
}

// classify makes a covariate categorical if it has at least as many distinct words as distinct numbers.
func classify(r *Records, c *load.Covariate, categorical []string) error {
	hinted := slices.Contains(categorical, c.Name) || slices.Contains(r.Roles.ID, c.Index)
	if c.Index < 0 || c.Role == load.Available || c.Labels == nil && !hinted && !c.Numbers.IsWordy() {
		return nil
	}
	if c.Labels == nil {
		return r.Log.Errorf("column %q has more than the limit of %d categories; leave it out, or group its values", c.Name, load.MaxCategories)
	}
	counts, visible := make([]int, len(c.Labels.Names)), visibility(r, c)
	for row := range r.Rows {
		if visible(row) {
			counts[c.Labels.Codes.At(row)]++
		}
	}
	categories, words, numbers := []string{}, 0, 0
	for code, name := range c.Labels.Names {
		// A column of events is empty on ordinary days, which is a category too.
		if counts[code] == 0 || name == "" && (c.Role != load.Future || counts[code]*5 < r.Rows) {
			continue
		}
		categories = append(categories, name)
		if _, class := cell.Number(load.TruthAsNumber(name)); class.IsNumber() {
			numbers++
		} else if class == cell.Text {
			words++
		}
	}
	slices.Sort(categories)
	ticked := len(categories) == 2 && categories[0] == "" && load.TruthAsNumber(categories[1]) == "1" // 1 marks an event
	if hinted || ticked || words > 0 && words >= numbers {
		c.Categories, c.Codes = categories, column.CodesIn(categories, c.Labels.Names)
	}
	return nil
}

// StaticValue returns a group's one value of a covariate. Rows after the as-of time count only if no earlier row has one.
func (r *Records) StaticValue(c *load.Covariate, rows []int32) (float64, error) {
	value, from := math.NaN(), -1
	for _, row := range rows {
		switch x := c.At(int(row)); {
		case from >= 0 && !r.Axis.Visible(int(row)):
			return value, nil
		case math.IsNaN(x) || x == value:
		case from < 0:
			value, from = x, int(row)
		default:
			return value, r.FaultAt(int(row), "column %q is static, but %s has another value on line %d; list it under data.past or data.future if it changes",
				c.Name, r.Subject(r.Groups.Of(from)), r.Line(from))
		}
	}
	return value, nil
}
