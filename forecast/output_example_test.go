package forecast_test

import (
	"context"
	"log"
	"os"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func ExampleTable_Write() {
	panel := data.FromValues("rent", []float64{900, 900, 900, 900})
	forecasts, err := forecast.Model{Horizon: 2, Levels: []float64{90}, Kind: forecast.Naive}.Forecast(context.Background(), panel)
	if err != nil {
		log.Fatal(err)
	}
	if err := (forecast.Table{Cutoff: true}).Write(os.Stdout, data.CSV, forecasts); err != nil {
		log.Fatal(err)
	}
	// Output:
	// unique_id,ds,plume,plume-lo-90,plume-hi-90,cutoff,method
	// rent,5,900,900,900,4,naive
	// rent,6,900,900,900,4,naive
}
