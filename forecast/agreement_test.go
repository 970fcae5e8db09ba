package forecast_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// sorts returns a series of each sort that gets a distribution of another form.
func sorts(t *testing.T) data.Panel {
	t.Helper()
	random := seeded()
	panel := daily(t, 8, 150, func(i, step int) float64 {
		switch i {
		case 0: // signed, with heavy tails
			return distuv.StudentsT{Sigma: 2, Nu: 4, Src: random}.Rand()
		case 1: // often at the floor
			return max(signal(0, step)-100+2*random.NormFloat64(), 0)
		case 2: // skewed, near the floor
			return random.ExpFloat64()
		case 3: // intermittent
			return 25.5 * float64(random.IntN(5)/4)
		case 4: // intermittent, in large whole numbers
			return 500 * float64(random.IntN(5)/4)
		}
		return distuv.Poisson{Lambda: 2, Src: random}.Rand()
	})
	panel.Series[6].Values, panel.Series[7].Values = []float64{3, 0, 4, 1}, nil
	return panel
}

func TestOneDistribution(t *testing.T) {
	panel := sorts(t)
	var models []forecast.Model
	for _, m := range []forecast.Model{tiny(), untuned(), tuned()} {
		plain := m
		plain.Calibration = forecast.NoCalibration
		models = append(models, m, plain)
	}
	for _, kind := range []forecast.Kind{forecast.GRU, forecast.Polynomial, forecast.Naive, forecast.SeasonalNaive, forecast.MovingAverage, forecast.Smoothing} {
		m := tiny()
		m.Kind = kind
		models = append(models, m)
	}
	for _, m := range models {
		m.Horizon = 2
		predictor := fit(t, m, panel)
		for _, minimum := range []*float64{nil, new(0.7)} {
			floored, err := predictor.With(func(m *forecast.Model) { m.Minimum = minimum })
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range predict(t, floored, panel) {
				what := fmt.Sprintf("%s, %s, %s by %s over %v", m.DescribeNetwork(), m.Calibration, f.ID, f.Method, f.Minimum)
				total, err := f.Total(2)
				if err != nil {
					t.Fatal(err)
				}
				lift := 0.0 // of the true means over the forecasts, where a baseline gives a median
				for step, forecasted := range f.Mean {
					got := agrees(t, what, f, step)
					if !m.Kind.Network() && f.SD(step) > forecasted-f.Minimum && math.Abs(f.Quantile(step, 0.5)-forecasted) < 1e-9 {
						lift += got - forecasted
					} else {
						near(t, what+": mean", forecasted, got, 0.01*f.SD(step)+1e-6)
					}
				}
				near(t, what+": true mean of the total", agrees(t, what+", total", total, 0), total.Mean[0]+lift, 0.02*total.SD(0)+1e-6)
				near(t, what+": mean of the total", total.Mean[0], f.Mean[0]+f.Mean[1], 1e-5*total.SD(0)+1e-9)
			}
		}
	}
}

// agrees holds everything that a forecast says of a step to its quantile function, whose mean it returns.
func agrees(t *testing.T, what string, f forecast.Forecast, step int) (mean float64) {
	t.Helper()
	const points, paths = 600, 1500
	values, weights := make([]float64, points), make([]float64, points)
	above := 1.0 // the chance of a value over the minimum
	if !math.IsInf(f.Minimum, -1) {
		above -= f.CDF(step, f.Minimum)
	}
	if above < 1e-9 && f.SD(step) > 0 { // too rare for any quantile to show
		return f.Minimum
	}
	edge := func(i int) float64 { // denser in the tails; the first stretch is the minimum itself
		return float64(min(i, 1)) * (1 - above*(1+math.Cos(math.Pi*float64(i-1)/(points-1)))/2)
	}
	for i := range values {
		from, to := edge(i), edge(i+1)
		values[i], weights[i] = f.Quantile(step, min(max((from+to)/2, 1e-16), 1-1e-16)), to-from
	}
	sd, slack := f.SD(step), 1e-9
	gridMean, gridSD := stat.PopMeanStdDev(values, weights)
	near(t, what+": sd", sd, gridSD, 0.02*sd+slack)
	y, pinball, share := f.Mean[step]+sd, 0.0, 0.0
	for i, q := range values {
		p := share + weights[i]/2
		pinball, share = pinball+weights[i]*max(p*(y-q), (p-1)*(y-q)), share+weights[i]
	}
	near(t, what+": CRPS", f.CRPS(step, y), 2*pinball, 0.01*sd+slack)

	var samples []float64
	for _, path := range f.Samples(paths) {
		samples = append(samples, path[step])
	}
	slices.Sort(samples)
	if above == 0 || above*paths > 5 { // or else their mean is far from Gaussian
		near(t, what+": mean of samples", stat.Mean(samples, nil), gridMean, 4*sd/math.Sqrt(paths)+slack)
	}
	if fraction := func(x float64) bool { return x != math.Trunc(x) }; samples[0] < f.Minimum || (f.Counts && slices.ContainsFunc(samples, fraction)) {
		t.Errorf("%s: a sample is under the minimum, or no count", what)
	}
	for _, band := range f.Intervals {
		for p, bound := range map[float64]float64{0.5 - band.Level/200: band.Lo[step], 0.5 + band.Level/200: band.Hi[step]} {
			near(t, what+": bound", bound, f.Quantile(step, p), slack)
			below, atMost := f.PIT(step, bound)
			if below > p+slack || atMost < p-slack || atMost != f.CDF(step, bound) {
				t.Errorf("%s: the quantile at %v has a CDF from %v to %v", what, p, below, atMost)
			}
			near(t, what+": share of samples", stat.CDF(bound, stat.Empirical, samples, nil), atMost, 0.045)
		}
	}
	return gridMean
}

func TestWithoutCalibrationItIsTheGaussian(t *testing.T) {
	m := tiny()
	m.Calibration = forecast.NoCalibration
	for _, f := range []forecast.Forecast{run(t, m, waves(t, 2, 100))[0], forecast.New(data.Series{}, []float64{1, -2}, []float64{3, 4})} {
		gaussian := distuv.Normal{Mu: f.Mean[1], Sigma: f.SD(1)}
		near(t, "quantile", f.Quantile(1, 0.3), gaussian.Quantile(0.3), 1e-9)
		near(t, "bound", f.WithLevels([]float64{50}).Intervals[0].Hi[1], gaussian.Quantile(0.75), 1e-9)
	}
}

func TestTheFloorLeavesABaselineItsRule(t *testing.T) {
	values := []float64{4, 0, 9, 1, 0, 6, 0.5}
	m, panel := forecast.Model{Kind: forecast.SeasonalNaive, Horizon: week}, daily(t, 1, week, func(_, step int) float64 { return values[step] })
	f := run(t, m, panel)[0]
	for step, got := range f.Mean {
		near(t, "mean", got, values[step], 0)
	}
	m.Minimum = new(math.Inf(-1))
	near(t, "upper bound after a zero", f.Intervals[1].Hi[1], run(t, m, panel)[0].Intervals[1].Hi[1], 1e-9)
}
