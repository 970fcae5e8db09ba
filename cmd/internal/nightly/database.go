package nightly

import (
	"context"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// publishedAt names the published file or table, without any password.
func (s settings) publishedAt() string {
	if files.IsDatabase(s.publish) {
		return files.Name(s.publish) + " table " + s.table
	}
	return files.Name(s.publish)
}

// publishesAs reports whether another job writes the same file or table.
func (s settings) publishesAs(other settings) bool {
	if files.IsDatabase(s.publish) {
		return s.publishedAt() == other.publishedAt()
	}
	return sameLocation(other.publish, s.publish)
}

// nameTable gives the job the table that it publishes, if any.
func (r *Runs) nameTable() error {
	switch database := files.IsDatabase(r.publish); {
	case database && r.table == "":
		return r.job.Config.Invalidf("nightly.publish", "which table of the database? Set nightly.table")
	case !database && r.table != "":
		return r.job.Config.Invalidf("nightly.table", "it needs a database; set nightly.publish to a URL, like postgres://user@host/database, or leave this out")
	}
	r.job.Table = r.table
	return nil
}

// publishTable replaces the rows of the job's table with those of a run, whose panel and forecasts are given.
func (r *Runs) publishTable(ctx context.Context, run record.Run, panel data.Panel, forecasts []forecast.Forecast, write func(io.Writer) error) error {
	ids := make([]string, len(forecasts))
	for i, f := range forecasts {
		ids[i] = f.ID
	}
	panel, err := panel.Select(ids...)
	if err != nil {
		return err
	}
	groups := run.Prediction.Outputs.Groups
	h, err := reconcile.New(panel, forecast.Model{Horizon: len(forecasts[0].Mean), Outputs: forecast.Outputs{Groups: groups}})
	if err != nil {
		return err
	}
	r.job.Identify(h, groups)
	return r.job.WriteTable(ctx, r.store.Guard(), write)
}
