package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/internal/table"
)

// An intake tells a table's data from the text around it, and stores the data in columns.
type intake struct {
	*Columns
	log      *findings.Log
	missing  cell.Spellings
	heading  string // the header's first cell
	inUse    []int
	isPoints bool
	doubled  bool // a blank line follows every line

	held               []table.Row // rows that are kept only if data follows them
	blanks, firstBlank int         // the blank lines that stand for missing values, and the first of them
	fullWidth          []string
}

func newIntake(c *Columns, missing cell.Spellings, isPoints bool, log *findings.Log) *intake {
	return &intake{Columns: c, log: log, missing: missing, heading: c.Sample.Header.Cell(0), inUse: c.Used(), isPoints: isPoints, doubled: isDoubleSpaced(c.Sample.Rows)}
}

func isDoubleSpaced(rows []table.Row) bool {
	for i := 1; i < len(rows); i++ {
		if !rows[i-1].IsBlank() && !rows[i].IsBlank() {
			return false
		}
	}
	return len(rows) > 4
}

func (in *intake) takeAll(ctx context.Context, t *table.Table) error {
	for _, row := range in.Sample.Rows {
		in.take(&row)
	}
	width := len(in.inUse)
	if in.MaxCells < MaxCells { // a caller's limit bounds the work as well as the memory
		width = len(in.Sample.Names)
	}
	var row table.Row
	for n, most := len(in.Sample.Rows), in.MaxCells/max(width, 1); ; n++ {
		if n > most {
			return invalid.TooLarge(in.log.Errorf("the file has more than the limit of %d cells in use; split it", in.MaxCells))
		}
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := t.Next(&row); errors.Is(err, io.EOF) {
			return ctx.Err()
		} else if err != nil {
			return err
		}
		in.take(&row)
	}
}

// take stores a row, unless it is blank, a comment, a footer, or the header again.
func (in *intake) take(row *table.Row) {
	cells, width := row.Cells, len(in.Sample.Names)
	ordinary := len(cells) == width && cells[0] != "" && cells[width-1] != "" && !row.Unterminated && cells[0] != in.heading &&
		(in.Times == nil || hasDigitAtAnEnd(cells[in.Roles.Time[0]]))
	if !ordinary && in.setsRowApart(row) {
		return
	}
	for i := range in.held {
		if in.held[i].IsBlank() {
			in.blanks, in.firstBlank = in.blanks+1, cmp.Or(in.firstBlank, in.held[i].Line)
		}
		in.store(&in.held[i])
	}
	in.held = in.held[:0]
	in.store(row)
}

func hasDigitAtAnEnd(text string) bool {
	return text != "" && (text[0]-'0' <= 9 || text[len(text)-1]-'0' <= 9)
}

func (in *intake) setsRowApart(row *table.Row) bool {
	filled, width := row.Filled(), len(in.Sample.Names)
	in.NoFinalNewline = row.Unterminated && filled > 0
	switch {
	case filled == 0 && (in.Times != nil || len(in.IDs) > 0 || in.isPoints):
	case filled == 0 && row.Deliberate: // without times, it holds the place of a missing value
		return false
	case filled == 0 && (in.doubled || in.Rows == 0):
	case filled == 0:
		in.held = append(in.held, table.Row{Line: row.Line})
	case in.Sample.Headed && slices.Equal(row.Cells, in.Sample.Header.Cells):
	case row.Unterminated && len(row.Cells) < width && !in.isRemark(row) && in.lacksUsedCell(row):
		in.CutShort = true
		in.log.Warnf("line %d, the last, is incomplete and was left out; the file may be cut short", row.Line)
	case strings.HasPrefix(row.Cell(0), "#") && in.isRemark(row):
	case in.isRemark(row) || in.isFootnote(row):
		held := table.Row{Line: row.Line}
		for _, text := range row.Cells {
			held.Cells = append(held.Cells, strings.Clone(text))
		}
		in.held = append(in.held, held)
	default:
		return false
	}
	return true
}

// isRemark reports whether a row has words in its first cell and nothing else.
func (in *intake) isRemark(row *table.Row) bool {
	first := row.Cell(0)
	isID := slices.Contains(in.Roles.ID, 0) && (in.Times == nil || row.Unterminated && !strings.Contains(first, " "))
	return len(in.Sample.Names) > 1 && row.Filled() == 1 && first != "" &&
		(strings.ContainsFunc(first, unicode.IsLetter) || !strings.ContainsFunc(first, unicode.IsDigit)) &&
		!isID && !slices.Contains(in.Roles.Target, 0) && !in.isTime(first)
}

// isFootnote reports whether a row has no time, no numbers, and words where the numbers belong, as "Source:,the till" does.
func (in *intake) isFootnote(row *table.Row) bool {
	if in.Times == nil || in.Delimiter == 0 && row.Deliberate || strings.ContainsFunc(row.Cell(in.Roles.Time[0]), unicode.IsDigit) {
		return false
	}
	wordy := false
	for _, c := range in.Roles.Target {
		_, class := cell.Number(row.Cell(c))
		if class.IsNumber() {
			return false
		}
		wordy = wordy || class == cell.Text
	}
	return wordy
}

func (in *intake) isTime(text string) bool {
	return cell.Time(text).Form != cell.NoTime || in.Times != nil && in.Times.Format != "" && cell.TimeIn(text, in.Times.Format).Form != cell.NoTime
}

func (in *intake) lacksUsedCell(row *table.Row) bool { return slices.Max(in.inUse) >= len(row.Cells) }

func (in *intake) store(row *table.Row) {
	c, cells := in.Columns, row.Cells
	if len(cells) != len(c.Sample.Names) {
		cells = in.reshape(row)
	}
	c.lines.add(c.Rows, row.Line)
	c.Rows++
	for i, index := range c.Roles.ID {
		c.IDs[i].Add(cells[index])
	}
	if c.Times != nil {
		c.Times.Add(c.Roles.TimeText(cells))
	}
	for i, index := range c.Roles.Target {
		c.Targets[i].Add(in.missing.Blank(cells[index]))
	}
	for _, v := range c.Covariates {
		if v.Index >= 0 {
			v.add(in.missing.Blank(cells[v.Index]))
		}
	}
}

// reshape pads a short row, and records a row whose cells may have slipped into the wrong columns.
func (in *intake) reshape(row *table.Row) []string {
	width, n := len(in.Sample.Names), len(row.Cells)
	if n > width {
		if !(table.Row{Cells: row.Cells[width:]}).IsBlank() && in.Delimiter != 0 {
			in.Misshapen[in.Rows] = fmt.Sprintf("the line has %d cells where %d are expected; put quotes around a cell that holds %q", n, width, in.Delimiter)
		}
		return row.Cells
	}
	if len(in.Roles.Target) == 1 && in.Roles.Target[0] < n && in.lacksUsedCell(row) && in.Delimiter != 0 && n > 1 {
		in.Misshapen[in.Rows] = fmt.Sprintf("the line has %d cells where %d are expected; keep the %q of an empty cell", n, width, in.Delimiter)
	}
	in.fullWidth = append(append(in.fullWidth[:0], row.Cells...), make([]string, width-n)...)
	return in.fullWidth
}

func (in *intake) addNotes(gapsAreSet bool) {
	if in.blanks > 0 && !gapsAreSet {
		in.log.Warnf("there are no times, so each blank line between values is a missing value (%d, from line %d); delete any that is not", in.blanks, in.firstBlank)
	}
	if len(in.held) > 0 && !in.held[0].IsBlank() {
		in.log.Warnf("the text from line %d on was taken for a footer", in.held[0].Line)
	}
}
