package sink

import (
	"errors"
	"io"
	"math"
	"slices"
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
	styles  map[string]int // by number format
	values  []any
	rows    int
	failed  bool
}

// Workbook starts an xlsx file. Its header, and the columns of text that come first, stay in view.
func Workbook(w io.Writer, columns []timeseries.Column) (timeseries.Sink, error) {
	s := &workbookSink{out: w, file: excelize.NewFile(), columns: columns, styles: map[string]int{}}
	var err error
	if s.stream, err = s.file.NewStreamWriter(s.file.GetSheetName(0)); err != nil {
		return nil, err
	}
	const wideEnoughForATime = 20
	if err := s.stream.SetColWidth(1, max(1, len(columns)), wideEnoughForATime); err != nil {
		return nil, err
	}
	if err := s.stream.SetPanes(frozenPanes(columns)); err != nil {
		return nil, err
	}
	for _, c := range columns {
		var heading any = c.Name
		if t := new(calendar.Time); c.Kind == timeseries.NumberColumn && t.UnmarshalText([]byte(c.Name)) == nil && t.Notation() > calendar.AsYear {
			heading = s.time(*t) // a column for each step
		}
		s.values = append(s.values, heading)
	}
	return s, s.endRow()
}

func frozenPanes(columns []timeseries.Column) *excelize.Panes {
	const most = 3 // more would leave no room to scroll
	texts := slices.IndexFunc(columns, func(c timeseries.Column) bool { return c.Kind != timeseries.TextColumn })
	if texts < 1 || texts > most {
		return &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	}
	return &excelize.Panes{Freeze: true, XSplit: texts, YSplit: 1, TopLeftCell: string(rune('A'+texts)) + "2", ActivePane: "bottomRight"}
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
	switch {
	case kind == timeseries.TextColumn:
		return c.Text
	case kind == timeseries.BoolColumn:
		return c.Number != 0
	case math.IsNaN(c.Number):
		return nil
	case kind == timeseries.TimeColumn:
		return s.time(calendar.Time(c.Time))
	case math.IsInf(c.Number, 0):
		return string(cell.AppendNumber(nil, c.Number))
	case kind == timeseries.IntColumn:
		return c.Number
	}
	return s.styled(c.Number, numberFormat(c.Number))
}

// numberFormat shows three digits or more. The cell keeps them all.
func numberFormat(x float64) string {
	switch size := math.Abs(x); {
	case size >= 1e15 || size > 0 && size < 0.001:
		return "0.00E+00"
	case size >= 100 || size == math.Trunc(size):
		return "#,##0"
	case size >= 10:
		return "0.0"
	case size >= 1:
		return "0.00"
	}
	return "0.000#"
}

func (s *workbookSink) time(t calendar.Time) any {
	const daysTo1970 = 25569
	switch {
	case t.Notation() <= calendar.AsYear:
		return t.Number()
	case t.Notation() == calendar.AsZoned || t.Compare(calendar.Date(1900, time.March, 1)) < 0: // a spreadsheet has no such times
		return t.String()
	case t.Notation() == calendar.AsDate:
		return s.styled(daysTo1970+t.Number()/86400, "yyyy-mm-dd")
	}
	return s.styled(daysTo1970+t.Number()/86400, "yyyy-mm-dd hh:mm:ss")
}

func (s *workbookSink) styled(x float64, format string) excelize.Cell {
	if _, made := s.styles[format]; !made {
		s.styles[format], _ = s.file.NewStyle(&excelize.Style{CustomNumFmt: new(format)}) // fails only for an empty format
	}
	return excelize.Cell{StyleID: s.styles[format], Value: x}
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
