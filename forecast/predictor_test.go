package forecast_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestNothingChangesAPredictor(t *testing.T) {
	spoil := func(m forecast.Model) {
		m.Hidden[0], m.Dropout[0], m.Levels[0], *m.Minimum, *m.Passes, *m.Degree, m.Input.ID[0] = 99, 0.9, 1, 500, 1, 9, "other"
	}
	m := tiny()
	m.Dropout, m.Levels, m.Minimum, m.Degree, m.Input.ID = []float64{0.1}, []float64{80}, new(0.0), new(1), []string{"shop"}
	predictor := fit(t, m, waves(t, 2, 100))
	want := saved(t, predictor)
	var lent forecast.Model
	derived, err := predictor.With(func(m *forecast.Model) { lent = *m })
	if err != nil {
		t.Fatal(err)
	}
	spoil(m)
	spoil(lent)
	spoil(predictor.Model())
	if !bytes.Equal(saved(t, predictor), want) || !bytes.Equal(saved(t, derived), want) {
		t.Error("changing a model changed its predictor")
	}
}

func TestWithRefusesWhatTrainingFixed(t *testing.T) {
	predictor := fit(t, tiny(), waves(t, 2, 100))
	for field, change := range map[string]func(*forecast.Model){
		"Kind":        func(m *forecast.Model) { m.Kind = forecast.Naive },
		"Hidden":      func(m *forecast.Model) { m.Hidden[0]++ },
		"Calibration": func(m *forecast.Model) { m.Calibration = forecast.NoCalibration },
		"From":        func(m *forecast.Model) { m.From = predictor },
	} {
		if _, err := predictor.With(change); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), field) {
			t.Errorf("changing %s gave %v", field, err)
		}
	}
}

func TestAPanelThatLacksWhatItDeclaresIsRefused(t *testing.T) {
	predictor := fit(t, tiny(), head(shops(t), shopDays))
	for covariate, spoil := range map[string]func(*data.Series){
		"promo":  func(s *data.Series) { s.Future = nil },
		"visits": func(s *data.Series) { s.Past[0] = s.Past[0][:9] },
		"region": func(s *data.Series) { s.Static = nil },
		"sky":    func(s *data.Series) { s.Future[1][3] = 2 },
	} {
		panel := head(shops(t), shopDays)
		spoil(&panel.Series[1])
		_, fitErr := tiny().Fit(t.Context(), panel)
		_, predictErr := predictor.Predict(t.Context(), panel)
		_, rollErr := predictor.Roll(t.Context(), panel, panel.Series[1], 50)
		for _, err := range []error{fitErr, predictErr, rollErr} {
			if !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), covariate) {
				t.Errorf("without %s: %v", covariate, err)
			}
		}
	}
}

func TestAModelFittedInGoNamesItsCovariates(t *testing.T) {
	for _, p := range []*forecast.Predictor{fit(t, tiny(), head(shops(t), shopDays)), loadFormat1(t, "covariates")} {
		in := p.Model().Input
		if got := slices.Concat(in.Past, in.Future, in.Static, in.Hints.Categorical); strings.Join(got, " ") != "visits promo sky region sky region" {
			t.Errorf("the options name %v", got)
		}
	}
}

func TestAForecastIsJSON(t *testing.T) {
	panel := data.FromValues("signed", []float64{-1, 2, math.NaN(), -3, -1})
	m := forecast.Model{Kind: forecast.Naive, Horizon: 2}
	rolled, err := m.Roll(t.Context(), panel, panel.Series[0], 2)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []forecast.Forecast{run(t, m, panel)[0], rolled} {
		var got forecast.Forecast
		text, err := json.Marshal(want)
		if err = errors.Join(err, json.Unmarshal(text, &got)); err != nil || numbers(got) != numbers(want) || !math.IsInf(got.Minimum, -1) {
			t.Errorf("%s came back from %s as %s (%v)", numbers(want), text, numbers(got), err)
		}
	}
	if text, err := json.Marshal(forecast.Reconstruction{Actual: []float64{math.NaN()}, Window: 3}); !bytes.Contains(text, []byte(`"Actual":[null],"Window":3`)) {
		t.Errorf("a reconstruction is %s (%v)", text, err)
	}
}

func TestAWeekOfMinutesIsAHorizon(t *testing.T) {
	const steps = 7 * 24 * 60
	m := forecast.Model{Horizon: steps, Hidden: []int{2}, Steps: 1, Batch: 1, Passes: new(1), Calibration: forecast.NoCalibration}
	if f := run(t, m, waves(t, 1, 60))[0]; len(f.Mean) != steps || f.Method != "lstm" {
		t.Errorf("%d steps by %s", len(f.Mean), f.Method)
	}
}

func TestAStreamWorksOnlyAsFarAsItIsRead(t *testing.T) {
	panel, done := waves(t, 5000, 3), 0
	m := forecast.Model{Kind: forecast.Naive, Horizon: 1, Progress: func(p forecast.Progress) { done = p.Done }}
	for range fit(t, m, panel).Stream(t.Context(), panel) {
		break
	}
	if done == 0 || done >= len(panel.Series) {
		t.Errorf("%d series were forecast for the first", done)
	}
}

func TestWhatCannotFitIsRefusedWithItsSize(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 30))
	for want, c := range map[string]struct {
		model forecast.Model
		panel data.Panel
	}{
		"training needs about 2.":                               {forecast.Model{Horizon: 7, Hidden: []int{2048}, Threads: 1}, waves(t, 1, 60)},
		"holding 10000 forecasts of 10000 steps needs about 7.": {forecast.Model{Horizon: 10_000, Kind: forecast.Naive}, waves(t, 10_000, 2)},
	} {
		if _, err := c.model.Forecast(t.Context(), c.panel); !errors.Is(err, data.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
