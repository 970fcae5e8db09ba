package anomaly

import (
	"io"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// A Table says how detections are written. Its columns are unique_id, ds, y, expected,
// lo, hi, score and anomaly.
type Table struct {
	OnlyAnomalies bool // leave out the other rows
}

// Write writes one row for each row of each detection.
func (t Table) Write(w io.Writer, format data.Format, detections []Detection) error {
	table := t.Open(w, format)
	for i := range detections {
		for row := range detections[i].Score {
			if table.Row(&detections[i], row) != nil {
				return table.Close()
			}
		}
	}
	return table.Close()
}

// A Writer writes a [Table] row by row.
type Writer struct {
	only  bool
	table *data.TableWriter
}

// Open starts the table.
func (t Table) Open(w io.Writer, format data.Format) Writer {
	columns := []data.Column{{Name: "unique_id", Kind: data.TextColumn}, {Name: "ds", Kind: data.TimeColumn}}
	for _, name := range []string{"y", "expected", "lo", "hi", "score"} {
		columns = append(columns, data.Column{Name: name, Kind: data.NumberColumn})
	}
	return Writer{t.OnlyAnomalies, data.NewTableWriter(w, format, append(columns, data.Column{Name: "anomaly", Kind: data.BoolColumn}))}
}

// Row adds one row of a detection, unless the table leaves it out.
func (w Writer) Row(d *Detection, row int) error {
	score := d.Score[row]
	if w.only && score < Threshold {
		return nil
	}
	w.table.Text(d.ID)
	w.table.Time(d.TimeAt(row))
	for _, number := range [...]float64{d.Values[row], d.Expected[row], d.Lo[row], d.Hi[row], score} {
		w.table.Number(number)
	}
	w.table.Bool(score >= Threshold)
	return w.table.EndRow()
}

// Flush writes out the rows so far, if the format is CSV.
func (w Writer) Flush() error { return w.table.Flush() }

// Close finishes the table. It does not close the underlying writer.
func (w Writer) Close() error { return w.table.Close() }
