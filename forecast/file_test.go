package forecast_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/modelfile"
)

func TestSavedModelPredictsTheSame(t *testing.T) {
	panel := head(shops(t), shopDays)
	for _, kind := range []forecast.Kind{forecast.LSTM, forecast.GRU, forecast.Polynomial, forecast.Naive, forecast.SeasonalNaive, forecast.MovingAverage, forecast.Smoothing} {
		m := tiny()
		m.Kind, m.Minimum, m.Holidays = kind, new(math.Inf(-1)), "JP"
		predictor := fit(t, m, panel)
		file := saved(t, predictor)
		loaded, err := forecast.Load(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		got, want := predict(t, loaded, panel), predict(t, predictor, panel)
		if numbers(got...) != numbers(want...) || !slices.Equal(got[0].Samples(1)[0], want[0].Samples(1)[0]) || !bytes.Equal(saved(t, loaded), file) {
			t.Errorf("%s: the loaded model differs", kind)
		}
	}
}

func smallFile(tb testing.TB) []byte {
	tb.Helper()
	m := forecast.Model{Horizon: 2, Hidden: []int{2}, Window: 2, Patch: 2, Steps: 2, Dropout: []float64{0.1}}
	return saved(tb, fit(tb, m, waves(tb, 1, 40)))
}

func TestDamagedFileIsRefused(t *testing.T) {
	file := smallFile(t)
	refuse := func(damaged []byte, want string) {
		t.Helper()
		if _, err := forecast.Load(bytes.NewReader(damaged)); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want an error with %q", err, want)
		}
	}
	for i := range file {
		refuse(file[:i], "model file")
		altered := slices.Clone(file)
		altered[i] ^= 1
		refuse(altered, "model file")
	}
	refuse(file[:len(file)/2], "truncated")
	refuse([]byte("ds,y\n1,2\n"), "not a plume model")
	refuse(bytes.Replace(file, []byte(`"horizon": 2`), []byte(`"horizon": 1`), 1), "checksum")
	refuse(bytes.Replace(file, []byte(`"format": 3`), []byte(`"format": 4`), 1), "upgrade plume")
}

// FuzzLoad gives each file a right checksum, so that it reaches the checks behind that one.
func FuzzLoad(f *testing.F) {
	manifest, weights, err := modelfile.Unpack(smallFile(f))
	if err != nil {
		f.Fatal(err)
	}
	f.Add(manifest, weights)
	f.Add(bytes.Replace(manifest, []byte("[\n   2\n"), []byte("[2048,2048"), 1), weights)
	panel := waves(f, 1, 40)
	f.Fuzz(func(t *testing.T, manifest, weights []byte) {
		forecasts, _ := predictPacked(t, manifest, weights, panel)
		for _, f := range forecasts {
			if slices.ContainsFunc(slices.Concat(f.Mean, f.Intervals[0].Lo, f.Intervals[0].Hi), math.IsNaN) {
				t.Fatalf("NaN in %s", numbers(f))
			}
		}
	})
}

// predictPacked predicts with the parts of a model file, which must be what any error blames.
func predictPacked(t *testing.T, manifest, weights []byte, panel data.Panel) (forecasts []forecast.Forecast, err error) {
	t.Helper()
	file, err := modelfile.Pack(manifest, weights)
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := forecast.Load(bytes.NewReader(file))
	if err == nil {
		explained := with(t, predictor, func(m *forecast.Model) { m.Explain = m.Network == forecast.AnalogNetwork })
		forecasts, err = explained.Predict(t.Context(), panel)
	}
	if err != nil && !errors.Is(err, data.ErrInvalid) {
		t.Fatalf("the error does not blame the file: %v\n%s", err, manifest)
	}
	return forecasts, err
}
