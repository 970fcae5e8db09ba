package job

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/baseline"
)

const (
	gridPoints = 101
	maxCurves  = 1000
)

// RegressOutput says what to print of a regression, and where.
type RegressOutput struct {
	Location     string    // "" is standard output
	At           []float64 // nil is an even grid over the points
	Coefficients bool      // in place of the curve
	Samples      int       // curves drawn from the posterior
	Plot         string
}

func (out RegressOutput) validate() error {
	switch {
	case out.Coefficients && (out.At != nil || out.Samples > 0 && out.Plot == ""):
		return data.Invalidf("--coefficients prints no curve, so it does not go with --at or --samples")
	case out.Samples > maxCurves:
		return data.Invalidf("--samples is %d; ask for up to %d curves", out.Samples, maxCurves)
	case slices.ContainsFunc(out.At, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }):
		return data.Invalidf("--at takes finite numbers, such as 0.1,0.5")
	}
	return checkPlot(out.Plot, nil)
}

// Regress fits the Bayesian polynomial to the job's points.
func (j *Job) Regress(ctx context.Context, out RegressOutput) error {
	if err := out.validate(); err != nil {
		return err
	}
	if err := cmp.Or(CheckTable(out.Location, 0), j.CheckOutputs(ctx, out.Location, out.Plot)); err != nil {
		return err
	}
	in, err := j.openData(ctx, j.Options())
	if err != nil {
		return err
	}
	defer in.Close()
	x, y, reading, err := data.ReadPoints(ctx, in.content, in.name, in.opts)
	if err != nil {
		return err
	}
	j.Console.Notes(reading.Notes, reading.Warnings...)
	m := j.Config.Model
	posterior, err := baseline.Polynomial{Degree: m.Degree, Alpha: m.Alpha, Beta: m.Beta}.Fit(x, y)
	if err != nil {
		return data.Invalidf("%s: %w", in.name, err)
	}
	j.Console.Notef("%s: %d points; degree %d, alpha %.4g, beta %.4g (noise sd %.4g)", in.name, len(x),
		posterior.Degree(), posterior.Alpha(), 1/posterior.NoiseVariance(), math.Sqrt(posterior.NoiseVariance()))
	fit := report.Regression{X: x, Y: y, Posterior: posterior}
	return j.writeRegression(ctx, out, fit)
}

func (j *Job) writeRegression(ctx context.Context, out RegressOutput, fit report.Regression) error {
	seed := uint64(1)
	if j.Config.Train.Seed != nil {
		seed = *j.Config.Train.Seed
	}
	// Each use starts the same stream, so the table and the plot show the same curves.
	curvesAt := func(xs []float64) (curves [][]float64) {
		random := rand.New(rand.NewPCG(seed, 0))
		for range out.Samples {
			curves = append(curves, fit.Posterior.Sample(random, xs))
		}
		return curves
	}
	if out.Plot != "" {
		fit.Grid = gridOver(slices.Concat(fit.X, out.At))
		fit.Curves = curvesAt(fit.Grid)
		if err := j.WritePlot(ctx, out.Plot, chart.Figure{Charts: []chart.Chart{fit.Chart()}}); err != nil {
			return err
		}
	}
	return j.Write(ctx, out.Location, func(w io.Writer) error {
		if out.Coefficients {
			return writeCoefficients(w, FormatOf(out.Location), fit.Posterior)
		}
		if out.At == nil {
			out.At = gridOver(fit.X)
		}
		return writeCurve(w, FormatOf(out.Location), fit.Posterior, out.At, curvesAt(out.At))
	})
}

// gridOver returns even points from the least of xs to the greatest.
func gridOver(xs []float64) []float64 {
	lo, hi := floats.Min(xs), floats.Max(xs)
	grid := make([]float64, gridPoints)
	for i := range grid {
		// Unlike repeated steps, this gives 0.07 and not 0.07000000000000001.
		grid[i] = (lo*float64(gridPoints-1-i) + hi*float64(i)) / (gridPoints - 1)
	}
	if grid[0], grid[gridPoints-1] = lo, hi; lo == hi {
		return grid[:1]
	}
	return grid
}

func writeCurve(w io.Writer, format data.Format, p *baseline.Posterior, xs []float64, curves [][]float64) error {
	names := []string{"x", "mean", "sd"}
	for i := range curves {
		names = append(names, fmt.Sprint("sample-", i+1))
	}
	table := data.NewTableWriter(w, format, NumberColumns(names...))
	for i, x := range xs {
		mean, variance := p.At(x)
		table.Number(x)
		table.Number(mean)
		table.Number(math.Sqrt(variance))
		for _, curve := range curves {
			table.Number(curve[i])
		}
		_ = table.EndRow() // Close repeats it
	}
	return table.Close()
}

func writeCoefficients(w io.Writer, format data.Format, p *baseline.Posterior) error {
	table := data.NewTableWriter(w, format, append([]data.Column{{Name: "power", Kind: data.IntColumn}}, NumberColumns("mean", "sd")...))
	means, variances := p.Coefficients()
	for power, mean := range means {
		table.Int(power)
		table.Number(mean)
		table.Number(math.Sqrt(variances[power]))
		_ = table.EndRow() // Close repeats it
	}
	return table.Close()
}
