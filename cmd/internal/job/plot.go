package job

import (
	"context"
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// seriesPlotted is how many series a plot shows unless --series chooses.
const seriesPlotted = 12

// checkPlot refuses, before any long work, a plot of the chosen series that could not be drawn.
func checkPlot(location string, series []string) error {
	if location == "" {
		return nil
	}
	if len(series) > chart.MaxCharts {
		return data.Invalidf("--plot draws up to %d series, and --series names %d", chart.MaxCharts, len(series))
	}
	_, err := chart.ImageFormatOf(files.Name(location))
	return err
}

// WritePlot draws a figure in the format that the location's name asks for.
func (j *Job) WritePlot(ctx context.Context, location string, figure chart.Figure) error {
	format, err := chart.ImageFormatOf(files.Name(location))
	if err != nil {
		return err
	}
	return j.Write(ctx, location, func(w io.Writer) error { return figure.Write(w, format) })
}

// plotForecasts draws the first forecasts, each after the history of its series and with any truth.
func (j *Job) plotForecasts(ctx context.Context, out Output, v view, forecasts []forecast.Forecast) error {
	if out.Plot == "" {
		return nil
	}
	if len(j.Series) == 0 && len(forecasts) > seriesPlotted {
		j.Console.Notef("note: the plot shows the first %d of %d series; choose others with --series", seriesPlotted, len(v.shown.Series))
		forecasts = forecasts[:seriesPlotted]
	}
	var figure chart.Figure
	for _, f := range forecasts {
		own, err := v.shown.Select(f.ID)
		if err != nil {
			return err
		}
		fan := chart.NewFan(own.Series[0], f)
		if x := out.Table.Reaches; x != nil {
			times := slices.Concat(fan.History.Times, fan.Predictions[0].Mean.Times)
			fan.Threshold = chart.Trace{Times: times, Values: slices.Repeat([]float64{*x}, len(times))}
		}
		if later, err := v.truth.Select(f.ID); err == nil {
			if actual := chart.ValuesAt(later.Series[0], f.Timeline, len(f.Mean)); slices.ContainsFunc(actual, chart.Finite) {
				fan.Truth = chart.TraceOn(f.Timeline, actual)
			}
		}
		if f.Explanation == nil {
			figure.Charts = append(figure.Charts, fan.Chart())
		} else {
			figure.Charts = append(figure.Charts, chart.WithTrend(fan.Chart(), f), chart.Effects(f, forecasts))
			figure.Columns = 2 * min(1+len(forecasts)/5, 2) // each beside its forecast
		}
	}
	return j.WritePlot(ctx, out.Plot, figure)
}
