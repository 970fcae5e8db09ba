package nightly

import (
	"context"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// deliver publishes the last run, whose panel and whole sheet are given, and prunes the store.
func (r *Runs) deliver(ctx context.Context, s standing, panel data.Panel, sheet *ledger.Sheet) error {
	forecasts := sheet.Published()
	if err := r.write(ctx, r.publish, table(r.publish, forecasts)); err != nil {
		return err
	}
	if err := r.write(ctx, r.report, morningOf(s, panel, forecasts).Page().WriteHTML); err != nil {
		return err
	}
	if err := r.store.Prune(ctx, r.index); err != nil || r.metrics == "" {
		return err
	}
	return r.write(ctx, r.metrics, r.metricsOf(s, true))
}

// table writes forecasts as they are published, in the format that location asks for.
func table(location string, forecasts []forecast.Forecast) func(io.Writer) error {
	return func(w io.Writer) error {
		return forecast.Table{Cutoff: true}.Write(w, job.FormatOf(location), forecasts)
	}
}

// writeIfDifferent leaves a file untouched if it has the content already.
func (r *Runs) writeIfDifferent(ctx context.Context, location string, write func(io.Writer) error) error {
	if files.Holds(ctx, location, write) {
		return nil
	}
	return r.write(ctx, location, write)
}
