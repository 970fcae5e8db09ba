package forecast_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// The files in testdata/format2 and testdata/weights1 were written by commit faf737d, and are never
// written again. Each NAME.json is what a model, or the weights, made of the series below.

func TestFormat2ForecastsAsReleased(t *testing.T) {
	for name, panel := range map[string]data.Panel{"analog": plainShops(t), "shops": promotedShops(t), "meters": meters(t)} {
		stored := load(t, readFile(t, "testdata/format2/"+name+".plume"))
		got := pin(t, stored, panel)
		if !reflect.DeepEqual(pin(t, load(t, saved(t, stored)), panel), got) {
			t.Errorf("%s: saving the model again changed its forecasts", name)
		}
		requirePinned(t, name, got, readPinned(t, "testdata/format2/"+name+".json"))
	}
}

// Fitting again estimates what the panel shares, so this holds the whole way of estimating effects.
func TestWeights1ForecastAsReleased(t *testing.T) {
	for name, panel := range weights1Panels(t) {
		requirePinned(t, name, pin(t, fit(t, withStoredWeights(t, "weights1/lstm.weights"), panel), panel), readPinned(t, "testdata/weights1/"+name+".json"))
	}
}

func withStoredWeights(t *testing.T, name string) forecast.Model {
	t.Helper()
	weights, err := forecast.LoadWeights(bytes.NewReader(readFile(t, "testdata/"+name)))
	if err != nil {
		t.Fatal(err)
	}
	m := untuned()
	m.Weights, m.Holidays, m.Precision, m.Calibration = weights, "US", forecast.Float32, forecast.NoCalibration
	return m
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func readPinned(t *testing.T, path string) (all map[string]pinned) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err = errors.Join(err, json.Unmarshal(text, &all)); err != nil {
		t.Fatal(err)
	}
	return all
}

func weights1Panels(t *testing.T) map[string]data.Panel {
	t.Helper()
	growing := func(period float64) map[string]stage {
		return map[string]stage{"growing": {130, func(step int, noise float64) float64 {
			return float64(50+step) * (1 + 0.2*math.Sin(2*math.Pi*float64(step)/period) + 0.02*noise)
		}}}
	}
	return map[string]data.Panel{
		"shops": promotedShops(t), "weeks": stages(t, "W-SUN", data.Date(2020, 1, 5), growing(52)),
		"months": stages(t, "MS", data.Date(2010, 1, 1), growing(12)), "years": stages(t, "YS", data.Date(1890, 1, 1), growing(9)),
	}
}

func plainShops(t *testing.T) data.Panel {
	t.Helper()
	panel := withVisits(market(t, 3, 800, week))
	panel.Series[1].Values, panel.Series[2].Values = panel.Series[1].Values[:30], nil
	for step, value := range panel.Series[1].Values {
		panel.Series[1].Values[step] = float64(int(value / 60))
	}
	return panel
}

// promotedShops ends just before Memorial Day, the month's end and the last days that Easter may
// touch. Its effects multiply, and it has a young shop and a new one.
func promotedShops(t *testing.T) data.Panel {
	t.Helper()
	const known = 1241 // up to 2023-05-25
	random := seeded()
	panel := daily(t, 5, known, signal)
	panel.Future = []data.Covariate{{Name: "price"}, {Name: "promo"}, {Name: "sky", Categories: []string{"rain", "sun"}}, {Name: "open"}}
	panel.Static = []data.Covariate{{Name: "region", Categories: []string{"north", "south"}}, {Name: "area"}}
	for i := range panel.Series {
		s := &panel.Series[i]
		s.Static, s.Future = []float64{float64(i % 2), float64(100 + 30*(i%2))}, make([][]float64, len(panel.Future))
		for step := range known + week {
			price, promo, sun, open := 1.6+0.8*random.Float64(), is(random.IntN(6) == 0), is(random.IntN(2) == 0), is(step%97 != 3)
			if step >= known {
				price = 1.8 + 0.05*float64(step-known)
			}
			for column, value := range []float64{price, promo, sun, open} {
				s.Future[column] = append(s.Future[column], value)
			}
			if step < known {
				date := (step + 364) % 365
				byDate := 1 + 2*is(i == 2 && date*date%11 < 4)
				s.Values[step] *= math.Pow(price/2, -2) * (1 + promo*(0.5+0.5*is(step%week == 3))) * (1 + 0.1*sun) * open * byDate * (1 + 0.05*random.NormFloat64())
			}
		}
	}
	panel.Series[0].Values[900], panel.Series[0].Values[known-3] = 9e7, math.NaN()
	young := &panel.Series[3]
	for step := range known - 3 {
		young.Values[step] = math.NaN()
	}
	young.Timeline, young.Values = timelineFrom(t, young.Timeline.At(known-3), panel.Frequency), young.Values[known-3:]
	for column, values := range young.Future {
		young.Future[column] = values[known-3:]
	}
	unsold := &panel.Series[4]
	unsold.Timeline, unsold.Values = timelineFrom(t, unsold.Timeline.At(known), panel.Frequency), nil
	for column, values := range unsold.Future {
		unsold.Future[column] = values[known:]
	}
	return panel
}

func timelineFrom(t *testing.T, start data.Time, f data.Frequency) data.Timeline {
	t.Helper()
	timeline, err := data.NewTimeline(start, f)
	if err != nil {
		t.Fatal(err)
	}
	return timeline
}

// meters are hourly. Their effects add, bend and lag, and one has a cycle that the calendar lacks.
func meters(t *testing.T) data.Panel {
	t.Helper()
	const known = 1500
	random := seeded()
	heat, wind := make([]float64, known+week), make([]float64, known)
	for step := range heat {
		heat[step] = 18 + 5*math.Sin(2*math.Pi*float64(step-3)/24) + 6*math.Sin(float64(step)/61) + random.NormFloat64()
	}
	for step := 1; step < known; step++ {
		wind[step] = 0.8*wind[step-1] + random.NormFloat64()
	}
	panel := stages(t, "h", data.Date(2021, 6, 1), map[string]stage{
		"cooled": {known, func(step int, noise float64) float64 {
			return dayAndWeek(step) + 3*math.Abs(heat[step]-18)*(1+is(step%24 > 11)) + heat[max(step-1, 0)] + noise
		}},
		"signed": {known, func(step int, noise float64) float64 {
			return dayAndWeek(step) - 50 + 4*wind[max(step-4, 0)] + 9*math.Sin(2*math.Pi*float64(step)/37.3) + noise
		}},
	})
	panel.Future, panel.Past = []data.Covariate{{Name: "heat"}}, []data.Covariate{{Name: "wind"}}
	for i := range panel.Series {
		panel.Series[i].Future, panel.Series[i].Past = [][]float64{heat}, [][]float64{wind}
	}
	return panel
}
