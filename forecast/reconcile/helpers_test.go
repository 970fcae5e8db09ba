package reconcile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

var crossed = [][]string{{"store"}, {"item"}, {}}

// shops returns series that share a shock within each store, and a shock that lasts across all.
func shops(seed uint64, stores, items, steps int) data.Panel {
	return shopsWithFutures(seed, stores, items, steps, 1, 0)
}

// shopsWithFutures goes on with several futures in a row, each of which follows from the history.
func shopsWithFutures(seed uint64, stores, items, history, horizon, futures int) data.Panel {
	steps := history + horizon*futures
	random := rand.New(rand.NewPCG(seed, 0))
	panel := data.Panel{IDColumns: []string{"store", "item"}, Season: 1}
	for i := range stores * items {
		keys := []string{fmt.Sprint(i / items), fmt.Sprint(i % items)}
		panel.Series = append(panel.Series, data.Series{ID: strings.Join(keys, "/"), Keys: keys, Values: make([]float64, steps)})
	}
	var lasting, atCutoff, local float64
	for step := range steps {
		if step == history {
			atCutoff = lasting
		} else if step > history && (step-history)%horizon == 0 {
			lasting = atCutoff
		}
		lasting = 0.6*lasting + random.NormFloat64()
		for i, s := range panel.Series {
			if i%items == 0 {
				local = random.NormFloat64()
			}
			s.Values[step] = 100 + lasting + local + 1.5*random.NormFloat64()
		}
	}
	return panel
}

func predict(t *testing.T, model forecast.Model, panel data.Panel) (*reconcile.Hierarchy, []forecast.Forecast) {
	t.Helper()
	h, err := reconcile.New(panel, model)
	if err != nil {
		t.Fatal(err)
	}
	predictor, err := model.Fit(t.Context(), panel)
	if err != nil {
		t.Fatal(err)
	}
	forecasts, err := reconcile.Predict(t.Context(), predictor, panel)
	if err != nil {
		t.Fatal(err)
	}
	return h, forecasts
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.6g, want %.6g ± %.2g", what, got, want, within)
	}
}
