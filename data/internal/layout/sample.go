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

	labels     []bool
	timeFormat string
}

// Read takes the first rows of a table and finds its header among them.
func Read(t *table.Table, timeFormat string) (*Sample, error) {
	s := &Sample{labels: t.Labels, timeFormat: timeFormat, Header: table.Row{Cells: t.Header}, Headed: t.Header != nil}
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
	s.name()
	s.Kinds = s.kinds(s.Rows, len(s.Names))
	return s, nil
}

func (s *Sample) kindOf(text string) Kind {
	_, class := cell.Number(text)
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

// findHeader drops the title rows and the header from the sample. The header is
// the fullest row above the data that has words where the data has times or numbers.
func (s *Sample) findHeader() {
	if len(s.Rows) > 1 && countsColumns(s.Rows[0]) {
		s.Header, s.Headed, s.Rows = s.Rows[0], true, s.Rows[1:]
		return
	}
	filled := slices.DeleteFunc(slices.Clone(s.Rows), table.Row.IsBlank)
	body := filled[min(len(filled)/2, maxTitleRows):]
	kinds := s.kinds(body, usualWidth(body))
	key := slices.Index(kinds, Time)
	if key < 0 {
		key = max(0, slices.Index(kinds, Number))
	}
	header, start, bestScore, dataRows := -1, 0, 0, 0
	for i, row := range s.Rows[:min(len(s.Rows), maxTitleRows)] {
		if row.IsBlank() {
			continue
		}
		if !s.isHeading(row.Cell(key)) || header == i-1 && i > 0 && s.isSpoiledValue(i, key) {
			if dataRows++; dataRows == 3 || dataRows == 2 && header >= 0 {
				break
			}
			continue
		}
		if score := s.headerScore(row, kinds); score >= max(bestScore, 1) && (dataRows == 0 || s.allWords(row, kinds)) {
			header, start, bestScore, dataRows = i, i+1, score, 0
		} else if header < 0 && dataRows == 0 {
			start = i + 1
		}
		if len(kinds) == 0 || kinds[key] == Text {
			break // nothing tells the data from a header
		}
	}
	if header >= 0 {
		s.Header, s.Headed = s.Rows[header], true
		if start < len(s.Rows) && key < len(kinds) && kinds[key] == Time && isUnits(s.Rows[start], kinds) {
			start++
		}
	}
	s.Rows = s.Rows[start:]
}

// countsColumns reports whether a row is 0,1,2,…, the header that pandas gives columns without names.
func countsColumns(row table.Row) bool {
	for c, text := range row.Cells {
		if text != strconv.Itoa(c) {
			return false
		}
	}
	return len(row.Cells) > 2
}

func (s *Sample) isHeading(text string) bool {
	text = cell.Narrow(text)
	return text == "" || s.kindOf(text) == Text && text[0]-'0' > 9
}

// isSpoiledValue tells a bad first value, in a lone column, from a header under a title.
func (s *Sample) isSpoiledValue(i, key int) bool {
	text := s.Rows[i].Cell(key)
	if s.Rows[i].Filled() != 1 || text == "" || i+1 < len(s.Rows) && s.isHeading(s.Rows[i+1].Cell(key)) {
		return false
	}
	return text[0] == '#' || strings.EqualFold(strings.TrimLeft(text, "+-"), "inf") ||
		!strings.ContainsFunc(text, unicode.IsLetter) || strings.Contains(text, " ") && strings.ContainsFunc(text, unicode.IsDigit)
}

// isUnits reports whether a row has no digit where the data has times and numbers.
func isUnits(row table.Row, kinds []Kind) bool {
	for c, kind := range kinds {
		if (kind == Time || kind == Number) && strings.ContainsFunc(row.Cell(c), unicode.IsDigit) {
			return false
		}
	}
	return true
}

// allWords reports whether a row of several columns names every one that holds times or numbers.
func (s *Sample) allWords(row table.Row, kinds []Kind) bool {
	for c, kind := range kinds {
		if (kind == Time || kind == Number) && (row.Cell(c) == "" || !s.isHeading(row.Cell(c))) {
			return false
		}
	}
	return row.Filled() > 1
}

// headerScore ranks a row by its filled cells and then by its words. It is 0 for a title.
func (s *Sample) headerScore(row table.Row, kinds []Kind) int {
	filled, words, columns := 0, 0, 0
	for c, kind := range kinds {
		if kind != Empty {
			columns++
		}
		if row.Cell(c) != "" {
			filled++
			if s.kindOf(row.Cell(c)) == Text {
				words++
			}
		}
	}
	if row.Filled() == 1 && row.Cell(0) != "" && columns > 1 {
		return 0
	}
	return filled*(len(kinds)+1) + words
}

func (s *Sample) name() {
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
