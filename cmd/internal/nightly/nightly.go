// Package nightly is the unattended job: it scores, adjusts, trains, publishes and records.
//
// A run's forecast and scores follow from the store, the config and the data; the clock only
// dates it. Its last write to the store moves the pointer, and the published files are then
// made from what was stored. So a run that dies before that write is repeated exactly by the
// next, and one that dies after it leaves the next only the files to bring up to date.
//
// The statistics are in packages eval and monitor, and the stored types in package record.
package nightly

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
)

// A Summary says what a run did.
type Summary = record.Summary

// Options are the choices of one run.
type Options struct {
	// Force accepts a file that looks broken beside the last one, or that ends earlier.
	Force bool
}

// Tonight does one run of a job. It fails with [store.ErrBusy] if another holds the store.
// Any other failure is written to the report and the metrics too.
func Tonight(ctx context.Context, j *job.Job, engine job.Engine, opts Options) (Summary, error) {
	if err := Check(j); err != nil {
		return Summary{}, ReportFailure(ctx, j, err)
	}
	runs, err := Open(ctx, j)
	if err != nil {
		return Summary{}, ReportFailure(ctx, j, err)
	}
	defer runs.Close()
	return runs.tonight(ctx, engine, opts)
}

func (r *Runs) tonight(ctx context.Context, engine job.Engine, opts Options) (Summary, error) {
	n := &night{Runs: r, engine: engine, force: opts.Force}
	summary, err := n.run(ctx)
	if err != nil {
		return Summary{}, r.reportFailure(ctx, r.job.Config.Locate(err))
	}
	return summary, nil
}
