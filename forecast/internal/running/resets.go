package running

import (
	"math"
	"time"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// periods numbers the period, such as the month, that each step lies in.
type periods func(step int) int

// resetPeriods returns the periods at whose starts a series is reset, or nil if its resets are not seasonal.
func resetPeriods(s data.Series) periods {
	var resets, spacings []int
	for c := range changes(s.Values) {
		if !c.reset {
			continue
		}
		if resets != nil {
			spacings = append(spacings, c.to-resets[len(resets)-1])
		}
		resets = append(resets, c.to)
	}
	if resets == nil {
		return nil
	}
	explains := func(period periods, least int) bool {
		var starts, hits int
		for c := range changes(s.Values) {
			if s.Values[c.from] > 0 && period(c.from) != period(c.to) {
				starts, hits = starts+1, hits+arith.OneIf[int](c.reset)
			}
		}
		return hits >= least && 5*hits >= 4*starts && 2*hits > len(resets)
	}
	// Whatever is fitted to the resets, an origin or a spacing, takes one more of them to confirm it.
	last := resets[len(resets)-1]
	if latest, dated := wallClock(s.Timeline.At(last)); dated {
		newYearMonday := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
		for fitted, origin := range []time.Time{newYearMonday, latest} {
			for _, period := range calendarPeriods(s.Timeline, origin) {
				if explains(period, 1+fitted) {
					return period
				}
			}
		}
	}
	if spacings != nil {
		spacing := arith.Median(spacings)
		if period := func(step int) int { return floorDiv(step-last, spacing) }; explains(period, 3) {
			return period
		}
	}
	return nil
}

// calendarPeriods returns days, weeks, months, quarters and years, of which one starts at the origin.
func calendarPeriods(timeline data.Timeline, origin time.Time) (all []periods) {
	const day = 24 * 60 * 60
	for _, seconds := range []int{day, 7 * day} {
		all = append(all, func(step int) int {
			t, _ := wallClock(timeline.At(step))
			return floorDiv(int(t.Unix()-origin.Unix()), seconds)
		})
	}
	intoMonth := origin.Sub(time.Date(origin.Year(), origin.Month(), 1, 0, 0, 0, 0, time.UTC))
	for _, months := range []int{1, 3, 12} {
		all = append(all, func(step int) int {
			t, _ := wallClock(timeline.At(step))
			year, month, _ := t.Add(-intoMonth).Date()
			return floorDiv(12*year+int(month-origin.Month()), months)
		})
	}
	return all
}

// wallClock returns a time as if its zone were UTC.
func wallClock(t data.Time) (time.Time, bool) {
	day, clock, ok := t.Civil()
	return time.Unix(0, 0).UTC().AddDate(0, 0, day).Add(clock), ok
}

func floorDiv(a, b int) int { return int(math.Floor(float64(a) / float64(b))) }
