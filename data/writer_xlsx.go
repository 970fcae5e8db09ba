package data

import (
	"errors"
	"io"
	"math"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"
)

type workbookSink struct {
	out     io.Writer
	file    *excelize.File
	stream  *excelize.StreamWriter
	columns []Column
	styles  map[notation]int
	values  []any
	rows    int
	failed  bool
}

func newWorkbookSink(w io.Writer, columns []Column) (sink, error) {
	s := &workbookSink{out: w, file: excelize.NewFile(), columns: columns, styles: map[notation]int{}}
	var err error
	for _, style := range []struct {
		notation notation
		format   string
	}{{asDate, "yyyy-mm-dd"}, {asClock, "yyyy-mm-dd hh:mm:ss"}} {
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

func (s *workbookSink) write(row []tableCell) error {
	for i, c := range row {
		if len(c.text) > excelize.TotalCellChars && len(utf16.Encode([]rune(c.text))) > excelize.TotalCellChars {
			s.failed = true
			return Invalidf("a cell of column %q is longer than a spreadsheet allows; write .csv or .parquet instead", s.columns[i].Name)
		}
		s.values[i] = s.value(s.columns[i].Kind, c)
	}
	return s.endRow()
}

func (s *workbookSink) value(kind ColumnKind, c tableCell) any {
	switch {
	case kind == TextColumn:
		return c.text
	case kind == BoolColumn:
		return c.number != 0
	case kind != TimeColumn && math.IsNaN(c.number):
		return nil
	case kind != TimeColumn && math.IsInf(c.number, 0):
		return string(appendNumber(nil, c.number))
	case kind != TimeColumn:
		return c.number
	case c.time.notation <= asYear:
		return c.time.Number()
	case c.time.notation == asZoned || c.time.Compare(Date(1900, time.March, 1)) < 0: // a spreadsheet has no such times
		return c.time.String()
	}
	const daysTo1970 = 25569
	return excelize.Cell{StyleID: s.styles[c.time.notation], Value: daysTo1970 + c.time.Number()/86400}
}

func (s *workbookSink) endRow() error {
	if s.rows++; s.rows > excelize.TotalRows {
		s.failed = true
		return Invalidf("a sheet holds at most %d rows; write .csv, .csv.gz or .parquet instead", excelize.TotalRows)
	}
	name, err := excelize.CoordinatesToCellName(1, s.rows)
	if err != nil {
		return err
	}
	return s.stream.SetRow(name, s.values)
}

func (s *workbookSink) close() error {
	err := s.stream.Flush()
	if err == nil && !s.failed {
		err = s.file.Write(s.out)
	}
	return errors.Join(err, s.file.Close())
}
