package data

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/plume-forecast/plume/data/internal/sink"
	"github.com/plume-forecast/plume/data/timeseries"
)

// Tables to write.
//
//nolint:revive // each is documented where it is defined
type (
	TableWriter = timeseries.TableWriter
	Format      = timeseries.Format
	Column      = timeseries.Column
	ColumnKind  = timeseries.ColumnKind
)

// The kinds of column, each with the [TableWriter] method of the same name.
const (
	TextColumn   = timeseries.TextColumn
	NumberColumn = timeseries.NumberColumn
	IntColumn    = timeseries.IntColumn
	TimeColumn   = timeseries.TimeColumn
	BoolColumn   = timeseries.BoolColumn
)

// The formats of a table. In CSV, text that a spreadsheet would run as a formula gets a leading ', which [Read] removes.
var (
	CSV     = Format{}
	JSON    = timeseries.NewFormat(sink.JSON) // an array of objects
	XLSX    = timeseries.NewFormat(sink.Workbook)
	Parquet = timeseries.NewFormat(sink.Parquet)

	gzipCSV   = timeseries.NewFormat(sink.Gzip(CSV))
	jsonLines = timeseries.NewFormat(sink.JSONLines)
)

// FormatOf chooses a format by the ending of a file's name. The default is CSV.
func FormatOf(name string) Format {
	switch ending := filepath.Ext(name); strings.ToLower(ending) {
	case ".gz":
		if inner := FormatOf(strings.TrimSuffix(name, ending)); inner == JSON || inner == jsonLines {
			return timeseries.NewFormat(sink.Gzip(inner))
		}
		return gzipCSV
	case ".json":
		return JSON
	case ".jsonl", ".ndjson":
		return jsonLines
	case ".xlsx":
		return XLSX
	case ".parquet", ".pq":
		return Parquet
	}
	return CSV
}

// NewTableWriter returns a writer of a table to w. It does its own buffering.
func NewTableWriter(w io.Writer, format Format, columns []Column) *TableWriter {
	return timeseries.NewTableWriter(w, format, columns)
}
