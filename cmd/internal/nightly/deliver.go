package nightly

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// deliver publishes the last run, whose panel and forecasts are given, and prunes the store.
// Done again, it leaves a published file untouched if that is still right.
func (r *Runs) deliver(ctx context.Context, s standing, panel data.Panel, forecasts []forecast.Forecast, again bool) error {
	p, err := r.publicationOf(ctx, s.last, panel, forecasts)
	if err != nil {
		return err
	}
	if write := p.writer(r.publish); files.IsDatabase(r.publish) {
		r.job.Identify(p.hierarchy, s.last.Prediction.Outputs.Groups)
		err = r.job.WriteTable(ctx, r.store.Guard(), write)
	} else if !again || !files.Holds(ctx, r.publish, write) {
		err = r.write(ctx, r.publish, write)
	}
	if err != nil {
		return err
	}
	morning := r.morningOf(s, panel, p)
	morning.NothingNew = again
	if err := r.write(ctx, r.report, morning.Page().WriteHTML); err != nil {
		return err
	}
	if err := r.store.Prune(ctx, r.index); err != nil || r.metrics == "" {
		return err
	}
	return r.write(ctx, r.metrics, r.metricsOf(s, true))
}
