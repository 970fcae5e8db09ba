package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/column"
	"github.com/plume-forecast/plume/data/internal/layout"
	"github.com/plume-forecast/plume/data/internal/table"
)

// maxCells bounds both the cells that are read and the values that they are laid out as.
const maxCells = 500_000_000

// A sheet holds the columns of a table that play a part.
type sheet struct {
	sample    *layout.Sample
	roles     layout.Roles
	delimiter byte
	rows      int
	lines     lineIndex

	ids       []*column.Labels
	times     *column.Times // nil if there is no time column
	targets   []*column.Numbers
	misshapen map[int]string // the rows with too many or too few cells, and what is wrong

	used      []int       // the indexes of the columns above, and of the covariates
	held      []table.Row // rows that are kept only if data follows them
	doubled   bool        // a blank line follows every line
	fullWidth []string

	blanks, firstBlank int // the blank lines that stand for missing values, and the first of them
}

// A lineIndex maps rows to lines, storing only the places where the two stop advancing together.
type lineIndex []struct{ row, line int }

func (x *lineIndex) add(row, line int) {
	if n := len(*x); n == 0 || (*x)[n-1].line-(*x)[n-1].row != line-row {
		*x = append(*x, struct{ row, line int }{row, line})
	}
}

func (x *lineIndex) at(row int) int {
	jump := (*x)[sort.Search(len(*x), func(i int) bool { return (*x)[i].row > row })-1]
	return jump.line + row - jump.row
}

