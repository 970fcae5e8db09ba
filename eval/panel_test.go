package eval_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

var nan = math.NaN()

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// weekly returns a weekly pattern with noise.
func weekly(seed, n int) []float64 {
	random, values := rand.New(rand.NewPCG(uint64(seed), 0)), make([]float64, n)
	for i := range values {
		values[i] = 50 + 10*math.Sin(2*math.Pi*float64(i)/7) + 2*random.NormFloat64()
	}
	return values
}

// numbered returns the series s0, s1, … at the steps 0, 1, ….
func numbered(season int, series ...[]float64) data.Panel {
	panel := data.Panel{Season: season}
	for i, values := range series {
		panel.Series = append(panel.Series, data.Series{ID: fmt.Sprint("s", i), Values: values})
	}
	return panel
}

// daily returns series of the given lengths that start on 1 January 2024.
func daily(lengths ...int) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency("D"))}
	timeline := must(data.NewTimeline(data.Date(2024, 1, 1), panel.Frequency))
	for i, n := range lengths {
		panel.Series = append(panel.Series, data.Series{ID: fmt.Sprint("s", i), Timeline: timeline, Values: weekly(i, n)})
	}
	return panel
}

// tiny returns a candidate of each kind that trains in a moment.
func tiny(horizon int, kinds ...forecast.Kind) (candidates []eval.Candidate) {
	for _, kind := range kinds {
		candidates = append(candidates, eval.Candidate{Model: forecast.Model{
			Kind: kind, Horizon: horizon, Hidden: []int{8}, Steps: 6, Batch: 16, Passes: new(4), Dropout: []float64{0.1},
		}})
	}
	return candidates
}

func everyKind(horizon int) []eval.Candidate {
	return tiny(horizon, forecast.LSTM, forecast.GRU, forecast.Polynomial, forecast.Naive, forecast.SeasonalNaive, forecast.MovingAverage, forecast.Smoothing)
}

func run(t testing.TB, b eval.Backtest, panel data.Panel) *eval.Result {
	t.Helper()
	result, err := b.Run(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// numbers prints everything that a forecast says, to the last bit.
func numbers(f forecast.Forecast) string {
	return fmt.Sprint(f.ID, f.Timeline.At(0), f.Method, f.Mean, f.VarDropout, f.VarMembers, f.VarNoise, f.Intervals)
}

type forecasterFunc func(data.Series) forecast.Forecast

func (f forecasterFunc) Predict(_ context.Context, past data.Panel) (forecasts []forecast.Forecast, _ error) {
	for _, s := range past.Series {
		forecasts = append(forecasts, f(s))
	}
	return forecasts, nil
}

// own returns a candidate that is not one of plume's models.
func own(name string, f forecasterFunc) eval.Candidate {
	return eval.Candidate{Name: name, Fitter: eval.Fitted(f)}
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(math.Abs(b), 1) }
