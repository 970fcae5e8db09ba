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
	columns := []data.Column{{Name: "unique_id", Kind: data.TextColumn}, {Name: "ds", Kind: data.TimeColumn}}
	for _, name := range []string{"y", "expected", "lo", "hi", "score"} {
		columns = append(columns, data.Column{Name: name, Kind: data.NumberColumn})
	}
	table := data.NewTableWriter(w, format, append(columns, data.Column{Name: "anomaly", Kind: data.BoolColumn}))
	for _, d := range detections {
		for row, score := range d.Score {
			if t.OnlyAnomalies && score < Threshold {
				continue
			}
			table.Text(d.ID)
			table.Time(d.TimeAt(row))
			for _, number := range [...]float64{d.Values[row], d.Expected[row], d.Lo[row], d.Hi[row], score} {
				table.Number(number)
			}
			table.Bool(score >= Threshold)
			if table.EndRow() != nil {
				return table.Close()
			}
		}
	}
	return table.Close()
}
