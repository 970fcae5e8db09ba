package forecast_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// gaussianPanel returns series around 100 with an sd of 1, of which a share of the variance is common to all.
func gaussianPanel(series, steps int, shared float64) data.Panel {
	random, panel := rand.New(rand.NewPCG(7, 0)), data.Panel{Season: 7}
	for i := range series {
		panel.Series = append(panel.Series, data.Series{ID: fmt.Sprint(i), Values: make([]float64, steps)})
	}
	for step := range steps {
		common := math.Sqrt(shared) * random.NormFloat64()
		for _, s := range panel.Series {
			s.Values[step] = 100 + common + math.Sqrt(1-shared)*random.NormFloat64()
		}
	}
	return panel
}

// The true width is that of the noise and of the kind's own miss of the level, which the last
// cutoffs of so few series would show badly for the naive rules. Theirs is known.
func TestTotalsOfNoiseHaveTheTrueWidth(t *testing.T) {
	const steps = 14
	window := forecast.Model{Hidden: []int{8}, Steps: 60, Dropout: []float64{0.1}, Passes: new(2)}
	plain := window
	plain.Calibration = forecast.NoCalibration
	for name, model := range map[string]forecast.Model{
		"naive": {Kind: forecast.Naive}, "seasonal-naive": {Kind: forecast.SeasonalNaive}, "polynomial": {Kind: forecast.Polynomial},
		"moving-average": {Kind: forecast.MovingAverage}, "smoothing": {Kind: forecast.Smoothing}, "window": window, "window, uncalibrated": plain,
		"analog":               {Tune: new(false), Dropout: []float64{0.1}},
		"analog, large panel":  {Tune: new(false), Dropout: []float64{0.1}},
		"analog, uncalibrated": {Tune: new(false), Dropout: []float64{0.1}, Calibration: forecast.NoCalibration},
	} {
		model.Horizon, model.Outputs.Total = steps, steps
		panel := gaussianPanel(cmp.Or(map[string]int{"analog, large panel": 1600}[name], 8), 400, 0)
		predictor := fit(t, model, panel)
		panel.Series = panel.Series[:min(len(panel.Series), 64)]
		forecasts := predict(t, predictor, panel)
		var width, miss float64
		for _, f := range forecasts {
			total, err := f.Total(steps)
			if err != nil {
				t.Fatal(err)
			}
			width += (total.Intervals[1].Hi[0] - total.Intervals[1].Lo[0]) / float64(len(forecasts))
			miss += (total.Mean[0] - 100*steps) * (total.Mean[0] - 100*steps) / float64(len(forecasts))
		}
		if known, ok := map[string]float64{"naive": steps * steps, "seasonal-naive": steps * steps / 7}[name]; ok {
			miss = known
		}
		ratio := width / (2 * 1.96 * math.Sqrt(steps+miss))
		if t.Logf("%s: %.2f", name, ratio); math.Abs(ratio-1) > 0.25 {
			t.Errorf("%s: the band is %.2f times the true width", name, ratio)
		}
	}
}

func TestJointSamplesShareShocks(t *testing.T) {
	const series, horizon = 12, 4
	for _, shared := range []float64{0, 0.5} {
		panel := gaussianPanel(series, 400, shared)
		predictor, err := forecast.Model{Kind: forecast.MovingAverage, Horizon: horizon, Outputs: forecast.Outputs{Joint: true}}.Fit(t.Context(), panel)
		if err != nil {
			t.Fatal(err)
		}
		forecasts, err := predictor.Predict(t.Context(), panel)
		if err != nil {
			t.Fatal(err)
		}
		sums := make([]float64, 500*horizon)
		for _, f := range forecasts {
			floats.Add(sums, slices.Concat(f.Samples(500)...))
		}
		if ratio := stat.StdDev(sums, nil) / math.Sqrt(series+series*(series-1)*shared); math.Abs(ratio-1) > 0.15 {
			t.Errorf("sharing %v, the sd of the paths' sum is %.2f times the true one", shared, ratio)
		}
		panel.Series = panel.Series[3:4]
		alone, err := predictor.Predict(t.Context(), panel)
		if err != nil || !slices.Equal(alone[0].Samples(2)[1], forecasts[3].Samples(2)[1]) {
			t.Errorf("a series' paths depend on the others: %v", err)
		}
	}
}

func TestOrdersMeetLumpyDemand(t *testing.T) {
	const steps, history, periods = 14, 300, 10
	random, panel, met := rand.New(rand.NewPCG(3, 0)), data.Panel{Season: 7}, 0.0
	for i := range 150 {
		values := make([]float64, history+periods*steps)
		for step := range values {
			if random.Float64() < 0.25 {
				values[step] = math.Ceil(math.Exp(2 + random.NormFloat64()))
			}
		}
		panel.Series = append(panel.Series, data.Series{ID: fmt.Sprint(i), Values: values})
	}
	model := forecast.Model{Kind: forecast.MovingAverage, Horizon: steps, Outputs: forecast.Outputs{Total: steps}}
	forecasts, err := model.Forecast(t.Context(), panel.Heads(func(data.Series) int { return history }))
	if err != nil {
		t.Fatal(err)
	}
	for i, f := range forecasts {
		total, err := f.Total(steps)
		if err != nil {
			t.Fatal(err)
		}
		for demand := range slices.Chunk(panel.Series[i].Values[history:], steps) {
			if floats.Sum(demand) <= total.Quantile(0, 0.95) {
				met += 100.0 / periods / float64(len(forecasts))
			}
		}
	}
	if t.Logf("%.1f%%", met); met < 92 || met > 98 {
		t.Errorf("the 95%% quantile met demand in %.1f%% of periods", met)
	}
}

func TestTheTotalOfAConstantCountIsExact(t *testing.T) {
	forecasts, err := forecast.Model{Horizon: 2, Tune: new(false)}.Forecast(t.Context(), data.FromValues("five", []float64{5, 5, 5}))
	if err != nil {
		t.Fatal(err)
	}
	if total, err := forecasts[0].Total(2); err != nil || total.Mean[0] != 10 {
		t.Errorf("got %v, %v", total.Mean, err)
	}
}
