package job

import (
	"maps"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// forecastWarnings holds, for each warning, the ids of the series whose forecasts have it.
type forecastWarnings map[string][]string

func (w forecastWarnings) add(f forecast.Forecast) forecast.Forecast {
	for _, warning := range f.Warnings {
		w[warning] = append(w[warning], f.ID)
	}
	return f
}

func (w forecastWarnings) show(c *console.Console) {
	for _, warning := range slices.Sorted(maps.Keys(w)) {
		c.Warnf("%s: %s", someOf(w[warning]), warning)
	}
}

// ShowWarnings says each warning of some forecasts once, with the series that have it.
func (j *Job) ShowWarnings(forecasts []forecast.Forecast) {
	warned := forecastWarnings{}
	for _, f := range forecasts {
		warned.add(f)
	}
	warned.show(j.Console)
}

// showBacktestWarnings is ShowWarnings for all models and folds together.
func (j *Job) showBacktestWarnings(result *eval.Result) {
	warned := forecastWarnings{}
	for i, s := range result.Panel.Series {
		var own []string
		for _, model := range result.Models {
			for _, f := range model.Forecasts[i] {
				own = append(own, f.Warnings...)
			}
		}
		slices.Sort(own)
		warned.add(forecast.Forecast{ID: s.ID, Warnings: slices.Compact(own)})
	}
	warned.show(j.Console)
}
