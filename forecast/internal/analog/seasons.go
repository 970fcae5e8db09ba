package analog

import (
	"math"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// seasonsOf returns the seasons that follow from a frequency, beside the panel's own if it differs.
// The network judges whether a series keeps to any of them.
func seasonsOf(f data.Frequency, season int) example.Seasons {
	stepDays, natural := f.Duration().Hours()/24, f.Season()
	if stepDays == 0 {
		return numberedSeasons(season)
	}
	var s example.Seasons
	switch week := float64(f.StepsPerWeek()); {
	case stepDays < 1 && natural > 1 && week > float64(natural):
		s = example.Seasons{Short: float64(natural), Long: week}
	case stepDays < 1 && natural > 1:
		s.Short = float64(natural)
	case stepDays < 1: // steps that do not divide a day
		s.Short = 1 / stepDays
	case week > 1:
		s = example.Seasons{Short: week, Long: 52 * week}
	case stepDays < 200:
		if s.Short = arith.DaysPerYear / stepDays; math.Abs(s.Short-float64(natural)) < 0.01 {
			s.Short = float64(natural)
		}
	}
	if s.Short < 2 {
		s.Short = 0
	}
	if given := float64(season); season > 1 && math.Abs(given-s.Short) >= 1 && given != s.Long {
		if s.Given = given; s.Short == 0 {
			s = example.Seasons{Short: given}
		}
	}
	return s
}

// numberedSeasons reads the season of numbered steps as the calendar's where it is one of those: a
// day of hours or their parts, a week of days, or a year of weeks.
func numberedSeasons(season int) example.Seasons {
	switch short := float64(season); {
	case season < 2:
		return example.Seasons{}
	case season == 52:
		return example.Seasons{Short: arith.DaysPerYear / 7}
	case season == 7:
		return example.Seasons{Short: 7, Long: 364}
	case season == 168:
		return example.Seasons{Short: 24, Long: 168}
	case season%24 == 0:
		return example.Seasons{Short: short, Long: 7 * short}
	default:
		return example.Seasons{Short: short}
	}
}

// calendarOf dates so many steps of a timeline. It is nil for step numbers.
func calendarOf(timeline data.Timeline, steps int, holidays *data.HolidayCalendar) *example.Calendar {
	stepDays := timeline.Frequency().Duration().Hours() / 24
	if stepDays == 0 {
		return nil
	}
	var holiday func(day int) int
	if holidays != nil {
		holiday = func(day int) int {
			if index, ok := holidays.OnDay(day); ok {
				return index + 1
			}
			return 0
		}
	}
	latest := math.MinInt // a clock that is put back at midnight repeats a day
	return example.NewCalendar(steps, stepDays, func(step int) int {
		day, _, _ := timeline.At(step).Civil()
		latest = max(latest, day)
		return latest
	}, holiday)
}
