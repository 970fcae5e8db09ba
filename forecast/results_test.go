package forecast

import (
	"math"
	"reflect"
	"testing"

	"github.com/plume-forecast/plume/data"
)

func TestResultsTravelWhole(t *testing.T) {
	wave, counts := make([]float64, 120), make([]float64, 120)
	for i := range wave {
		wave[i], counts[i] = math.Sin(float64(i*i)), float64(i*i*i%11%4)
	}
	panel := data.Panel{Series: []data.Series{
		{ID: "a/wave", Keys: []string{"a", "wave"}, Values: wave}, {ID: "counts", Values: counts}, {ID: "short", Values: []float64{1, 0, 2}},
	}}
	predictor, err := Model{Horizon: 3, Hidden: []int{4}, Steps: 5, Batch: 4, Dropout: []float64{0.1, 0.2}}.Fit(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	forecasts, err := predictor.Predict(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	var want []Reconstruction
	for _, f := range forecasts {
		want = append(want, Reconstruction{Forecast: f, Actual: []float64{1, 2, 3}, Window: 3})
	}
	encoded, err := predictor.MarshalResults(want)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := predictor.UnmarshalResults(encoded); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v (%v)\nwant %+v", got, err, want)
	}
	// A field that these forecasts leave at zero would pass unseen.
	fields := reflect.TypeFor[Reconstruction]().NumField() - 1 + reflect.TypeFor[Forecast]().NumField() - 1 + reflect.TypeFor[pathModel]().NumField()
	if packed := reflect.TypeFor[packedResult]().NumField(); packed != fields {
		t.Errorf("a result has %d fields, and packedResult %d", fields, packed)
	}
}
