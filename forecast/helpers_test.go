package forecast_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const week = 7

// daily returns a panel of daily series from 2020-01-01.
func daily(tb testing.TB, series, length int, value func(series, step int) float64) data.Panel {
	tb.Helper()
	frequency, err := data.ParseFrequency("D")
	if err != nil {
		tb.Fatal(err)
	}
	timeline, err := data.NewTimeline(data.Date(2020, 1, 1), frequency)
	if err != nil {
		tb.Fatal(err)
	}
	panel := data.Panel{Frequency: frequency}
	for i := range series {
		s := data.Series{ID: fmt.Sprint("s", i), Timeline: timeline, Values: make([]float64, length)}
		for step := range s.Values {
			s.Values[step] = value(i, step)
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

// signal is a weekly wave of height 10 around 100, in another phase for each series.
func signal(series, step int) float64 {
	return 100 + 10*math.Sin(2*math.Pi*float64(step+series)/week)
}

// waves returns signal with standard normal noise.
func waves(tb testing.TB, series, length int) data.Panel {
	tb.Helper()
	random := seeded()
	return daily(tb, series, length, func(i, step int) float64 { return signal(i, step) + random.NormFloat64() })
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// tiny is a model that trains in a few milliseconds.
func tiny() forecast.Model {
	return forecast.Model{Horizon: week, Hidden: []int{8}, Window: 4 * week, Batch: 16, Steps: 40, Passes: new(8)}
}

func fit(tb testing.TB, m forecast.Model, panel data.Panel) *forecast.Predictor {
	tb.Helper()
	predictor, err := m.Fit(tb.Context(), panel)
	if err != nil {
		tb.Fatal(err)
	}
	return predictor
}

func predict(tb testing.TB, p *forecast.Predictor, panel data.Panel) []forecast.Forecast {
	tb.Helper()
	forecasts, err := p.Predict(tb.Context(), panel)
	if err != nil {
		tb.Fatal(err)
	}
	return forecasts
}

func run(tb testing.TB, m forecast.Model, panel data.Panel) []forecast.Forecast {
	tb.Helper()
	return predict(tb, fit(tb, m, panel), panel)
}

func saved(tb testing.TB, p *forecast.Predictor) []byte {
	tb.Helper()
	var file bytes.Buffer
	if err := p.Save(&file); err != nil {
		tb.Fatal(err)
	}
	return file.Bytes()
}

// numbers prints every number of a forecast exactly, for comparing two.
func numbers(forecasts ...forecast.Forecast) string {
	var text bytes.Buffer
	for _, f := range forecasts {
		fmt.Fprintln(&text, f.ID, f.Method, f.Mean, f.VarDropout, f.VarMembers, f.VarNoise, f.Intervals)
	}
	return text.String()
}

// head cuts every series of a panel to its first steps.
func head(panel data.Panel, steps int) data.Panel {
	return panel.Heads(func(data.Series) int { return steps })
}

// rmse compares a forecast's means with the truth at each step.
func rmse(f forecast.Forecast, truth func(step int) float64) float64 {
	squares := make([]float64, len(f.Mean))
	for step, mean := range f.Mean {
		squares[step] = (mean - truth(step)) * (mean - truth(step))
	}
	return math.Sqrt(mean(squares))
}

func mean(values []float64) float64 { return stat.Mean(values, nil) }

func near(tb testing.TB, what string, got, want, tolerance float64) {
	tb.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		tb.Errorf("%s is %.6g, want %.6g ± %.3g", what, got, want, tolerance)
	}
}
