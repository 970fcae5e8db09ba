package forecast_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// weeklySales returns 30 weeks of 100 a day, and 200 on the first day of each, give or take 1.
func weeklySales() []float64 {
	random, sales := rand.New(rand.NewPCG(1, 1)), make([]float64, 30*7)
	for day := range sales {
		if sales[day] = 100 + random.NormFloat64(); day%7 == 0 {
			sales[day] += 100
		}
	}
	return sales
}

func Example() {
	panel := data.FromValues("sales", weeklySales())
	forecasts, err := forecast.Model{Horizon: 3}.Forecast(context.Background(), panel)
	if err != nil {
		log.Fatal(err)
	}
	f := forecasts[0]
	for step, mean := range f.Mean {
		fmt.Printf("%s: about %.0f0\n", f.Timeline.At(step), mean/10)
	}
	// Output:
	// 211: about 200
	// 212: about 100
	// 213: about 100
}

func Example_dataFrame() {
	ctx := context.Background()
	frame := dataframe.New(
		series.New([]string{"2024-01-31", "2024-02-29", "2024-03-31"}, series.String, "month"),
		series.New([]float64{40, 44, 42}, series.Float, "units"),
	)
	panel, _, err := data.FromDataFrame(ctx, frame, data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	forecasts, err := forecast.Model{Horizon: 2, Kind: forecast.Naive}.Forecast(ctx, panel)
	if err != nil {
		log.Fatal(err)
	}
	result, err := forecast.Table{}.DataFrame(forecasts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Col("ds"), result.Col("plume").Float(), forecasts[0].Method)
	// Output: [2024-04-30 2024-05-31] [42 42] naive
}

func ExampleLoad() {
	ctx, panel := context.Background(), data.FromValues("sales", weeklySales())
	var trained forecast.Progress
	model := forecast.Model{Horizon: 7, Kind: forecast.GRU, Steps: 50, Batch: 8, Progress: func(p forecast.Progress) { trained = p }}
	predictor, err := model.Fit(ctx, panel)
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := predictor.Save(&file); err != nil {
		log.Fatal(err)
	}
	loaded, err := forecast.Load(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Model().Kind, "with a season of", loaded.Season(), "after", trained.Done, "steps")
	// Output: gru with a season of 7 after 100 steps
}

func ExampleForecast_Total() {
	forecasts, err := forecast.Model{Horizon: 7}.Forecast(context.Background(), data.FromValues("sales", weeklySales()))
	if err != nil {
		log.Fatal(err)
	}
	week, err := forecasts[0].Total(7)
	if err != nil {
		log.Fatal(err)
	}
	band := week.Intervals[1]
	fmt.Printf("about %.0f0; the %v%% band holds 800: %v\n", week.Mean[0]/10, band.Level, band.Lo[0] < 800 && 800 < band.Hi[0])
	// Output: about 800; the 95% band holds 800: true
}
