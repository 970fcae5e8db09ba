package data

import (
	"bufio"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// csvSink appends cells straight to its buffer, where encoding/csv would need a string for each.
type csvSink struct {
	out     *bufio.Writer
	gzip    *gzip.Writer
	columns []Column
	report  bool
}

func newCSVSink(w io.Writer, format Format, columns []Column) *csvSink {
	s := &csvSink{columns: columns, report: format == ReportCSV}
	if format == GzipCSV {
		s.gzip = gzip.NewWriter(w)
		w = s.gzip
	}
	s.out = bufio.NewWriterSize(w, 64<<10)
	var header []byte
	for i, c := range columns {
		header = s.endCell(s.appendText(header, c.Name), i)
	}
	_, _ = s.out.Write(header) // bufio keeps the error for the next call
	return s
}

func (s *csvSink) write(row []tableCell) error {
	b := s.out.AvailableBuffer()
	for i := range row {
		switch c := &row[i]; s.columns[i].Kind {
		case TextColumn:
			b = s.appendText(b, c.text)
		case NumberColumn:
			b = appendNumber(b, c.number)
		case IntColumn:
			b = strconv.AppendInt(b, int64(c.number), 10)
		case TimeColumn:
			b = c.time.appendTo(b)
		case BoolColumn:
			b = strconv.AppendBool(b, c.number != 0)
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

func (s *csvSink) appendText(b []byte, text string) []byte {
	if s.report && looksLikeFormula(text) {
		text = "'" + text
	}
	if !strings.ContainsAny(text, ",;\t\"\r\n") && strings.TrimSpace(text) == text {
		return append(b, text...)
	}
	b = append(b, '"')
	b = append(b, strings.ReplaceAll(text, `"`, `""`)...)
	return append(b, '"')
}

func looksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, " ")
	return text != "" && strings.IndexByte("=+-@\t\r\n", text[0]) >= 0
}

// appendNumber writes the shortest digits that read back as x, with an exponent only at extremes.
func appendNumber(b []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return b
	case x == 0:
		return append(b, '0')
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(b, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(b, x, 'f', -1, 64)
}

func (s *csvSink) close() error {
	if err := s.out.Flush(); err != nil || s.gzip == nil {
		return err
	}
	return s.gzip.Close()
}
