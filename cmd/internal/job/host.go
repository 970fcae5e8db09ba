package job

import (
	"cmp"
	"context"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// A Host runs a job on someone else's behalf, as the server does. The zero value is the command line.
type Host struct {
	Client  bool                // see [ClientHost]
	Format  data.Format         // of a table on standard output
	Console *console.Console    // if set, it takes the notes
	Model   *forecast.Predictor // if set, it stands in for the saved model that the job names
	Limits  data.Limits         // on the data read
	Name    string              // of the data on standard input
	// Table has evaluate print its metrics as a table, and Page has a command print its page.
	Table, Page bool
	// Attach, if set, takes a command's page and its tables as files, in place of standard output.
	Attach func(name string, write func(io.Writer) error) error
	// Admit, if set, may refuse the settings, and AdmitForecast a forecast that holds so many numbers.
	Admit         func(config.Config) error
	AdmitForecast func(numbers int) error
}

type hostKey struct{}

// WithHost returns the context of a command that a host runs.
func WithHost(ctx context.Context, host Host) context.Context {
	return context.WithValue(ctx, hostKey{}, host)
}

// HostOf returns the host that [WithHost] set, if any.
func HostOf(ctx context.Context) Host {
	host, _ := ctx.Value(hostKey{}).(Host)
	return host
}

// formatOf is [FormatOf], but leaves standard output to the host.
func (j *Job) formatOf(location string) data.Format {
	if isStdout(location) {
		return j.Host.Format
	}
	return FormatOf(location)
}

func (h Host) admitForecast(panel data.Panel, model forecast.Model, table forecast.Table) error {
	const perStep, perSample = 4, 4 // a mean and three variances; a row's cells
	const perExplanation = 8        // the baseline, the holidays and three analogs
	if h.AdmitForecast == nil {
		return nil
	}
	numbers := perStep + 2*len(model.BandLevels()) + len(table.TailColumns()) + perSample*table.Samples
	if table.Explain {
		numbers += perExplanation + len(panel.Future)
	}
	return h.AdmitForecast(len(panel.Series) * model.Horizon * numbers)
}

// admitBacktest counts every model's forecasts from every cutoff, since a backtest holds them all.
func (h Host) admitBacktest(panel data.Panel, b eval.Backtest) error {
	const usualFolds, perStep = 8, 5 // a mean, three variances and the actual value
	if h.AdmitForecast == nil {
		return nil
	}
	model, steps := b.Models[0].Model, 0
	for _, s := range panel.Series {
		if scored := model.Horizon * cmp.Or(b.Folds, usualFolds); scored > 0 {
			steps += min(scored, len(s.Values))
		} else { // all that follows the split
			steps += len(s.Values) * max(model.Window, 1)
		}
	}
	return h.AdmitForecast(steps * (len(b.Models) + 1) * (perStep + 2*len(model.BandLevels())))
}
