package job

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// A view is what an output shows besides the forecasts themselves.
type view struct {
	hierarchy    *reconcile.Hierarchy
	shown, truth data.Panel
	reading      data.Reading
	horizon      int
	warnings     func() []string // those so far
}

func (v view) grid() report.Grid { return report.NewGrid(v.hierarchy, v.shown.Series, v.horizon) }

// writesPage reports whether a location is to get the forecast page.
func (j *Job) writesPage(location string) bool {
	if isStdout(location) {
		return j.Host.Page || j.Host.Attach != nil
	}
	extension := strings.ToLower(filepath.Ext(files.Name(location)))
	return !files.IsDatabase(location) && (extension == ".html" || extension == ".htm")
}

// checkView refuses what a page or a wide table could not show.
func (j *Job) checkView(out Output) error {
	switch page := j.writesPage(out.Location); {
	case page && (out.Wide || out.Table.Details || out.Table.Samples > 0):
		return data.Invalidf("--wide, --details and --samples shape a table, and the output is a page; leave them out, or write .csv or .xlsx")
	case page:
		return nil
	case out.Wide && files.IsDatabase(out.Location):
		return data.Invalidf("--wide would give the database's table new columns with every run; leave it out, or write a file")
	case out.Wide && (out.Table.Details || out.Table.Explain || out.Table.Samples > 0 || j.flagSets("quantiles", "above", "total", "reaches")):
		return data.Invalidf("--wide has one column of means for each step, and no room for details, explanations, samples, quantiles or totals; ask for one at a time")
	}
	return CheckTable(out.Location, 0)
}

// checkSize refuses a table that the output's format could not hold.
func (j *Job) checkSize(out Output, v view) error {
	rows := len(v.shown.Series)
	switch {
	case j.writesPage(out.Location):
		return nil
	case out.Wide && FormatOf(out.Location) == data.XLSX && !fitsSheet(v.grid()):
		return data.Invalidf("%s: the steps are too many for the columns of a sheet; leave out --wide, or use .csv", files.Name(out.Location))
	case !out.Wide && !out.Table.Summed() && out.Table.Reaches == nil:
		rows *= v.horizon * max(1, out.Table.Samples)
	}
	return CheckTable(out.Location, rows)
}

func fitsSheet(g report.Grid) bool { return len(g.Columns()) <= excelize.MaxColumns }

// recordWarnings has the job keep its warnings from now on, so that a page can repeat them.
func (j *Job) recordWarnings() (sofar func() []string) {
	var mutex sync.Mutex
	var warnings []string
	j.Console = j.Console.Knowing(func(warning string) bool {
		mutex.Lock()
		defer mutex.Unlock()
		warnings = append(warnings, warning)
		return false
	})
	return func() []string {
		mutex.Lock()
		defer mutex.Unlock()
		return slices.Clone(warnings)
	}
}

// writeView writes the forecasts as the output asks: as a page, a wide table or a long one.
func (j *Job) writeView(ctx context.Context, out Output, v view, forecasts Forecasts) error {
	if j.Host.Attach != nil {
		return j.attachViews(out, v, forecasts)
	}
	return j.Write(ctx, out.Location, func(w io.Writer) error {
		switch {
		case j.writesPage(out.Location):
			return j.writePage(w, out, v, forecasts)
		case out.Wide:
			if j.Host.Client && isStdout(out.Location) { // which is told the id columns apart, and needs only unique_id
				joined := *v.hierarchy
				joined.Panel.IDColumns, v.hierarchy = nil, &joined
			}
			return v.grid().Write(w, j.formatOf(out.Location), forecasts)
		}
		return out.Table.Stream(w, j.formatOf(out.Location), forecasts)
	})
}

func (j *Job) writePage(w io.Writer, out Output, v view, forecasts Forecasts) error {
	viewer := report.NewViewer(v.grid(), out.Table, v.truth)
	for f, err := range forecasts {
		if err == nil {
			err = viewer.Add(f)
		}
		if err != nil {
			return err
		}
	}
	var conditions []string
	if j.AsOf != "" {
		conditions = append(conditions, "as of "+j.AsOf)
	}
	if len(out.Scenario) > 0 {
		conditions = append(conditions, "under the scenario "+strings.Join(out.Scenario, ", "))
	}
	if omission := viewer.Omission(); omission != "" {
		j.Console.Warnf("%s", omission)
	}
	warnings := v.warnings()
	for _, location := range []string{v.reading.Name, j.Options().FuturePath} { // a page is sent on, so it names no folder
		for i := 0; i < len(warnings) && location != ""; i++ {
			warnings[i] = strings.ReplaceAll(warnings[i], location, filepath.Base(location))
		}
	}
	return report.ForecastPage(viewer, j.source(v.reading), conditions, warnings).WriteHTML(w)
}

// attachViews gives the host the page, the long table and the wide one.
func (j *Job) attachViews(out Output, v view, stream Forecasts) error {
	var all []forecast.Forecast
	for f, err := range stream {
		if err != nil {
			return err
		}
		all = append(all, f)
	}
	again := func(yield func(forecast.Forecast, error) bool) {
		for _, f := range all {
			if !yield(f, nil) {
				return
			}
		}
	}
	if err := j.Host.Attach("forecast.html", func(w io.Writer) error { return j.writePage(w, out, v, again) }); err != nil {
		return err
	}
	if grid := v.grid(); fitsSheet(grid) && len(all) < excelize.TotalRows {
		if err := j.Host.Attach("forecast.xlsx", func(w io.Writer) error { return grid.Write(w, data.XLSX, again) }); err != nil {
			return err
		}
	}
	return j.Host.Attach("forecast.csv", func(w io.Writer) error { return out.Table.Write(w, data.CSV, all) })
}
