package eval_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// average forecasts each series' mean for so many steps, give or take its standard deviation.
type average struct{ horizon int }

func (a average) Fit(context.Context, data.Panel) (forecast.Forecaster, error) { return a, nil }

func (a average) Predict(_ context.Context, past data.Panel) (forecasts []forecast.Forecast, err error) {
	for _, s := range past.Series {
		mean, sd := stat.MeanStdDev(s.Values, nil)
		forecasts = append(forecasts, forecast.New(s, slices.Repeat([]float64{mean}, a.horizon), slices.Repeat([]float64{sd}, a.horizon)))
	}
	return forecasts, nil
}

func ExampleBacktest_ownModel() {
	sales := make([]float64, 100)
	for i := range sales {
		sales[i] = float64(100 + 10*(i%4) + i*i%7)
	}
	panel := data.FromValues("sales", sales)
	panel.Season = 4

	backtest := eval.Backtest{Horizon: 8, Models: []eval.Candidate{{Name: "average", Fitter: average{8}}}}
	result, err := backtest.Run(context.Background(), panel)
	if err != nil {
		log.Fatal(err)
	}
	mine := result.Models[0]
	fmt.Printf("%s: off by %.1f%%, and its 95%% band held %.0f%%\n", mine.Label, mine.Overall.WAPE, 100*mine.Overall.Coverage())
	fmt.Println("better than the best simple rule:", mine.Gain.Share > 0)
	fmt.Println("more than chance:", mine.Gain.Significant())
	// Output:
	// average: off by 8.5%, and its 95% band held 100%
	// better than the best simple rule: false
	// more than chance: true
}
