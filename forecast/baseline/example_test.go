package baseline_test

import (
	"fmt"
	"log"

	"github.com/plume-forecast/plume/forecast/baseline"
)

func ExampleSeasonalNaive() {
	fmt.Println(baseline.SeasonalNaive([]float64{10, 20, 11, 21}, 2, 4))
	// Output: [11 21 11 21] [1 1 2 2]
}

func ExamplePolynomial_Fit() {
	x := []float64{0, 1, 2, 3, 4, 5, 6, 7}
	y := []float64{0.1, 0.9, 4.2, 8.8, 16.1, 25.1, 35.8, 49.1}
	posterior, err := baseline.Polynomial{}.Fit(x, y)
	if err != nil {
		log.Fatal(err)
	}
	mean, _ := posterior.At(8)
	fmt.Printf("degree %d, %.0f at 8\n", posterior.Degree(), mean)
	// Output: degree 2, 64 at 8
}
