// Api is the benchmark's use of the Go API: from a file to a DataFrame of forecasts.
package main

import (
	"context"
	"log"
	"os"
	"strconv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: api DATA HORIZON")
	}
	ctx := context.Background()
	horizon, err := strconv.Atoi(os.Args[2])
	check(err)
	panel, _, err := data.ReadFile(ctx, os.Args[1], data.Options{})
	check(err)
	forecasts, err := forecast.Model{Horizon: horizon}.Forecast(ctx, panel)
	check(err)
	frame, err := forecast.Table{}.DataFrame(forecasts)
	check(err)
	log.Print(frame.Nrow(), " rows")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