func (r *reader) load(ctx context.Context, t *table.Table, request func(*layout.Sample) layout.Request) (err error) {
	if r.sample, err = layout.Read(t, r.opts.TimeFormat); err != nil {
		return err
	}
	r.reading.Name, r.reading.Format, r.delimiter = r.name, t.Format, t.Delimiter
	if !slices.ContainsFunc(r.sample.Rows, func(row table.Row) bool { return !row.IsBlank() }) {
		return r.errorf("there are no rows of data")
	}
	if err := r.makeColumns(request(r.sample)); err != nil {
		return err
	}
	for _, row := range r.sample.Rows {
		r.take(&row)
	}
	var row table.Row
	for n := 0; ; n++ {
		if err := t.Next(&row); errors.Is(err, io.EOF) {
			return r.finishLoading()
		} else if err != nil {
			return err
		}
		r.take(&row)
		if n%1024 > 0 {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.rows*len(r.used) > maxCells {
			return r.errorAt(r.rows-1, "the file has more than the limit of %d cells in use; split it", maxCells)
		}
	}
}

func (r *reader) makeColumns(request layout.Request) (err error) {
	request.Mend = func(err error) error {
		if r.refuse(r.errorf("%s", err)) != nil {
			return err
		}
		return nil
	}
	if r.roles, err = r.sample.Choose(request); err != nil {
		return r.errorf("%s", err)
	}
	for range r.roles.ID {
		r.ids = append(r.ids, &column.Labels{})
	}
	if len(r.roles.Time) > 0 {
		r.times = column.NewTimes(r.opts.TimeFormat, r.roles.TimeForm)
	}
	for range r.roles.Target {
		r.targets = append(r.targets, &column.Numbers{})
	}
	r.used = slices.Concat(r.roles.ID, r.roles.Time, r.roles.Target, r.roles.Covariates)
	r.used = slices.DeleteFunc(r.used, func(c int) bool { return c < 0 })
	r.misshapen, r.doubled = map[int]string{}, isDoubleSpaced(r.sample.Rows)
	return r.makeCovariates()
}

func isDoubleSpaced(rows []table.Row) bool {
	for i := 1; i < len(rows); i++ {
		if !rows[i-1].IsBlank() && !rows[i].IsBlank() {
			return false
		}
	}
	return len(rows) > 4
}

// take stores a row, unless it is blank, a comment, a footer, or the header again.
func (r *reader) take(row *table.Row) {
	cells, width := row.Cells, len(r.sample.Names)
	ordinary := len(cells) == width && cells[0] != "" && cells[width-1] != "" && !row.Unterminated && cells[0] != r.sample.Header.Cell(0)
	if !ordinary && r.setsRowApart(row) {
		return
	}
	for i := range r.held {
		if r.held[i].IsBlank() {
			r.blanks, r.firstBlank = r.blanks+1, cmp.Or(r.firstBlank, r.held[i].Line)
		}
		r.store(&r.held[i])
	}
	r.held = r.held[:0]
	r.store(row)
}

func (r *reader) setsRowApart(row *table.Row) bool {
	filled, width := row.Filled(), len(r.sample.Names)
	r.reading.NoFinalNewline = row.Unterminated && filled > 0
	switch first := row.Cell(0); {
	case filled == 0 && (r.times != nil || len(r.ids) > 0 || r.isPoints):
	case filled == 0 && row.Deliberate: // without times, it holds the place of a missing value
		return false
	case filled == 0 && (r.doubled || r.rows == 0):
	case filled == 0:
		r.held = append(r.held, table.Row{Line: row.Line})
	case r.sample.Headed && slices.Equal(row.Cells, r.sample.Header.Cells):
	case row.Unterminated && len(row.Cells) < width && !r.isRemark(row) && r.lacksUsedCell(row):
		r.reading.CutShort = true
		r.note("line %d, the last, is incomplete and was left out; the file may be cut short", row.Line)
	case r.isRemark(row) && strings.HasPrefix(first, "#"):
	case r.isRemark(row):
		r.held = append(r.held, table.Row{Line: row.Line, Cells: []string{strings.Clone(first)}})
	default:
		return false
	}
	return true
}

// isRemark reports whether a row has words in its first cell and nothing else.
func (r *reader) isRemark(row *table.Row) bool {
	first := row.Cell(0)
	isID := slices.Contains(r.roles.ID, 0) && (r.times == nil || row.Unterminated && !strings.Contains(first, " "))
	return len(r.sample.Names) > 1 && row.Filled() == 1 && first != "" &&
		(strings.ContainsFunc(first, unicode.IsLetter) || !strings.ContainsFunc(first, unicode.IsDigit)) &&
		!isID && !slices.Contains(r.roles.Target, 0) && cell.Time(first).Form == cell.NoTime &&
		(r.opts.TimeFormat == "" || cell.TimeIn(first, r.opts.TimeFormat).Form == cell.NoTime)
}

func (r *reader) lacksUsedCell(row *table.Row) bool { return slices.Max(r.used) >= len(row.Cells) }

func (r *reader) store(row *table.Row) {
	cells := row.Cells
	if len(cells) != len(r.sample.Names) {
		cells = r.reshape(row)
	}
	r.lines.add(r.rows, row.Line)
	r.rows++
	for i, c := range r.roles.ID {
		r.ids[i].Add(cells[c])
	}
	if r.times != nil {
		r.times.Add(r.roles.TimeText(cells))
	}
	for i, c := range r.roles.Target {
		r.targets[i].Add(cells[c])
	}
	for _, c := range r.covariates {
		if c.index >= 0 {
			c.add(cells[c.index])
		}
	}
}

// reshape pads a short row, and records a row whose cells may have slipped into the wrong columns.
func (r *reader) reshape(row *table.Row) []string {
	width, n := len(r.sample.Names), len(row.Cells)
	if n > width {
		if !(table.Row{Cells: row.Cells[width:]}).IsBlank() && r.delimiter != 0 {
			r.misshapen[r.rows] = fmt.Sprintf("the line has %d cells where %d are expected; put quotes around a cell that holds %q", n, width, r.delimiter)
		}
		return row.Cells
	}
	if len(r.roles.Target) == 1 && r.roles.Target[0] < n && r.lacksUsedCell(row) && r.delimiter != 0 && n > 1 {
		r.misshapen[r.rows] = fmt.Sprintf("the line has %d cells where %d are expected; keep the %q of an empty cell", n, width, r.delimiter)
	}
	r.fullWidth = append(append(r.fullWidth[:0], row.Cells...), make([]string, width-n)...)
	return r.fullWidth
}

func (r *reader) finishLoading() error {
	if r.rows == 0 {
		return r.errorf("there are no rows of data")
	}
	if r.blanks > 0 && r.opts.Gaps == "" {
		r.note("there are no times, so each blank line between values is a missing value (%d, from line %d); delete any that is not", r.blanks, r.firstBlank)
	}
	if len(r.held) > 0 && !r.held[0].IsBlank() {
		r.note("the text from line %d on was taken for a footer", r.held[0].Line)
	}
	if len(r.opts.Target) == 1 && r.opts.Target[0] == AllTargets {
		for i := len(r.targets) - 1; i >= 0 && len(r.targets) > 1; i-- {
			if r.targets[i].IsEmpty() {
				r.targets, r.roles.Target = slices.Delete(r.targets, i, i+1), slices.Delete(r.roles.Target, i, i+1)
			}
		}
	}
	for _, labels := range r.ids {
		labels.MergeLookalikes()
	}
	for _, c := range r.covariates {
		if c.labels != nil {
			c.labels.MergeLookalikes()
		}
	}
	r.reading.Rows = r.rows
	return nil
}
