package nightly

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/check"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Diff writes to location each series' sum in two runs, over the steps that they share, the largest change first.
func (r *Runs) Diff(ctx context.Context, a, b int, location string) error {
	if err := cmp.Or(job.CheckTable(location, 0), r.checkOutputs(ctx, location)); err != nil {
		return err
	}
	var both [2][]forecast.Forecast
	for i, number := range []int{a, b} {
		run, err := r.Get(ctx, number)
		if err != nil {
			return err
		} else if run.Forecasts.Heads == "" {
			return lostPart(run, "forecasts")
		}
		issued, err := run.Forecasts.Get(ctx, r.store)
		if err != nil {
			return err
		}
		both[i] = issued.Published()
	}
	changes := check.Changes(both[0], both[1])
	if len(changes) == 0 {
		return data.Invalidf("runs %d and %d share no step of any series; choose two whose data ends less than a horizon apart", a, b)
	}
	changes = append(changes, unmatched(changes, both)...)
	return r.job.Write(ctx, location, func(w io.Writer) error {
		table := data.NewTableWriter(w, job.FormatOf(location), append([]data.Column{{Name: "unique_id"}}, job.NumberColumns("was", "is", "change")...))
		for _, c := range changes {
			table.Text(c.ID)
			table.Number(c.Was)
			table.Number(c.Is)
			table.Number(c.Is - c.Was)
			_ = table.EndRow() // Close returns it too
		}
		return table.Close()
	})
}

// unmatched returns the series that have no change. Each has its sum, over the steps that the
// other run reaches too, only on the side that forecast them.
func unmatched(changes []check.Effect, both [2][]forecast.Forecast) (rest []check.Effect) {
	named := map[string]bool{}
	for _, c := range changes {
		named[c.ID] = true
	}
	for side, forecasts := range both {
		other := slices.MaxFunc(both[1-side], func(f, g forecast.Forecast) int { return f.Timeline.At(0).Compare(g.Timeline.At(0)) })
		for _, f := range forecasts {
			if named[f.ID] {
				continue
			}
			sums := [2]float64{math.NaN(), math.NaN()}
			other.ID, named[f.ID] = f.ID, true
			for _, shared := range check.Changes([]forecast.Forecast{f}, []forecast.Forecast{other}) {
				sums[side] = shared.Was
			}
			rest = append(rest, check.Effect{ID: f.ID, Was: sums[0], Is: sums[1]})
		}
	}
	return rest
}
