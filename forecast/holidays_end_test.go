package forecast_test

import (
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

func TestAHolidayListThatEndsWithinTheHorizonGivesAWarning(t *testing.T) {
	line := must(data.NewTimeline(data.Date(2022, time.March, 20), must(data.ParseFrequency("D"))))
	panel := must(data.NewPanel(data.Series{ID: "y", Timeline: line, Values: []float64{5, 7, 6, 8, 5, 7, 6, 9, 5, 7}}))
	for _, c := range []struct {
		country string
		horizon int
		warns   bool
	}{{"UA", 2, false}, {"UA", 3, true}, {"PL", 3, false}} {
		f := must(forecast.Model{Horizon: c.horizon, Holidays: c.country, Tune: new(false)}.Forecast(t.Context(), panel))[0]
		if strings.Contains(strings.Join(f.Warnings, ""), "only up to 2022-03-31") != c.warns {
			t.Errorf("%v: got %q", c, f.Warnings)
		}
	}
}
