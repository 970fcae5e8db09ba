package job

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

// EvaluateOutput says where a backtest's files go. Either may be empty.
type EvaluateOutput struct{ Folder, Plot string }

// A reportFile is one file of the report's folder.
type reportFile struct {
	name  string
	write func(io.Writer, *eval.Result) error
}

// reportFiles lists the report's files, with the tables in the format of an extension.
func reportFiles(source report.Source, extension string) []reportFile {
	table := func(name string, write func(io.Writer, data.Format, *eval.Result) error) reportFile {
		return reportFile{name + extension, func(w io.Writer, r *eval.Result) error { return write(w, data.FormatOf(extension), r) }}
	}
	return []reportFile{
		table("backtest", report.WriteBacktest),
		table("metrics", report.WriteMetrics),
		table("steps", report.WriteSteps),
		table("segments", report.WriteSegments),
		table("outputs", report.WriteOutputs),
		table("series", report.WriteSeries),
		{"table.md", func(w io.Writer, r *eval.Result) error {
			_, err := io.WriteString(w, report.Comparison(r).Markdown())
			return err
		}},
		{"report.html", func(w io.Writer, r *eval.Result) error { return report.BacktestPage(r, source).WriteHTML(w) }},
	}
}

// Evaluate reads the data, has engine compare the models, prints the
// comparison and writes the report.
func (j *Job) Evaluate(ctx context.Context, engine Engine, out EvaluateOutput) error {
	backtest, err := j.Backtest(ctx)
	if err != nil {
		return err
	}
	first, second, seen := *j, *j, new(bytes.Buffer)
	if len(j.Config.Evaluate.By) > 0 { // which may take a second reading
		first.Stdin, second.Stdin = io.TeeReader(j.Stdin, seen), seen
	}
	panel, reading, err := first.ReadPanel(ctx, j.Options())
	if err != nil {
		return err
	}
	h, err := j.Hierarchy(backtest.Models[0].Model, panel)
	if err != nil {
		return err
	}
	if _, err := j.Narrow(h.Panel); err != nil {
		return err
	}
	incumbents, err := j.incumbents(ctx, reading)
	if err != nil {
		return err
	}
	backtest.Models = append(backtest.Models, incumbents...)
	if backtest.By, err = second.groupings(ctx, panel, reading); err != nil {
		return err
	}
	if _, err := backtest.Plan(panel); err != nil { // before a folder is made for nothing
		return j.Config.Locate(err)
	}
	if err := j.Host.admitBacktest(h.Panel, backtest); err != nil {
		return err
	}
	if err := j.prepareReport(ctx, out); err != nil {
		return err
	}
	j.noteNetworks(backtest.Models)
	result, err := engine.Backtest(ctx, backtest, panel)
	if err != nil {
		return j.Config.Locate(err)
	}
	j.showBacktestWarnings(result)
	// The files come first, so that a reader who stops after the table loses none.
	if err := j.writeReport(ctx, out, result, reading); err != nil {
		return err
	}
	return j.printResult(ctx, result, j.source(reading))
}

// printResult prints the comparison, or gives a host what it asks for in its place.
func (j *Job) printResult(ctx context.Context, result *eval.Result, source report.Source) error {
	if j.Host.Attach != nil {
		for _, file := range reportFiles(source, ".csv") {
			if err := j.Host.Attach(file.name, func(w io.Writer) error { return file.write(w, result) }); err != nil {
				return err
			}
		}
		return nil
	}
	return j.Write(ctx, "", func(w io.Writer) error {
		switch {
		case j.Host.Client:
			return writeArchive(w, result, source)
		case j.Host.Page:
			return report.BacktestPage(result, source).WriteHTML(w)
		case j.Host.Table:
			return report.WriteMetrics(w, j.Host.Format, result)
		}
		_, err := io.WriteString(w, console.Printable(report.Summary(result)))
		return err
	})
}

// prepareReport makes the folder, and refuses outputs that could not be written.
func (j *Job) prepareReport(ctx context.Context, out EvaluateOutput) error {
	if err := checkPlot(out.Plot, nil); err != nil {
		return err
	}
	locations := []string{out.Plot}
	if out.Folder == "-" {
		return data.Invalidf("-o names the folder for the report; leave it out to print the tables only")
	}
	if out.Folder != "" {
		if !files.IsURL(out.Folder) {
			if err := os.MkdirAll(out.Folder, 0o777); err != nil {
				return data.Invalidf("-o names the folder for the report: %w", err)
			}
		}
		for _, file := range reportFiles(report.Source{}, ".csv") {
			locations = append(locations, files.Join(out.Folder, file.name))
		}
	}
	for _, entry := range j.Config.Evaluate.Compare {
		if err := Protect("the past forecasts", string(entry.Path), locations...); err != nil {
			return err
		}
	}
	return j.CheckOutputs(ctx, locations...)
}

func (j *Job) writeReport(ctx context.Context, out EvaluateOutput, result *eval.Result, reading data.Reading) error {
	if out.Plot != "" {
		if err := j.WritePlot(ctx, out.Plot, report.BacktestFigure(result)); err != nil {
			return err
		}
	}
	if out.Folder == "" {
		return nil
	}
	for _, file := range reportFiles(j.source(reading), ".csv") {
		if err := j.Write(ctx, files.Join(out.Folder, file.name), func(w io.Writer) error { return file.write(w, result) }); err != nil {
			return err
		}
	}
	j.Console.Notef("wrote %s", files.Name(files.Join(out.Folder, "report.html")))
	return nil
}

// source describes the job for a report that may be sent on. So it keeps only
// what bears on the result: no folders, stores or thread counts.
func (j *Job) source(reading data.Reading) report.Source {
	base := func(location config.Path) config.Path {
		if location == "" {
			return ""
		}
		return config.Path(path.Base(filepath.ToSlash(files.Name(string(location)))))
	}
	c := j.Config.MapPaths(base)
	c.Train.Threads, c.Nightly, c.Cluster = 0, config.Nightly{}, config.Cluster{}
	c.Data.Query, c.Data.FutureQuery = "", "" // a query of another server may hold its password
	reading.Name = string(base(config.Path(reading.Name)))
	if j.Host.Name != "" {
		c.Data.Path = config.Path(reading.Name)
	}
	source := report.Source{Data: reading.Name, Reading: reading.Summary(), Config: c.YAML(), Version: Version()}
	if j.AsOf != "" {
		source.Reading += " (as of " + j.AsOf + ")"
	}
	return source
}
