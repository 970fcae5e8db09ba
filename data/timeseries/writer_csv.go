package timeseries

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/data/internal/cell"
)

// csvSink appends cells straight to its buffer, where encoding/csv would need a string for each.
type csvSink struct {
	out     *bufio.Writer
	columns []Column
}

func newCSVSink(w io.Writer, columns []Column) *csvSink {
	s := &csvSink{columns: columns, out: bufio.NewWriterSize(w, 64<<10)}
	var header []byte
	for i, c := range columns {
		header = s.endCell(appendText(header, c.Name), i)
	}
	_, _ = s.out.Write(header) // bufio keeps the error for the next call
	return s
}

func (s *csvSink) Write(row []Cell) error {
	b := s.out.AvailableBuffer()
	for i := range row {
		switch c := &row[i]; s.columns[i].Kind {
		case TextColumn:
			b = appendText(b, c.Text)
		case NumberColumn:
			b = cell.AppendNumber(b, c.Number)
		case IntColumn:
			b = strconv.AppendInt(b, int64(c.Number), 10)
		case TimeColumn:
			if !math.IsNaN(c.Number) {
				b = c.Time.inner().AppendTo(b)
			}
		case BoolColumn:
			b = strconv.AppendBool(b, c.Number != 0)
		}
		b = s.endCell(b, i)
	}
	_, err := s.out.Write(b)
	return err
}

func (s *csvSink) endCell(b []byte, column int) []byte {
	if column == len(s.columns)-1 {
		return append(b, '\n')
	}
	return append(b, ',')
}

func appendText(b []byte, text string) []byte {
	text = cell.Guard(text)
	if !strings.ContainsAny(text, ",;\t\"\r\n") && strings.TrimSpace(text) == text {
		return append(b, text...)
	}
	b = append(b, '"')
	b = append(b, strings.ReplaceAll(text, `"`, `""`)...)
	return append(b, '"')
}

func (s *csvSink) Close() error { return s.out.Flush() }
