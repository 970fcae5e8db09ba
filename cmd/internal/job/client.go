package job

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// ClientHost returns the host of a job that another program runs over pipes, as the Python
// package does. Tables are printed as Parquet, and all else goes to w as [console.Event]s.
func ClientHost(w io.Writer) Host {
	return Host{Client: true, Name: "DataFrame", Format: data.Parquet, Console: console.ForClient(w)}
}

// columnsEvent tells a client which columns were read, so that it can answer in their names and types.
type columnsEvent struct {
	Time      []string `json:"time"`
	Target    []string `json:"target"`
	Timezone  string   `json:"timezone"`
	Format    string   `json:"time_format"`
	DateOrder string   `json:"date_order"`
}

// labelsEvent tells a client what each unique_id stands for.
type labelsEvent struct {
	IDs     []string      `json:"ids"`
	Columns []labelColumn `json:"columns"`
}

// A labelColumn has a label for each id. It is nil for a sum over the column.
type labelColumn struct {
	Name   string    `json:"name"`
	Labels []*string `json:"labels"`
}

// tellReading sends a client the columns and the series of the data.
func (j *Job) tellReading(panel data.Panel, reading data.Reading) {
	if !j.Host.Client {
		return
	}
	opts := reading.Options
	event := columnsEvent{Time: []string{}, Timezone: opts.Timezone, Format: opts.TimeFormat, DateOrder: opts.Hints.DateOrder}
	for _, c := range reading.Columns {
		switch {
		case c.Role == data.RoleTime && !strings.EqualFold(opts.Frequency, data.NoFrequency):
			event.Time = append(event.Time, c.Name)
		case c.Role == data.RoleTarget:
			event.Target = append(event.Target, c.Name)
		}
	}
	console.Send(j.Console, "columns", event)
	console.Send(j.Console, "labels", labelsOf(&reconcile.Hierarchy{Panel: panel, Series: len(panel.Series)}, nil))
}

// tellSums sends a client the series again, now with their sums by the groups.
func (j *Job) tellSums(h *reconcile.Hierarchy, groups [][]string) {
	if j.Host.Client && len(h.Levels) > 0 {
		console.Send(j.Console, "labels", labelsOf(h, groups))
	}
}

func labelsOf(h *reconcile.Hierarchy, groups [][]string) labelsEvent {
	event, series := labelsEvent{Columns: []labelColumn{}}, h.Panel.Series
	for _, s := range series {
		event.IDs = append(event.IDs, s.ID)
	}
	for _, name := range slices.Concat(h.Panel.IDColumns, slices.Concat(groups...)) {
		same := func(other string) bool { return strings.EqualFold(name, other) }
		if slices.ContainsFunc(event.Columns, func(c labelColumn) bool { return same(c.Name) }) {
			continue
		}
		valueOf, _ := h.Panel.Label(name)
		labels := make([]*string, len(series))
		for i, s := range series[:h.Series] {
			labels[i] = new(valueOf(s))
		}
		for l, level := range h.Levels {
			for i := level.From; i < level.To && slices.ContainsFunc(groups[l], same); i++ {
				labels[i] = labels[h.Members(i)[0]]
			}
		}
		event.Columns = append(event.Columns, labelColumn{name, labels})
	}
	return event
}

// writeArchive gives a client a backtest's files as one zip, with the tables as Parquet.
func writeArchive(w io.Writer, result *eval.Result, source report.Source) error {
	archive := zip.NewWriter(w)
	summary := reportFile{"summary.txt", func(w io.Writer, r *eval.Result) error {
		_, err := io.WriteString(w, console.Printable(report.Summary(r)))
		return err
	}}
	for _, file := range append(reportFiles(source, ".parquet"), summary) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: file.name, Method: zip.Store})
		if err != nil {
			return err
		}
		if err := file.write(member, result); err != nil {
			return err
		}
	}
	return archive.Close()
}

// History prints the series and their sums as they are read, in the columns unique_id, ds
// and y. If model names a saved one, the data is read as its training data was.
func (j *Job) History(ctx context.Context, model string) error {
	reader, opts := *j, j.Options()
	if model != "" {
		predictor, trained, err := j.loadPredictor(ctx, model)
		if err != nil {
			return err
		}
		opts, reader.Config.Forecast = trained, config.FromRecipe(predictor.Model()).Forecast
	}
	panel, _, err := reader.ReadPanel(ctx, opts)
	if err != nil {
		return err
	}
	h, err := reader.Hierarchy(reader.Config.Recipe(), panel)
	if err != nil {
		return err
	}
	return j.Write(ctx, "", func(w io.Writer) error {
		table := data.NewTableWriter(w, j.formatOf(""), []data.Column{{Name: "unique_id"}, {Name: "ds", Kind: data.TimeColumn}, {Name: "y", Kind: data.NumberColumn}})
		for _, s := range h.Panel.Series {
			for step, y := range s.Values {
				table.Text(s.ID)
				table.Time(s.Timeline.At(step))
				table.Number(y)
				_ = table.EndRow() // Close repeats it
			}
		}
		return table.Close()
	})
}

// CopyModel writes the model file at one location to another, unchanged, if it can be loaded.
func (j *Job) CopyModel(ctx context.Context, from, to string) error {
	r, name, err := j.open(ctx, from)
	if err != nil {
		return err
	}
	defer r.Close()
	var content bytes.Buffer
	if _, err := forecast.Load(io.TeeReader(r, &content)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if err := j.CheckOutputs(ctx, to); err != nil {
		return err
	}
	return j.Write(ctx, to, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(&content, r))
		return err
	})
}
