package sink

import (
	"errors"
	"io"
	"math"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/cell"
	"github.com/plume-forecast/plume/data/internal/invalid"
	"github.com/plume-forecast/plume/data/timeseries"
)

type workbookSink struct {
	out     io.Writer
	file    *excelize.File
	stream  *excelize.StreamWriter
	columns []timeseries.Column
	styles  map[calendar.Notation]int
	values  []any
	rows    int
	failed  bool
}

// Workbook starts an xlsx file.
func Workbook(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
	s := &workbookSink{out: w, file: excelize.NewFile(), columns: columns, styles: map[calendar.Notation]int{}}
	var err error
	for _, style := range []struct {
		notation calendar.Notation
		format   string
	}{{calendar.AsDate, "yyyy-mm-dd"}, {calendar.AsClock, "yyyy-mm-dd hh:mm:ss"}} {
		if s.styles[style.notation], err = s.file.NewStyle(&excelize.Style{CustomNumFmt: &style.format}); err != nil {
			return nil, err
		}
	}
	if s.stream, err = s.file.NewStreamWriter(s.file.GetSheetName(0)); err != nil {
		return nil, err
	}
	const wideEnoughForATime = 20
	if err := s.stream.SetColWidth(1, max(1, len(columns)), wideEnoughForATime); err != nil {
		return nil, err
	}
	for _, c := range columns {
		s.values = append(s.values, c.Name)
	}
	return s, s.endRow()
}

func (s *workbookSink) Write(row []timeseries.Cell) error {
	for i, c := range row {
		if len(c.Text) > excelize.TotalCellChars && len(utf16.Encode([]rune(c.Text))) > excelize.TotalCellChars {
			s.failed = true
			return invalid.Errorf("a cell of column %q is longer than a spreadsheet allows; write .csv or .parquet instead", s.columns[i].Name)
		}
		s.values[i] = s.value(s.columns[i].Kind, c)
	}
	return s.endRow()
}

func (s *workbookSink) value(kind timeseries.ColumnKind, c timeseries.Cell) any {
	t := calendar.Time(c.Time)
	switch {
	case kind == timeseries.TextColumn:
		return c.Text
	case kind == timeseries.BoolColumn:
		return c.Number != 0
	case math.IsNaN(c.Number):
		return nil
	case kind != timeseries.TimeColumn && math.IsInf(c.Number, 0):
		return string(cell.AppendNumber(nil, c.Number))
	case kind != timeseries.TimeColumn:
		return c.Number
	case t.Notation() <= calendar.AsYear:
		return t.Number()
	case t.Notation() == calendar.AsZoned || t.Compare(calendar.Date(1900, time.March, 1)) < 0: // a spreadsheet has no such times
		return t.String()
	}
	const daysTo1970 = 25569
	return excelize.Cell{StyleID: s.styles[t.Notation()], Value: daysTo1970 + t.Number()/86400}
}

func (s *workbookSink) endRow() error {
	if s.rows++; s.rows > excelize.TotalRows {
		s.failed = true
		return invalid.Errorf("a sheet holds at most %d rows; write .csv, .csv.gz or .parquet instead", excelize.TotalRows)
	}
	name, err := excelize.CoordinatesToCellName(1, s.rows)
	if err != nil {
		return err
	}
	return s.stream.SetRow(name, s.values)
}

func (s *workbookSink) Close() error {
	err := s.stream.Flush()
	if err == nil && !s.failed {
		err = s.file.Write(s.out)
	}
	return errors.Join(err, s.file.Close())
}
