// Package layout finds a table's header, and the part that each column plays, from its first rows.
package layout

import (
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/table"
)

const (
	sampleRows   = 1000
	sampleCells  = 200_000
	maxTitleRows = 100
	kindCells    = 200 // enough to tell what a column holds
)

// A Kind is what most of a column's cells hold.
type Kind uint8

// The kinds of column.
const (
	Empty Kind = iota
	Number
	Time
	Clock // times of day without a date
	Text
)

func (k Kind) String() string {
	return [...]string{"empty", "numbers", "times", "times of day", "text"}[k]
}

// A Sample is the start of a table.
type Sample struct {
	Names  []string // from the header, else "1", "2", …
	Headed bool
	Kinds  []Kind
	Rows   []table.Row // those after the header
	Header table.Row

	typeOf     func(column int) table.Type
	timeFormat string
	missing    cell.Spellings
}

// Read takes the first rows of a table and finds its header among them.
func Read(t *table.Table, timeFormat string, missing cell.Spellings) (*Sample, error) {
	s := &Sample{typeOf: t.TypeOf, timeFormat: timeFormat, missing: missing, Header: table.Row{Cells: t.Header}, Headed: t.Header != nil}
	var row table.Row
	for cells := 0; len(s.Rows) < sampleRows && (cells < sampleCells || len(s.Rows) < 10); {
		if err := t.Next(&row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(s.Rows) == 0 && !s.Headed && row.IsBlank() {
			continue
		}
		kept := row
		kept.Cells = make([]string, len(row.Cells))
		for i, c := range row.Cells {
			kept.Cells[i] = strings.Clone(c)
		}
		s.Rows, cells = append(s.Rows, kept), cells+len(row.Cells)
	}
	if !s.Headed {
		s.findHeader()
	}
	s.name(t.Delimiter != 0)
	s.Kinds = s.kinds(s.Rows, len(s.Names))
	return s, nil
}

func (s *Sample) kindOf(text string) Kind {
	_, class := cell.Number(s.missing.Blank(text))
	switch {
	case class == cell.Missing:
		return Empty
	case s.timeFormat != "" && len(text) > 5 && cell.TimeIn(text, s.timeFormat).Form != cell.NoTime && s.timeFormat != "%s":
		return Time
	case class.IsNumber():
		return Number
	case !strings.ContainsFunc(text, unicode.IsDigit):
		return Text
	case cell.Time(text).Form != cell.NoTime, s.timeFormat != "" && cell.TimeIn(text, s.timeFormat).Form != cell.NoTime:
		return Time
	case cell.IsClock(text):
		return Clock
	}
	return Text
}

func (s *Sample) kinds(rows []table.Row, width int) []Kind {
	kinds := make([]Kind, width)
	for c := range kinds {
		var counts [Text + 1]int
		for i := 0; i < len(rows) && i-counts[Empty] < kindCells; i++ {
			counts[s.kindOf(rows[i].Cell(c))]++
		}
		counts[Empty] = 0
		kinds[c] = Kind(slices.Index(counts[:], slices.Max(counts[:])))
	}
	return kinds
}

// usualWidth returns the commonest number of cells in the rows that are not blank.
func usualWidth(rows []table.Row) (width int) {
	counts := map[int]int{}
	for _, row := range rows {
		if n := len(row.Cells); !row.IsBlank() {
			if counts[n]++; counts[n] > counts[width] || counts[n] == counts[width] && n > width {
				width = n
			}
		}
	}
	return width
}

func (s *Sample) name(guarded bool) {
	width := len(s.Header.Cells)
	if !s.Headed {
		width = usualWidth(s.Rows)
	}
	s.Names = make([]string, width)
	for c := range s.Names {
		name := strings.Join(strings.Fields(strings.Trim(s.Header.Cell(c), "\ufeff\u200b")), " ")
		if c == 0 && strings.HasPrefix(name, "# ") { // as numpy writes a header
			name = name[2:]
		}
		if guarded {
			name = cell.Unguard(name)
		}
		if name == "" {
			name = strconv.Itoa(c + 1)
		}
		s.Names[c] = name
	}
}

// IsUnnamed reports whether the header has no name for a column.
func (s *Sample) IsUnnamed(c int) bool { return strings.TrimSpace(s.Header.Cell(c)) == "" }

// numbers returns a column's numbers, and whether all are whole.
func (s *Sample) numbers(c int) (values []float64, whole bool) {
	whole = true
	for _, row := range s.Rows {
		if x, class := cell.Number(row.Cell(c)); class.IsNumber() {
			values, whole = append(values, x), whole && x == math.Trunc(x)
		}
	}
	return values, whole
}

// IsFixed reports whether a column has one value for each combination of the id columns.
func (s *Sample) IsFixed(c int, ids []int) bool {
	values := map[string]string{}
	for _, row := range s.Rows {
		if row.IsBlank() {
			continue
		}
		id := ""
		for _, k := range ids {
			id += row.Cell(k) + "\x00"
		}
		if earlier, seen := values[id]; row.Cell(c) == "" || seen && earlier != row.Cell(c) {
			return false
		}
		values[id] = row.Cell(c)
	}
	return true
}
