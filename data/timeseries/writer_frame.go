package timeseries

import (
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/plume-forecast/plume/data/internal/calendar"
)

// NewFrameWriter returns a writer that collects a table, and a function that
// returns it as a data frame. Calendar times become text, as gota has no type for them.
func NewFrameWriter(columns []Column) (w *TableWriter, frame func() dataframe.DataFrame) {
	s := &frameSink{columns: columns, values: make([]frameColumn, len(columns))}
	return &TableWriter{columns: columns, sink: s}, s.frame
}

type frameSink struct {
	columns []Column
	values  []frameColumn
}

type frameColumn struct {
	texts      []string
	numbers    []float64
	fractional bool // it holds step numbers with decimals
}

func (s *frameSink) Write(row []Cell) error {
	for i, c := range row {
		switch v, kind := &s.values[i], s.columns[i].Kind; {
		case kind == TextColumn:
			v.texts = append(v.texts, c.Text)
		case kind != TimeColumn:
			v.numbers = append(v.numbers, c.Number)
		case c.Time.inner().Notation() <= calendar.AsYear:
			v.numbers, v.fractional = append(v.numbers, c.Time.Number()+c.Number), c.Time.inner().Decimals() > 0 // NaN if empty
		case math.IsNaN(c.Number):
			v.texts = append(v.texts, "NaN") // as gota marks a missing text
		default:
			v.texts = append(v.texts, c.Time.String())
		}
	}
	return nil
}

func (*frameSink) Close() error { return nil }

func (s *frameSink) frame() dataframe.DataFrame {
	columns := make([]series.Series, len(s.columns))
	for i, c := range s.columns {
		switch v := s.values[i]; {
		case c.Kind == TextColumn || v.texts != nil:
			columns[i] = series.New(v.texts, series.String, c.Name)
		case c.Kind == NumberColumn || v.fractional:
			columns[i] = series.New(v.numbers, series.Float, c.Name)
		case c.Kind == BoolColumn:
			columns[i] = series.New(v.numbers, series.Bool, c.Name)
		default:
			columns[i] = series.New(v.numbers, series.Int, c.Name)
		}
	}
	return dataframe.New(columns...)
}

// DataFrame returns the panel's targets as the columns unique_id, ds and y.
func (p Panel) DataFrame() dataframe.DataFrame {
	w, frame := NewFrameWriter([]Column{{Name: "unique_id"}, {Name: "ds", Kind: TimeColumn}, {Name: "y", Kind: NumberColumn}})
	for _, s := range p.Series {
		for i, y := range s.Values {
			w.Text(s.ID)
			w.Time(s.TimeAt(i))
			w.Number(y)
			_ = w.EndRow() // collecting cannot fail
		}
	}
	return frame()
}
