package forecast_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func readDays(t *testing.T, header string, days int, opts data.Options, cells func(day int) string) data.Panel {
	t.Helper()
	text := header + "\n"
	for day := range days {
		if cells(day) != "" {
			text += fmt.Sprint(data.Date(2024, 1, 1+day), ",", cells(day), "\n")
		}
	}
	panel, _, err := data.Read(t.Context(), strings.NewReader(text), "f.csv", opts)
	require.NoError(t, err)
	return panel
}

func TestAClosedStepIsExactlyZero(t *testing.T) {
	panel := readDays(t, "ds,y,price,in_stock", 123, data.Options{Available: "in_stock", Future: []string{"price"}}, func(day int) string {
		switch {
		case day == 120:
			return ",,0" // a closed step needs no price
		case day > 120:
			return ",2,1"
		case day >= 110:
			return "0,2,0"
		}
		return fmt.Sprint(38+day*day%5, ",2,1")
	})
	for _, kind := range []forecast.Kind{"lstm", "polynomial", "naive", "seasonal-naive", "moving-average", "smoothing"} {
		model := forecast.Model{Kind: kind, Horizon: 3, Minimum: new(5.0)}
		if kind.Network() {
			model.Steps = 20
		}
		forecasts, err := model.Forecast(t.Context(), panel)
		require.NoError(t, err, kind)
		f := forecasts[0]
		assert.Equal(t, "[0 0 0 0 0 0 1]", fmt.Sprint([]float64{
			f.Mean[0], f.SD(0), f.Intervals[1].Lo[0], f.Intervals[1].Hi[0], f.Samples(1)[0][0], f.CDF(0, -0.5), f.CDF(0, 0),
		}), kind)
		for steps, want := range []float64{0, 40, 80} {
			total, err := f.Total(steps + 1)
			require.NoError(t, err)
			assert.InDelta(t, want, total.Mean[0], want/10, "%s: the stock-out does not lower the forecast", kind)
		}
	}
}

func TestAPredictorKeepsItsCalendar(t *testing.T) {
	shop := func(days int, opts data.Options) data.Panel {
		return readDays(t, "ds,y", days, opts, func(day int) string { return map[bool]string{true: "100.5"}[day%7 < 6] })
	}
	for schedule, want := range map[string]string{"auto": "2024-01-29", "none": "2024-01-28"} {
		predictor, err := forecast.Model{Kind: forecast.Naive, Horizon: 1}.Fit(t.Context(), shop(28, data.Options{Schedule: schedule}))
		require.NoError(t, err)
		for _, other := range []string{"auto", "none"} {
			forecasts, err := predictor.Predict(t.Context(), shop(28, data.Options{Schedule: other}))
			require.NoError(t, err)
			assert.Equal(t, want, forecasts[0].Timeline.At(0).String())
		}
	}
}
