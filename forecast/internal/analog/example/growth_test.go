package example_test

import (
	"bytes"
	"math"
	"os"
	"reflect"
	"testing"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNewInputsMoveNoStoredModel(t *testing.T) {
	hours := must(data.ParseFrequency("h"))
	wave := func(steps int, period float64) (values []float64) {
		for step := range steps {
			values = append(values, 18+3*math.Sin(float64(step)/period))
		}
		return values
	}
	panel := data.Panel{Frequency: hours, Future: []data.Covariate{{Name: "heat"}}, Past: []data.Covariate{{Name: "wind"}}, Series: []data.Series{{
		ID: "meter", Timeline: must(data.NewTimeline(data.Date(2021, 6, 1), hours)),
		Values: wave(300, 3), Future: [][]float64{wave(307, 5)}, Past: [][]float64{wave(300, 7)},
	}}}
	stored := func(name string) *bytes.Reader {
		return bytes.NewReader(must(os.ReadFile("../../../testdata/" + name)))
	}
	means := func(w *forecast.Weights) []float64 {
		return must(forecast.Model{Horizon: 7, Weights: w, Tune: new(false)}.Forecast(t.Context(), panel))[0].Mean
	}
	released := func() [][]float64 {
		model := must(forecast.Load(stored("format2/meters.plume")))
		return [][]float64{must(model.Predict(t.Context(), panel))[0].Mean, means(must(forecast.LoadWeights(stored("weights1/lstm.weights")))), means(nil)}
	}
	want := released()
	example.AddTrialView(t)
	if got := released(); !reflect.DeepEqual(got, want) {
		t.Errorf("with new inputs in the table, stored files forecast\n%v, not\n%v", got, want)
	}

	var file bytes.Buffer
	fresh := must(forecast.Pretraining{Steps: 1}.Run(t.Context()))
	if err := fresh.Save(&file); err != nil || !bytes.Contains(file.Bytes(), []byte("view.trial")) || math.IsNaN(means(fresh)[0]) {
		t.Errorf("new weights do not read the new view: %v", err)
	}
}
