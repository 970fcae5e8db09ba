package eval_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

func ExampleBacktest_Run() {
	sales := make([]float64, 60)
	for i := range sales {
		sales[i] = float64(100 + 2*i + i%3)
	}
	backtest := eval.Backtest{Models: []eval.Candidate{
		{Model: forecast.Model{Kind: forecast.Naive, Horizon: 6}},
		{Model: forecast.Model{Kind: forecast.Polynomial, Horizon: 6}},
	}}
	result, err := backtest.Run(context.Background(), data.FromValues("sales", sales))
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range result.Models[:2] {
		fmt.Printf("%s: off by %.1f%%\n", e.Label, e.Overall.WAPE)
	}
	fmt.Println(result.DataFrame().Names()[:4])
	// Output:
	// naive: off by 3.4%
	// polynomial: off by 0.4%
	// [model rmse variance coverage]
}

func ExampleIntervalScore() {
	fmt.Println(eval.IntervalScore(9, 8, 12, 95), eval.IntervalScore(13, 8, 12, 95))
	// Output: 4 44
}
