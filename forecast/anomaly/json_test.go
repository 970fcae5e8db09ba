package anomaly_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

func TestADetectionIsJSON(t *testing.T) {
	detector := anomaly.Detector{Warmup: 2, Model: forecast.Model{Kind: forecast.Naive}}
	all, err := detector.Detect(t.Context(), data.FromValues("pump", []float64{1, 2, math.NaN(), 4}))
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(all)
	for _, want := range []string{`"ID":"pump"`, `"Values":[1,2,null,4]`, `"Expected":[null,null,null,2]`, `"Warmup":2`} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s (%v) lacks %s", text, err, want)
		}
	}
}
