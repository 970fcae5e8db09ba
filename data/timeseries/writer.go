package timeseries

import (
	"fmt"
	"io"
	"math"
)

// A Format is a kind of file that a [TableWriter] writes. The zero value is CSV.
// Package data has the others.
type Format struct{ open *Opener }

// An Opener starts a table with the given columns on w.
type Opener func(w io.Writer, columns []Column) (Sink, error)

// NewFormat returns the format that open writes. It equals no other.
func NewFormat(open Opener) Format { return Format{&open} }

// Open starts a table in the format.
func (f Format) Open(w io.Writer, columns []Column) (Sink, error) {
	if f.open == nil {
		return newCSVSink(w, columns), nil
	}
	return (*f.open)(w, columns)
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
	Name     string
	Kind     ColumnKind
	Optional bool // a column of times that may have empty cells
}

// A Cell holds the one field that its column's kind names.
type Cell struct {
	Text   string
	Number float64 // also an integer, and 1 for true; NaN for an empty number or time
	Time   Time
}

// A Sink stores rows in one format. Write must not keep its row, and Close leaves the underlying writer open.
type Sink interface {
	Write(row []Cell) error
	Close() error
}

// A TableWriter streams a table: one call for each cell of a row, from left to
// right, then EndRow. Close must follow the last row. A cell of the wrong kind panics.
type TableWriter struct {
	columns []Column
	row     []Cell
	sink    Sink
	err     error
}

// NewTableWriter returns a writer of a table to w. It does its own buffering.
func NewTableWriter(w io.Writer, format Format, columns []Column) *TableWriter {
	t := &TableWriter{columns: columns}
	t.sink, t.err = format.Open(w, columns)
	return t
}

// Text adds a cell of text.
func (t *TableWriter) Text(s string) { t.add(TextColumn, Cell{Text: s}) }

// Number adds a number. NaN leaves the cell empty.
func (t *TableWriter) Number(x float64) { t.add(NumberColumn, Cell{Number: x}) }

// Int adds a whole number.
func (t *TableWriter) Int(n int) { t.add(IntColumn, Cell{Number: float64(n)}) }

// Time adds a time. All the times of a column must come from one panel.
func (t *TableWriter) Time(at Time) { t.add(TimeColumn, Cell{Time: at}) }

// NoTime leaves a cell of an optional column empty. Like is any time of the column's panel, and gives its type.
func (t *TableWriter) NoTime(like Time) { t.add(TimeColumn, Cell{Number: math.NaN(), Time: like}) }

// Bool adds true or false.
func (t *TableWriter) Bool(b bool) {
	var c Cell
	if b {
		c.Number = 1
	}
	t.add(BoolColumn, c)
}

func (t *TableWriter) add(kind ColumnKind, c Cell) {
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
		t.err = t.sink.Write(t.row)
	}
	t.row = t.row[:0]
	return t.err
}

// Flush writes out the rows so far, if the format is CSV. It returns the first error so far.
func (t *TableWriter) Flush() error {
	if csv, ok := t.sink.(*csvSink); ok && t.err == nil {
		t.err = csv.out.Flush()
	}
	return t.err
}

// Close finishes the table. It does not close the underlying writer.
func (t *TableWriter) Close() error {
	if t.sink != nil {
		if err := t.sink.Close(); t.err == nil {
			t.err = err
		}
		t.sink = nil
	}
	return t.err
}
