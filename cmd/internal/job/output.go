package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Output says where forecasts go and in what form.
type Output struct {
	Location string // "" is standard output
	Table    forecast.Table
	Plot     string
}

func (j *Job) checkOutput(ctx context.Context, out Output, horizon int) error {
	if err := out.Table.Validate(horizon); err != nil {
		return err
	}
	if err := cmp.Or(CheckTable(out.Location, 0), checkPlot(out.Plot, j.Series)); err != nil {
		return err
	}
	return j.CheckOutputs(ctx, out.Location, out.Plot)
}

// checkPanel refuses, before training, a panel whose forecasts could not be made or written.
func (j *Job) checkPanel(out Output, model forecast.Model, panel data.Panel) error {
	narrow, err := j.Narrow(panel)
	if err != nil {
		return err
	}
	rows := len(narrow.Series)
	if out.Table.Total == 0 {
		rows *= model.Horizon * max(1, out.Table.Samples)
	}
	return cmp.Or(j.Host.admitForecast(len(narrow.Series), model, out.Table), model.CheckFuture(narrow), CheckTable(out.Location, rows))
}

func (j *Job) writeForecasts(ctx context.Context, out Output, model forecast.Model, panel data.Panel, forecasts []forecast.Forecast) error {
	j.Console.Notes(fallbacks(forecasts, cmp.Or(model.Kind, forecast.LSTM)))
	if err := j.plotForecasts(ctx, out.Plot, panel, forecasts); err != nil {
		return err
	}
	out.Table.IDColumns = panel.IDColumns
	return j.Write(ctx, out.Location, func(w io.Writer) error {
		return out.Table.Write(w, j.formatOf(out.Location), forecasts)
	})
}

// fallbacks says which series were forecast by another method than kind.
func fallbacks(forecasts []forecast.Forecast, kind forecast.Kind) (notes []string) {
	ids := map[string][]string{}
	for _, f := range forecasts {
		if f.Method != string(kind) {
			ids[f.Method] = append(ids[f.Method], f.ID)
		}
	}
	for _, method := range slices.Sorted(maps.Keys(ids)) {
		notes = append(notes, fmt.Sprintf("the %s fallback stood in for %s on %s", method, kind, someOf(ids[method])))
	}
	return notes
}

// someOf lists the first few ids, and counts the rest.
func someOf(ids []string) string {
	const shown = 5
	if len(ids) <= shown {
		return strings.Join(ids, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(ids[:shown], ", "), len(ids)-shown)
}
