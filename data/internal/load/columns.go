// Package load is the first step of reading: from a table's rows to the columns that play a part.
package load

import (
	"slices"
	"sort"
	"strings"

	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/timeseries"
)

// MaxCells bounds both the cells that are read and the values that they are laid out as.
const MaxCells = 500_000_000

// Columns holds the cells of a table that play a part.
type Columns struct {
	Sample    *layout.Sample
	Roles     layout.Roles
	Format    string
	Delimiter byte   // 0 unless the table is delimited text
	Zone      string // the place whose clock the times follow, if the file says
	Rows      int
	MaxCells  int // the limit for this file

	IDs        []*column.Labels
	Times      *column.Times // nil if there is no time column
	Targets    []*column.Numbers
	Covariates []*Covariate   // past, then future, then availability, then static
	Misshapen  map[int]string // the rows with too many or too few cells, and what is wrong

	NoFinalNewline, CutShort bool

	lines lineIndex
}

// Line returns the line of the file that holds a row.
func (c *Columns) Line(row int) int {
	jump := c.lines[sort.Search(len(c.lines), func(i int) bool { return c.lines[i].row > row })-1]
	return jump.line + row - jump.row
}

// IDOption returns the value of the option ID that names these ids.
func (c *Columns) IDOption() []string {
	if c.Roles.NoID && !c.Sample.Has(timeseries.NoID) {
		return []string{timeseries.NoID}
	}
	return c.Sample.NamesOf(c.Roles.ID)
}

// TimeName returns the name of the column, or columns, of times.
func (c *Columns) TimeName() string { return strings.Join(c.Sample.NamesOf(c.Roles.Time), " ") }

// HasFutureRows reports whether rows after the cutoff tell anything.
func (c *Columns) HasFutureRows() bool {
	return slices.ContainsFunc(c.Covariates, func(v *Covariate) bool { return v.KnownAhead() && v.Index >= 0 })
}

// HasTarget reports whether a row is history, even if the as-of time hides its value.
func (c *Columns) HasTarget(row int) bool {
	for _, numbers := range c.Targets {
		if numbers.IsFilled(row) {
			return true
		}
	}
	return false
}

// A lineIndex maps rows to lines, storing only the places where the two stop advancing together.
type lineIndex []struct{ row, line int }

func (x *lineIndex) add(row, line int) {
	if n := len(*x); n == 0 || (*x)[n-1].line-(*x)[n-1].row != line-row {
		*x = append(*x, struct{ row, line int }{row, line})
	}
}
