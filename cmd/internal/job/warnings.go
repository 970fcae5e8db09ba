package job

import (
	"maps"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/console"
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
