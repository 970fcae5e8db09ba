package forecast_test

import (
	"errors"
	"math"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestImpossibleSettingsNameTheirKey(t *testing.T) {
	panel := waves(t, 1, 60)
	for _, c := range []struct {
		key   string
		model forecast.Model
	}{
		{"forecast.horizon", forecast.Model{}},
		{"forecast.horizon", forecast.Model{Horizon: 1 << 30}},
		{"forecast.levels", forecast.Model{Horizon: 1, Levels: []float64{100}}},
		{"forecast.levels", forecast.Model{Horizon: 1, Levels: []float64{0.95}}},
		{"forecast.minimum", forecast.Model{Horizon: 1, Minimum: new(math.NaN())}},
		{"model.dropout", forecast.Model{Horizon: 1, Dropout: []float64{1}}},
		{"model.dropout", forecast.Model{Horizon: 1, Dropout: []float64{}}},
		{"model.kind", forecast.Model{Horizon: 1, Kind: "arima"}},
		{"model.patch", forecast.Model{Horizon: 1, Window: 4, Patch: 5}},
		{"model.hidden", forecast.Model{Horizon: 1, Hidden: []int{2048, 2048, 2048, 2048}}},
		{"model.likelihood", forecast.Model{Horizon: 1, Likelihood: forecast.NegativeBinomial}},
		{"train.batch", forecast.Model{Horizon: 1, Window: 20_000, Patch: 1, Batch: 4096}},
		{"train.epochs", forecast.Model{Horizon: 1, Steps: 1, Epochs: 1}},
		{"data.smooth", forecast.Model{Horizon: 1, Smooth: 3}},
		{"data.holidays", forecast.Model{Horizon: 1, Holidays: "Atlantis"}},
	} {
		_, err := c.model.Fit(t.Context(), panel)
		if setting, ok := errors.AsType[*forecast.SettingError](err); !ok || setting.Key != c.key || !errors.Is(err, data.ErrInvalid) {
			t.Errorf("want an error about %s, got %v", c.key, err)
		}
	}
}

func TestWithChangesOnlyPredicting(t *testing.T) {
	panel := waves(t, 2, 100)
	predictor := fit(t, tiny(), panel)
	whole := predict(t, predictor, panel)[0]
	shorter, err := predictor.With(func(m *forecast.Model) { m.Horizon, m.Levels = 2, []float64{95} })
	if err != nil {
		t.Fatal(err)
	}
	if f := predict(t, shorter, panel)[0]; len(f.Mean) != 2 || len(f.Intervals) != 1 || f.Intervals[0].Hi[1] != whole.Intervals[1].Hi[1] {
		t.Errorf("got %s, want the start of %s", numbers(f), numbers(whole))
	}
	if _, err := predictor.With(func(m *forecast.Model) { m.Horizon = week + 1 }); !errors.Is(err, data.ErrInvalid) {
		t.Errorf("a longer horizon gave %v", err)
	}
	if _, err := predictor.Predict(t.Context(), data.FromValues("steps", panel.Series[0].Values)); !errors.Is(err, data.ErrInvalid) {
		t.Errorf("another frequency gave %v", err)
	}
}
