package report

import (
	"io"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// WriteMetrics writes metrics.csv: each metric of each model, for the whole
// panel (with an empty id) and for each series.
func WriteMetrics(w io.Writer, format data.Format, r *eval.Result) error {
	table := data.NewTableWriter(w, format, []data.Column{{Name: "model"}, {Name: "unique_id"}, {Name: "metric"}, {Name: "value", Kind: data.NumberColumn}})
	row := func(e *eval.Evaluation, id, metric string, value float64) {
		table.Text(e.Label)
		table.Text(id)
		table.Text(metric)
		table.Number(value)
		_ = table.EndRow() // Close repeats it
	}
	metrics, baseline := r.Metrics(), map[*eval.Evaluation]float64{r.Baseline: 1}
	for _, e := range r.Models {
		for _, metric := range metrics {
			row(e, "", metric.Name, metric.Value(e.Overall))
		}
		row(e, "", "gain", 100*e.Gain.Share)
		row(e, "", "gain-p", e.Gain.P)
		row(e, "", "wins", 100*e.Gain.Wins)
		row(e, "", "baseline", baseline[e])
		row(e, "", "values-lacking", float64(e.Lacking))
		row(e, "", "series", float64(e.Scored))
		row(e, "", "series-without-scale", float64(e.NoScale))
		row(e, "", "series-all-zero", float64(e.NoSize))
	}
	for _, e := range r.Models {
		for _, i := range scoredSeries(e) {
			for _, metric := range metrics {
				row(e, r.Panel.Series[i].ID, metric.Name, metric.Value(e.BySeries[i]))
			}
		}
	}
	return table.Close()
}

// WriteSteps writes steps.csv: each metric of each model at each step of the horizon.
func WriteSteps(w io.Writer, format data.Format, r *eval.Result) error {
	table := data.NewTableWriter(w, format, []data.Column{{Name: "model"}, {Name: "step", Kind: data.IntColumn}, {Name: "metric"}, {Name: "value", Kind: data.NumberColumn}})
	metrics := slices.DeleteFunc(r.Metrics(), func(m eval.Metric) bool { return m.Name == "total-wape" })
	for _, e := range r.Models {
		for i, scores := range e.ByStep {
			for _, metric := range metrics {
				table.Text(e.Label)
				table.Int(i + 1)
				table.Text(metric.Name)
				table.Number(metric.Value(scores))
				_ = table.EndRow() // Close repeats it
			}
		}
	}
	return table.Close()
}

// WriteSegments writes segments.csv: each metric of each model in each segment.
func WriteSegments(w io.Writer, format data.Format, r *eval.Result) error {
	table := data.NewTableWriter(w, format, []data.Column{{Name: "model"}, {Name: "by"}, {Name: "segment"}, {Name: "metric"}, {Name: "value", Kind: data.NumberColumn}})
	metrics := r.Metrics()
	for _, e := range r.Models {
		for b, breakdown := range r.Breakdowns {
			for i, segment := range breakdown.Segments {
				row := func(metric string, value float64) {
					for _, key := range []string{e.Label, breakdown.By, segment.Name, metric} {
						table.Text(key)
					}
					table.Number(value)
					_ = table.EndRow() // Close repeats it
				}
				row("series", float64(len(segment.Series)))
				for _, metric := range metrics {
					row(metric.Name, metric.Value(e.BySegment[b][i]))
				}
			}
		}
	}
	return table.Close()
}

// WriteSeries writes series.csv: the segments of each series, and the history that decided them.
func WriteSeries(w io.Writer, format data.Format, r *eval.Result) error {
	columns := []data.Column{{Name: "unique_id"}, {Name: "history-mean", Kind: data.NumberColumn}, {Name: "history-nonzero", Kind: data.NumberColumn}}
	segments := make([][]string, len(r.Panel.Series))
	for _, breakdown := range r.Breakdowns {
		columns = append(columns, data.Column{Name: breakdown.By})
		for _, segment := range breakdown.Segments {
			for _, series := range segment.Series {
				segments[series] = append(segments[series], segment.Name)
			}
		}
	}
	table := data.NewTableWriter(w, format, columns)
	for _, series := range scoredSeries(r.Models[0]) {
		table.Text(r.Panel.Series[series].ID)
		table.Number(r.Histories[series].Size)
		table.Number(r.Histories[series].Sales)
		for _, name := range segments[series] {
			table.Text(name)
		}
		_ = table.EndRow() // Close repeats it
	}
	return table.Close()
}

// WriteBacktest writes backtest.csv: every value forecast, beside the truth.
func WriteBacktest(w io.Writer, format data.Format, r *eval.Result) error {
	columns := []data.Column{{Name: "unique_id"}, {Name: "ds", Kind: data.TimeColumn}, {Name: "cutoff", Kind: data.TimeColumn}, {Name: "y", Kind: data.NumberColumn}}
	bands := make([]forecast.Interval, len(r.Levels))
	for k, level := range r.Levels {
		bands[k].Level = level
	}
	for _, e := range r.Models {
		for _, name := range forecast.BandColumns(e.Label, bands) {
			columns = append(columns, data.Column{Name: name, Kind: data.NumberColumn})
		}
	}
	table := data.NewTableWriter(w, format, columns)
	for series := range r.Panel.Series {
		for fold := range r.Folds {
			writeFold(table, r, series, fold)
		}
	}
	return table.Close()
}

// writeFold writes the rows of one series in one fold. The cutoff of a
// reconstruction is the end of its window.
func writeFold(table *data.TableWriter, r *eval.Result, series, fold int) {
	forecasts := make([]*eval.FoldForecast, len(r.Models))
	var widest *eval.FoldForecast
	for m, e := range r.Models {
		if t, found := slices.BinarySearchFunc(e.Forecasts[series], fold, func(t eval.FoldForecast, fold int) int { return t.Fold - fold }); found {
			if forecasts[m] = &e.Forecasts[series][t]; widest == nil || forecasts[m].Window > widest.Window {
				widest = forecasts[m]
			}
		}
	}
	if widest == nil || len(widest.Actual) == 0 {
		return
	}
	if !r.Reconstruct {
		for step := range widest.Actual {
			writeRow(table, forecasts, widest, -1, step)
		}
		return
	}
	for cutoff := range widest.Step(len(widest.Actual)-1) + 1 {
		for step := max(cutoff-widest.Window+1, 0); step <= cutoff; step++ {
			writeRow(table, forecasts, widest, cutoff, step)
		}
	}
}

// element returns where a forecast holds a step as seen from a cutoff, or −1.
func element(t *eval.FoldForecast, cutoff, step int) int {
	if t == nil {
		return -1
	}
	if t.Window == 0 {
		return step
	}
	start := cutoff - t.Window + 1
	if i := start*t.Window + step - start; start >= 0 && step >= start && i < len(t.Actual) {
		return i
	}
	return -1
}

func writeRow(table *data.TableWriter, forecasts []*eval.FoldForecast, layout *eval.FoldForecast, cutoff, step int) {
	holder := slices.IndexFunc(forecasts, func(t *eval.FoldForecast) bool { return element(t, cutoff, step) >= 0 })
	if holder < 0 {
		return
	}
	table.Text(layout.ID)
	table.Time(layout.Timeline.At(step))
	table.Time(layout.Timeline.At(cutoff))
	table.Number(forecasts[holder].Actual[element(forecasts[holder], cutoff, step)])
	for _, t := range forecasts {
		i := element(t, cutoff, step)
		if i < 0 {
			for range 1 + 2*len(layout.Intervals) {
				table.Number(math.NaN())
			}
			continue
		}
		t.WriteBands(table, i)
	}
	_ = table.EndRow() // Close repeats it
}
