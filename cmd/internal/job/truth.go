package job

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// readInput reads the data to forecast. Under --as-of, a page or a plot also shows what then
// happened. That takes a reading of its own, so that nothing after the cutoff can reach the model.
func (j *Job) readInput(ctx context.Context, opts data.Options, out Output) (in input, err error) {
	if j.AsOf == "" || out.Plot == "" && !j.writesPage(out.Location) {
		in.panel, in.reading, err = j.ReadPanel(ctx, opts)
		return in, err
	}
	first, second, seen := *j, *j, new(bytes.Buffer)
	first.Stdin, second.Stdin = io.TeeReader(j.Stdin, seen), seen
	if in.panel, in.reading, err = first.ReadPanel(ctx, opts); err != nil {
		return in, err
	}
	if info, err := os.Stat(string(j.Config.Data.Path)); err == nil && info.Mode()&os.ModeNamedPipe != 0 {
		j.Console.Warnf("what happened after --as-of is not shown, since a pipe cannot be read twice; name the data as - and send it to standard input")
		return in, nil
	}
	opts.AsOf, opts.Hints = "", in.reading.Options.Hints
	if in.truth, _, err = second.readLabelled(ctx, opts); errors.Is(err, data.ErrInvalid) {
		j.Console.Warnf("what happened after --as-of is not shown: %v", err)
		return in, nil
	}
	return in, err
}

// truthOf returns what happened to the series that are forecast, and to their sums by the model's groups.
func truthOf(truth, asked data.Panel, model forecast.Model) data.Panel {
	if len(model.Outputs.Groups) == 0 || len(truth.Series) == 0 {
		return truth
	}
	all := truth.ByID()
	truth.Series = nil
	for _, s := range asked.Series { // one that began later is in no sum that was forecast
		if later := all[s.ID]; later != nil {
			truth.Series = append(truth.Series, *later)
		}
	}
	if h, err := reconcile.New(truth, model); err == nil {
		return h.Panel
	}
	return truth
}
