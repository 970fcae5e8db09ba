package job

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// Output says where forecasts go and in what form.
type Output struct {
	Location string // "" is standard output
	Table    forecast.Table
	Wide     bool // a row for each series and a column for each step, in place of Table
	Plot     string
	Scenario []string // changes to the future covariates
}

func (j *Job) checkOutput(ctx context.Context, out Output, horizon int) error {
	if err := cmp.Or(out.Table.Validate(horizon), forecast.Table{Total: j.Config.Recipe().Outputs.Total}.Validate(horizon)); err != nil {
		return err
	}
	if err := cmp.Or(j.checkView(out), checkPlot(out.Plot, j.Series)); err != nil {
		return err
	}
	if most := chart.MaxCharts / 2; out.Plot != "" && out.Table.Explain && len(j.Series) > most {
		return data.Invalidf("--plot draws up to %d series with --explain, and --series names %d", most, len(j.Series))
	}
	return j.CheckOutputs(ctx, out.Location, out.Plot)
}

// An input is the data to forecast, with how it was read and what training saw of its covariates.
type input struct {
	panel    data.Panel
	reading  data.Reading
	seen     forecast.Ranges
	truth    data.Panel        // the data without --as-of, if the output shows it
	unlike   map[string]string // by id, why a series has nothing to be forecast from
	warnings func() []string
}

// A forecaster forecasts a panel under a model's outputs.
type forecaster func(model forecast.Model, past data.Panel) (Forecasts, error)

// forecastAndWrite has the series that the job shows forecast, or all of them if there are groups,
// and writes out. It refuses, before training, forecasts that could not be made or written.
func (j *Job) forecastAndWrite(ctx context.Context, out Output, model forecast.Model, in input, run forecaster) error {
	out, err := j.tabled(out, &model, in.panel)
	if err != nil {
		return err
	}
	var asked data.Panel
	grouped := len(model.Outputs.Groups) > 0
	if grouped {
		asked, err = reconcile.LineUp(in.panel, model.Horizon)
	} else {
		asked, err = j.Narrow(in.panel)
	}
	if err != nil {
		return j.Config.Locate(err)
	}
	if asked, err = j.withoutUnlike(asked, in.unlike); err != nil {
		return err
	}
	if asked, err = j.planned(asked, model, out.Scenario, in.seen, in.reading); err != nil {
		return err
	}
	v := view{
		hierarchy: &reconcile.Hierarchy{Panel: asked, Series: len(asked.Series)}, shown: asked, truth: truthOf(in.truth, asked, model),
		reading: in.reading, horizon: model.Horizon, warnings: in.warnings,
	}
	if grouped {
		h, err := j.Hierarchy(model, asked)
		if err != nil {
			return err
		}
		if v.shown, err = j.Narrow(h.Panel); err != nil {
			return err
		}
		if left := len(in.panel.Series) - h.Series; left > 0 {
			j.Console.Warnf("the sums lack the %d series left out", left)
		}
		v.hierarchy, asked, run = h, h.Question(), j.reconciling(ctx, h, run)
	}
	if err := cmp.Or(j.Host.admitForecast(asked, model, out.Table), j.checkSize(out, v)); err != nil {
		return err
	}
	forecasts, err := run(model, asked)
	if err != nil {
		return err
	}
	return j.writeForecasts(ctx, out, model, v, forecasts)
}

// withoutUnlike leaves out, with a warning, the series that have nothing to be forecast from.
func (j *Job) withoutUnlike(panel data.Panel, reasons map[string]string) (data.Panel, error) {
	var ids []string
	panel.Series = slices.DeleteFunc(slices.Clone(panel.Series), func(s data.Series) bool {
		_, unlike := reasons[s.ID]
		if unlike {
			ids = append(ids, s.ID)
		}
		return unlike
	})
	switch {
	case ids == nil:
	case len(panel.Series) == 0:
		return panel, data.Invalidf("cannot forecast %s: %s", someOf(ids), reasons[ids[0]])
	default:
		j.Console.Warnf("left out %s: %s", someOf(ids), reasons[ids[0]])
	}
	return panel, nil
}

// heldSteps is how much of the output is made before any is written. An ordinary job so
// prints nothing if it fails, and its notes come before its table.
const heldSteps = 1 << 19

// writeForecasts writes the view's forecasts as they come, after drawing the first.
func (j *Job) writeForecasts(ctx context.Context, out Output, model forecast.Model, v view, forecasts Forecasts) error {
	panel := v.shown
	next, stop := iter.Pull2(forecasts)
	defer stop()
	others := &methods{model: model, fallbacks: map[string][]string{}}
	warned := forecastWarnings{}
	var held []forecast.Forecast
	for range min(max(heldSteps/model.Horizon, chart.MaxCharts), len(panel.Series)) {
		f, err, _ := next()
		if err != nil {
			return err
		}
		held = append(held, others.count(warned.add(f)))
	}
	finish := sync.OnceFunc(func() {
		stop()
		j.Console.Notes(others.notes())
		warned.show(j.Console)
	})
	if len(held) == len(panel.Series) {
		finish()
	}
	if err := j.plotForecasts(ctx, out, v, held); err != nil {
		return err
	}
	all := func(yield func(forecast.Forecast, error) bool) {
		for _, f := range held {
			if !yield(f, nil) {
				return
			}
		}
		for f, err, ok := next(); ok; f, err, ok = next() {
			if !yield(others.count(warned.add(f)), err) {
				return
			}
		}
		finish()
	}
	if j.table == nil && (!j.Host.Client || !isStdout(out.Location)) { // a database and a client are told the id columns apart
		out.Table.IDColumns = panel.IDColumns
	}
	return j.writeView(ctx, out, v, all)
}

// methods gathers the series that were forecast in a way that the model did not ask for.
type methods struct {
	model     forecast.Model
	fallbacks map[string][]string // by method
	running   []string
}

func (m *methods) kind() string { return string(cmp.Or(m.model.Kind, forecast.LSTM)) }

func (m *methods) count(f forecast.Forecast) forecast.Forecast {
	if f.Method != m.kind() {
		m.fallbacks[f.Method] = append(m.fallbacks[f.Method], f.ID)
	}
	if f.Cumulative && m.model.Cumulative == nil {
		m.running = append(m.running, f.ID)
	}
	return f
}

func (m *methods) notes() (notes []string) {
	for _, method := range slices.Sorted(maps.Keys(m.fallbacks)) {
		notes = append(notes, fmt.Sprintf("the %s fallback stood in for %s on %s", method, m.kind(), someOf(m.fallbacks[method])))
	}
	if m.running != nil {
		notes = append(notes, RunningNote(m.running))
	}
	return notes
}

// RunningNote says that some series were taken for running totals.
func RunningNote(ids []string) string {
	return fmt.Sprintf("forecast as running totals, which only a reset brings down: %s; if they can fall, set data.cumulative: false", someOf(ids))
}

// someOf lists the first few ids, and counts the rest.
func someOf(ids []string) string {
	const shown = 5
	if len(ids) <= shown {
		return strings.Join(ids, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(ids[:shown], ", "), len(ids)-shown)
}
