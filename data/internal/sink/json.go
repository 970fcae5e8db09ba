package sink

import (
	"bufio"
	"io"
	"math"
	"strconv"

	"github.com/parquet-go/jsonlite"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/timeseries"
)

// jsonSink writes an object for each row, each on its own line.
type jsonSink struct {
	out     *bufio.Writer
	columns []timeseries.Column
	keys    []string // quoted, with the colon
	// The text before the next row, between rows, and after the last.
	next, between, end string
}

// JSON starts an array of objects.
func JSON(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
	s := newJSONSink(w, columns)
	s.next, s.between, s.end = "\n", ",\n", "\n]\n"
	return s, s.out.WriteByte('[')
}

// JSONLines starts a file with an object on each line.
func JSONLines(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
	s := newJSONSink(w, columns)
	s.between, s.end = "\n", "\n"
	return s, nil
}

func newJSONSink(w io.Writer, columns []timeseries.Column) *jsonSink {
	s := &jsonSink{out: bufio.NewWriterSize(w, 64<<10), columns: columns}
	for _, c := range columns {
		s.keys = append(s.keys, jsonlite.Quote(c.Name)+":")
	}
	return s
}

func (s *jsonSink) Write(row []timeseries.Cell) error {
	b := append(append(s.out.AvailableBuffer(), s.next...), '{')
	for i := range row {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendJSON(append(b, s.keys[i]...), s.columns[i].Kind, &row[i])
	}
	s.next = s.between
	_, err := s.out.Write(append(b, '}'))
	return err
}

func appendJSON(b []byte, kind timeseries.ColumnKind, c *timeseries.Cell) []byte {
	switch t := calendar.Time(c.Time); {
	case kind == timeseries.TextColumn:
		return jsonlite.AppendQuote(b, c.Text)
	case kind == timeseries.BoolColumn:
		return strconv.AppendBool(b, c.Number != 0)
	case math.IsNaN(c.Number) || math.IsInf(c.Number, 0):
		return append(b, "null"...)
	case kind == timeseries.TimeColumn && t.Notation() <= calendar.AsYear:
		return t.AppendTo(b)
	case kind == timeseries.TimeColumn:
		return append(t.AppendTo(append(b, '"')), '"')
	}
	return cell.AppendNumber(b, c.Number)
}

func (s *jsonSink) Close() error {
	_, _ = s.out.WriteString(s.end) // bufio keeps the error for Flush
	return s.out.Flush()
}
