package sink

import (
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/civil"
	"github.com/plume-forecast/plume/data/timeseries"
)

// parquetSink opens its writer at the first row, which shows what sort of times a column has.
type parquetSink struct {
	out     io.Writer
	columns []timeseries.Column
	writer  *parquet.GenericWriter[any]
	values  []parquet.Value // the rows not yet handed over, one after another
}

// Parquet starts a Parquet file.
func Parquet(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
	return &parquetSink{out: w, columns: columns}, nil
}

// orderedGroup keeps columns in their order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (s *parquetSink) open(first []timeseries.Cell) {
	group := orderedGroup{Group: parquet.Group{}}
	for i, c := range s.columns {
		node := parquetNode(c.Kind, calendar.Time(first[i].Time))
		if c.Optional {
			node = parquet.Optional(node)
		}
		group.Group[c.Name] = node
		group.fields = append(group.fields, parquet.Group{c.Name: node}.Fields()[0])
	}
	s.writer = parquet.NewGenericWriter[any](s.out, parquet.NewSchema("plume", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<19))
}

func parquetNode(kind timeseries.ColumnKind, t calendar.Time) parquet.Node {
	switch {
	case kind == timeseries.TextColumn:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case kind == timeseries.NumberColumn:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case kind == timeseries.BoolColumn:
		return parquet.Leaf(parquet.BooleanType)
	case kind == timeseries.IntColumn || t.Notation() <= calendar.AsYear && t.Decimals() == 0:
		return parquet.Int(64)
	case t.IsNumber():
		return parquet.Leaf(parquet.DoubleType)
	case t.Notation() == calendar.AsDate:
		return parquet.Date()
	}
	return parquet.TimestampAdjusted(parquet.Microsecond, t.Notation() == calendar.AsZoned)
}

func parquetValue(kind timeseries.ColumnKind, c *timeseries.Cell) (value parquet.Value, definition int) {
	switch t := calendar.Time(c.Time); {
	case kind == timeseries.TextColumn:
		return parquet.ByteArrayValue([]byte(c.Text)), 0
	case math.IsNaN(c.Number):
		return parquet.NullValue(), 0
	case kind == timeseries.NumberColumn:
		return parquet.DoubleValue(c.Number), 1
	case kind == timeseries.BoolColumn:
		return parquet.BooleanValue(c.Number != 0), 0
	case kind == timeseries.IntColumn:
		return parquet.Int64Value(int64(c.Number)), 0
	case t.Notation() <= calendar.AsYear && t.Decimals() == 0:
		return parquet.Int64Value(int64(t.Number())), 0
	case t.IsNumber():
		return parquet.DoubleValue(t.Number()), 0
	case t.Notation() == calendar.AsDate:
		return parquet.Int32Value(int32(civil.FloorDiv(t.Value(), civil.Day))), 0
	}
	return parquet.Int64Value(calendar.Time(c.Time).Instant()), 0
}

func (s *parquetSink) Write(row []timeseries.Cell) error {
	if s.writer == nil {
		s.open(row)
	}
	for i := range row {
		value, definition := parquetValue(s.columns[i].Kind, &row[i])
		if s.columns[i].Optional && !value.IsNull() {
			definition = 1
		}
		s.values = append(s.values, value.Level(0, definition, i))
	}
	if len(s.values) < 8192 {
		return nil
	}
	return s.flush()
}

func (s *parquetSink) flush() error {
	_, err := s.writer.WriteRows(slices.Collect(slices.Chunk(parquet.Row(s.values), len(s.columns))))
	s.values = s.values[:0]
	return err
}

func (s *parquetSink) Close() error {
	if s.writer == nil {
		s.open(make([]timeseries.Cell, len(s.columns)))
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.writer.Close()
}
