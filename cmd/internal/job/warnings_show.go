package job

import "github.com/plume-forecast/plume/forecast"

// ShowWarnings says each warning of some forecasts once, with the series that have it.
func (j *Job) ShowWarnings(forecasts []forecast.Forecast) {
	warned := forecastWarnings{}
	for _, f := range forecasts {
		warned.add(f)
	}
	warned.show(j.Console)
}
