// Figures draws the textbook case of Bayesian polynomial regression for the
// manual, and saves the points of its third panel. Run it from the root of the
// repository:
//
//	go run ./cmd/internal/figures
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/forecast/baseline"
)

const noise = 0.3

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	figure := chart.Figure{Columns: 2}
	for _, n := range []int{4, 5, 10, 100} {
		c, err := panel(n)
		if err != nil {
			return err
		}
		figure.Charts = append(figure.Charts, c)
	}
	if err := files.Write(ctx, "docs/images/polynomial.png", func(w io.Writer) error { return figure.Write(w, chart.PNG) }); err != nil {
		return err
	}
	return files.Write(ctx, "configs/sine.csv", func(w io.Writer) error {
		text := "x,y\n"
		x, y := points(10)
		for i := range x {
			text += fmt.Sprintf("%.6f,%.6f\n", x[i], y[i])
		}
		_, err := io.WriteString(w, text)
		return err
	})
}

// sine returns sin 2πx at n even points on [0, 1].
func sine(n int) (x, y []float64) {
	x = floats.Span(make([]float64, n), 0, 1)
	for _, v := range x {
		y = append(y, math.Sin(2*math.Pi*v))
	}
	return x, y
}

func points(n int) (x, y []float64) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	x, y = sine(n)
	for i := range y {
		y[i] += noise * random.NormFloat64()
	}
	return x, y
}

func panel(n int) (chart.Chart, error) {
	x, y := points(n)
	posterior, err := baseline.Polynomial{Degree: new(9), Alpha: 1e-4, Beta: 1 / (noise * noise)}.Fit(x, y)
	if err != nil {
		return chart.Chart{}, err
	}
	grid, truth := sine(201)
	fit, random := report.Regression{X: x, Y: y, Posterior: posterior, Grid: grid}, rand.New(rand.NewPCG(2, 0))
	for range 4 {
		fit.Curves = append(fit.Curves, posterior.Sample(random, grid))
	}
	var meanSD float64
	for _, v := range grid {
		_, variance := posterior.At(v)
		meanSD += math.Sqrt(variance) / float64(len(grid))
	}
	c := fit.Chart()
	c.Subtitle = fmt.Sprintf("mean sd %.2f", meanSD)
	c.Y = chart.Axis{Include: []float64{-3, 3}, Clip: true}
	c.Lines = append(c.Lines, chart.Line{Label: "sin 2πx", X: grid, Y: truth, Color: chart.Ink, Style: chart.Dashed})
	return c, nil
}
