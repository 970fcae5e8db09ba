package nightly

import (
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// writer returns what writes the publication, in the format that location asks for.
func (p publication) writer(location string) func(io.Writer) error {
	return func(w io.Writer) error {
		switch format := job.FormatOf(location); {
		case p.wide && !files.IsDatabase(location):
			return p.writeWide(w, format)
		case p.table == nil:
			return forecast.Table{Cutoff: true}.Write(w, format, p.forecasts)
		case p.table.Reaches != nil:
			return writeReaches(w, format, p.table)
		default:
			return writeRows(w, format, p.table)
		}
	}
}

func (p publication) writeWide(w io.Writer, format data.Format) error {
	grid := report.NewGrid(p.hierarchy, p.hierarchy.Panel.Series, len(p.forecasts[0].Mean))
	return grid.Write(w, format, func(yield func(forecast.Forecast, error) bool) {
		for _, f := range slices.Concat(p.forecasts, p.sums()) {
			if !yield(f, nil) {
				return
			}
		}
	})
}

func writeRows(w io.Writer, format data.Format, t *record.Table) error {
	out := data.NewTableWriter(w, format, slices.Concat(
		[]data.Column{{Name: "unique_id"}, {Name: "ds", Kind: data.TimeColumn}}, job.NumberColumns(t.Columns...),
		[]data.Column{{Name: "cutoff", Kind: data.TimeColumn}, {Name: "method"}},
	))
	for _, entry := range t.Entries {
		for row := range len(entry.Cells) / len(t.Columns) {
			out.Text(entry.ID)
			out.Time(entry.Timeline.At(row + entry.Steps - 1))
			for _, cell := range entry.Cells[row*len(t.Columns):][:len(t.Columns)] {
				out.Number(cell)
			}
			out.Time(entry.Timeline.At(-1))
			out.Text(entry.Method)
			_ = out.EndRow() // Close returns it too
		}
	}
	return out.Close()
}

func writeReaches(w io.Writer, format data.Format, t *record.Table) error {
	var layout forecast.Table
	out := data.NewTableWriter(w, format, slices.Concat(
		[]data.Column{{Name: "unique_id"}}, layout.ReachColumns(), []data.Column{{Name: "cutoff", Kind: data.TimeColumn}, {Name: "method"}},
	))
	for _, entry := range t.Entries {
		out.Text(entry.ID)
		layout.WriteReach(out, entry.Timeline, entry.Cells)
		out.Time(entry.Timeline.At(-1))
		out.Text(entry.Method)
		_ = out.EndRow() // Close returns it too
	}
	return out.Close()
}
