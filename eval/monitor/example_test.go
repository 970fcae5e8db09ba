package monitor_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// Each night scores the earlier forecasts, and then issues new ones with adjusted bands.
func Example() {
	ctx, model := context.Background(), forecast.Model{Kind: forecast.Naive, Horizon: 2}
	values := []float64{10, 12, 11, 13, 12, 14, 13, 15, 14, 16}
	var ledger monitor.Ledger
	var known data.Panel
	for run := 1; run <= 5; run++ {
		panel := data.FromValues("sales", values[:5+run])
		if _, err := ledger.Score(ctx, known, panel); err != nil {
			log.Fatal(err)
		}
		predictor, err := model.Fit(ctx, panel)
		if err != nil {
			log.Fatal(err)
		}
		forecasts, err := predictor.Predict(ctx, panel)
		if err != nil {
			log.Fatal(err)
		}
		issued := monitor.NewIssued(panel, 1, forecasts)
		ledger.Widen(issued) // issued.Published() is what to publish
		ledger.Record(run, issued, issued)
		known = panel
	}
	for step, errors := range ledger.Account("sales").Steps {
		fmt.Printf("step %d: %v scores, MAE %v\n", step+1, errors.Scores, errors.MAE())
	}
	// Output:
	// step 1: 4 scores, MAE 1.5
	// step 2: 3 scores, MAE 1
}
