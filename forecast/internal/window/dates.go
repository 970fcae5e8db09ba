package window

import (
	"math"
	"time"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	leastDateYears = 3
	// A date is special if its mean error is this many standard errors from zero. Of 366
	// ordinary dates, about none is.
	dateEvidence = 3.5
)

// addDates adds a term for each date of the year that smoothing missed on the same side year
// after year, such as 25 December in daily data. The errors are those of the known steps.
func (t *terms) addDates(timeline data.Timeline, errors []float32) {
	if timeline.Frequency().Duration() != 24*time.Hour || len(errors) < leastDateYears*365 {
		return
	}
	first, _ := timeline.At(0).Calendar()
	year, month, day := first.Date()
	dates := make([]int16, t.steps)
	for step, at := 0, time.Date(year, month, day, 0, 0, 0, 0, time.UTC); step < len(dates); step, at = step+1, at.Add(24*time.Hour) {
		_, month, day := at.Date()
		dates[step] = int16(31*(int(month)-1) + day - 1)
	}
	var all arith.Moments
	var byDate [12 * 31]arith.Moments
	for step, miss := range errors {
		if miss != 0 {
			all.Add(float64(miss))
			byDate[dates[step]].Add(float64(miss))
		}
	}
	t.group()
	for date, own := range byDate {
		if own.Count >= leastDateYears && math.Abs(own.Mean)*math.Sqrt(float64(own.Count)) > dateEvidence*max(all.SD(), own.SD()) {
			t.add(func(step int) float32 { return arith.OneIf[float32](int(dates[step]) == date) })
		}
	}
}
