package forecast_test

import (
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestAHolidayListThatEndsWithinTheHorizonGivesAWarning(t *testing.T) {
	daily, _ := data.ParseFrequency("D")
	line, _ := data.NewTimeline(data.Date(2022, time.March, 20), daily)
	panel := data.Panel{Frequency: daily, Series: []data.Series{{ID: "y", Timeline: line, Values: []float64{5, 7, 6, 8, 5, 7, 6, 9, 5, 7}}}}
	for _, c := range []struct {
		country string
		horizon int
		warns   bool
	}{{"UA", 2, false}, {"UA", 3, true}, {"PL", 3, false}} {
		forecasts, err := forecast.Model{Horizon: c.horizon, Holidays: c.country, Tune: new(false)}.Forecast(t.Context(), panel)
		if err != nil {
			t.Fatal(err)
		}
		if f := forecasts[0]; strings.Contains(strings.Join(f.Warnings, ""), "only up to 2022-03-31") != c.warns {
			t.Errorf("%v: got %q", c, f.Warnings)
		}
	}
}
