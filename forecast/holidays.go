package forecast

import (
	"fmt"

	data "github.com/plume-forecast/plume/data/timeseries"
)

// warnOfHolidays adds a warning to a forecast that runs past the end of a country's list of holidays.
func (f *Forecast) warnOfHolidays(country string) {
	if country == "" {
		return
	}
	holidays, err := data.Holidays(country)
	if err != nil {
		return // the model was validated
	}
	covered, _, _ := holidays.Last().Civil()
	if day, _, ok := f.Timeline.At(len(f.Mean) - 1).Civil(); ok && day > covered {
		f.Warnings = append(f.Warnings, fmt.Sprintf(
			"data.holidays: the list for %s is complete only up to %s, so the forecast may lack later holidays; give them as a future covariate", country, holidays.Last()))
	}
}
