package reconcile_test

import (
	"context"
	"fmt"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

func ExamplePredict() {
	ctx := context.Background()
	panel := data.Panel{IDColumns: []string{"store", "item"}, Series: []data.Series{
		{ID: "north/tea", Keys: []string{"north", "tea"}, Values: []float64{4, 6, 5}},
		{ID: "north/jam", Keys: []string{"north", "jam"}, Values: []float64{2, 1, 2}},
		{ID: "south/tea", Keys: []string{"south", "tea"}, Values: []float64{7, 9, 8}},
	}}
	model := forecast.Model{Kind: forecast.Naive, Horizon: 1, Outputs: forecast.Outputs{Groups: [][]string{{"store"}, {}}}}
	predictor, err := model.Fit(ctx, panel)
	if err != nil {
		panic(err)
	}
	forecasts, err := reconcile.Predict(ctx, predictor, panel)
	if err != nil {
		panic(err)
	}
	for _, f := range forecasts[3:] {
		fmt.Printf("%s %.0f\n", f.ID, f.Mean[0])
	}
	// Output:
	// store=north 7
	// store=south 8
	// total 15
}
