package data

import (
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
)

const maxCategories = 100_000

// A covariateColumn is kept both as numbers and as labels until the whole of it shows which it is.
type covariateColumn struct {
	Covariate
	role    Role
	index   int // in the table, or -1 if only the second file has it
	numbers column.Numbers
	labels  *column.Labels // nil once there are too many
	codes   []float64      // by label, its index in Categories
}

func (r *reader) makeCovariates() error {
	for _, list := range []struct {
		role  Role
		names []string
	}{{RolePast, r.opts.Past}, {RoleFuture, r.opts.Future}, {RoleStatic, r.opts.Static}} {
		for _, name := range list.names {
			c := &covariateColumn{Covariate: Covariate{Name: name}, role: list.role, index: r.roles.Covariates[len(r.covariates)], labels: &column.Labels{}}
			if c.index < 0 && !r.isPlan && (list.role != RoleFuture || r.opts.FuturePath == "") {
				return r.errorf("%s", r.sample.Missing("data."+string(list.role), name))
			}
			r.covariates = append(r.covariates, c)
		}
	}
	return nil
}

func (c *covariateColumn) add(text string) {
	if c.labels != nil {
		if c.labels.Add(text); len(c.labels.Names) > maxCategories {
			c.labels = nil
		}
	}
	c.numbers.Add(truthAsNumber(text))
}

func truthAsNumber(text string) string {
	switch {
	case len(text) == 4 && strings.EqualFold(text, "true"):
		return "1"
	case len(text) == 5 && strings.EqualFold(text, "false"):
		return "0"
	}
	return text
}

func (c *covariateColumn) at(row int) float64 {
	switch {
	case c.index < 0:
		return math.NaN()
	case c.Categories != nil:
		return c.codes[c.labels.Codes.At(row)]
	}
	return c.numbers.Values.At(row)
}

func (r *reader) hasFutureRows() bool {
	for _, c := range r.covariates {
		if c.role == RoleFuture && c.index >= 0 {
			return true
		}
	}
	return false
}

// visibility returns the test for the rows whose cells of a covariate may be seen.
func (r *reader) visibility(c *covariateColumn) func(row int) bool {
	if c.role == RolePast || !r.hasFutureRows() {
		return r.visible
	}
	return func(int) bool { return true }
}

// classify makes a covariate categorical if it has at least as many distinct words as distinct numbers.
func (r *reader) classify(c *covariateColumn) error {
	hinted := slices.Contains(r.opts.Hints.Categorical, c.Name) || slices.Contains(r.roles.ID, c.index)
	if c.index < 0 || c.labels == nil && !hinted {
		return nil
	}
	if c.labels == nil {
		return r.errorf("column %q has more than the limit of %d categories", c.Name, maxCategories)
	}
	counts, visible := make([]int, len(c.labels.Names)), r.visibility(c)
	for row := range r.rows {
		if visible(row) {
			counts[c.labels.Codes.At(row)]++
		}
	}
	categories, words, numbers := []string{}, 0, 0
	for code, name := range c.labels.Names {
		// A column of events is empty on ordinary days, which is a category too.
		if counts[code] == 0 || name == "" && (c.role != RoleFuture || counts[code]*5 < r.rows) {
			continue
		}
		categories = append(categories, name)
		if _, class := cell.Number(truthAsNumber(name)); class.IsNumber() {
			numbers++
		} else if class == cell.Text {
			words++
		}
	}
	slices.Sort(categories)
	ticked := len(categories) == 2 && categories[0] == "" && truthAsNumber(categories[1]) == "1" // 1 marks an event
	if hinted || ticked || words > 0 && words >= numbers {
		c.Categories, c.codes = categories, codesIn(categories, c.labels.Names)
	}
	return nil
}

// staticValue returns a group's one value of a covariate. Rows after the as-of time count only if no earlier row has one.
func (r *reader) staticValue(c *covariateColumn, rows []int32) (float64, error) {
	value, from := math.NaN(), -1
	for _, row := range rows {
		switch x := c.at(int(row)); {
		case from >= 0 && !r.visible(int(row)):
			return value, nil
		case math.IsNaN(x) || x == value:
		case from < 0:
			value, from = x, int(row)
		default:
			return value, r.faultAt(int(row), "column %q is static, but %s has another value on line %d; list it under data.past or data.future if it changes",
				c.Name, r.subject(r.groups.of(from)), r.lines.at(from))
		}
	}
	return value, nil
}
