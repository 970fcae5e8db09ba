package data

import (
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// parquetSink opens its writer at the first row, which shows what sort of times a column has.
type parquetSink struct {
	out     io.Writer
	columns []Column
	writer  *parquet.GenericWriter[any]
	values  []parquet.Value // the rows not yet handed over, one after another
}

// orderedGroup keeps columns in their order, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (s *parquetSink) open(first []tableCell) {
	group := orderedGroup{Group: parquet.Group{}}
	for i, c := range s.columns {
		node := parquetNode(c.Kind, first[i].time)
		group.Group[c.Name] = node
		group.fields = append(group.fields, parquet.Group{c.Name: node}.Fields()[0])
	}
	s.writer = parquet.NewGenericWriter[any](s.out, parquet.NewSchema("plume", group), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<19))
}

func parquetNode(kind ColumnKind, t Time) parquet.Node {
	switch {
	case kind == TextColumn:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case kind == NumberColumn:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case kind == BoolColumn:
		return parquet.Leaf(parquet.BooleanType)
	case kind == IntColumn || t.notation <= asYear && t.decimals == 0:
		return parquet.Int(64)
	case t.isNumber():
		return parquet.Leaf(parquet.DoubleType)
	case t.notation == asDate:
		return parquet.Date()
	}
	return parquet.TimestampAdjusted(parquet.Microsecond, t.notation == asZoned)
}

func parquetValue(kind ColumnKind, c *tableCell) (value parquet.Value, definition int) {
	switch t := c.time; {
	case kind == TextColumn:
		return parquet.ByteArrayValue([]byte(c.text)), 0
	case kind == NumberColumn && math.IsNaN(c.number):
		return parquet.NullValue(), 0
	case kind == NumberColumn:
		return parquet.DoubleValue(c.number), 1
	case kind == BoolColumn:
		return parquet.BooleanValue(c.number != 0), 0
	case kind == IntColumn:
		return parquet.Int64Value(int64(c.number)), 0
	case t.notation <= asYear && t.decimals == 0:
		return parquet.Int64Value(int64(t.Number())), 0
	case t.isNumber():
		return parquet.DoubleValue(t.Number()), 0
	case t.notation == asDate:
		return parquet.Int32Value(int32(civil.FloorDiv(t.value, civil.Day))), 0
	}
	return parquet.Int64Value(c.time.instant()), 0
}

func (s *parquetSink) write(row []tableCell) error {
	if s.writer == nil {
		s.open(row)
	}
	for i := range row {
		value, definition := parquetValue(s.columns[i].Kind, &row[i])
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

func (s *parquetSink) close() error {
	if s.writer == nil {
		s.open(make([]tableCell, len(s.columns)))
	}
	if err := s.flush(); err != nil {
		return err
	}
	return s.writer.Close()
}
