package data

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// A Format is a kind of file that a [TableWriter] writes.
type Format int

// The formats of a table.
const (
	CSV       Format = iota // text is written unchanged, as ids must be
	ReportCSV               // for people: text that a spreadsheet would run as a formula gets a leading '
	GzipCSV
	XLSX
	Parquet
)

// FormatOf chooses a format by the ending of a file's name. The default is CSV.
func FormatOf(name string) Format {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".gz":
		return GzipCSV
	case ".xlsx":
		return XLSX
	case ".parquet", ".pq":
		return Parquet
	}
	return CSV
}

// A ColumnKind is the type of a column's cells.
type ColumnKind int

// The kinds of column, each with the [TableWriter] method of the same name.
const (
	TextColumn ColumnKind = iota
	NumberColumn
	IntColumn
	TimeColumn
	BoolColumn
)

// A Column is one column of a table to write.
type Column struct {
	Name string
	Kind ColumnKind
}

// A tableCell holds the one field that its column's kind names.
type tableCell struct {
	text   string
	number float64 // also an integer, and 1 for true
	time   Time
}

// A sink stores rows in one format.
type sink interface {
	write(row []tableCell) error
	close() error
}

// A TableWriter streams a table: one call for each cell of a row, from left to
// right, then EndRow. Close must follow the last row. A cell of the wrong kind panics.
type TableWriter struct {
	columns []Column
	row     []tableCell
	sink    sink
	err     error
}

// NewTableWriter returns a writer of a table to w. It does its own buffering.
func NewTableWriter(w io.Writer, format Format, columns []Column) *TableWriter {
	t := &TableWriter{columns: columns}
	switch format {
	case XLSX:
		t.sink, t.err = newWorkbookSink(w, columns)
	case Parquet:
		t.sink = &parquetSink{out: w, columns: columns}
	default:
		t.sink = newCSVSink(w, format, columns)
	}
	return t
}

// Text adds a cell of text.
func (t *TableWriter) Text(s string) { t.add(TextColumn, tableCell{text: s}) }

// Number adds a number. NaN leaves the cell empty.
func (t *TableWriter) Number(x float64) { t.add(NumberColumn, tableCell{number: x}) }

// Int adds a whole number.
func (t *TableWriter) Int(n int) { t.add(IntColumn, tableCell{number: float64(n)}) }

// Time adds a time. All the times of a column must come from one panel.
func (t *TableWriter) Time(at Time) { t.add(TimeColumn, tableCell{time: at}) }

// Bool adds true or false.
func (t *TableWriter) Bool(b bool) {
	var c tableCell
	if b {
		c.number = 1
	}
	t.add(BoolColumn, c)
}

func (t *TableWriter) add(kind ColumnKind, c tableCell) {
	if column := t.columns[len(t.row)]; column.Kind != kind {
		panic(fmt.Sprintf("data: cell of the wrong kind for column %q", column.Name))
	}
	t.row = append(t.row, c)
}

// EndRow finishes a row. It returns the first error so far, as Close does again.
func (t *TableWriter) EndRow() error {
	if len(t.row) != len(t.columns) {
		panic(fmt.Sprintf("data: row of %d cells in a table of %d columns", len(t.row), len(t.columns)))
	}
	if t.err == nil {
		t.err = t.sink.write(t.row)
	}
	t.row = t.row[:0]
	return t.err
}

// Close finishes the table. It does not close the underlying writer.
func (t *TableWriter) Close() error {
	if t.sink != nil {
		if err := t.sink.close(); t.err == nil {
			t.err = err
		}
		t.sink = nil
	}
	return t.err
}
