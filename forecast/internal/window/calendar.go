package window

import (
	"math"
	"time"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
)

// A Cycle is a period of the calendar, in seconds.
type Cycle float64

const (
	day  Cycle = 86400
	week       = 7 * day
	year       = arith.DaysPerYear * day
)

// Cycles returns the periods that a network is told its place in: those that span several
// steps, and that a series of so many steps goes round twice and the whole panel 30 times.
// With less, a phase would only be a date to memorise.
func Cycles(frequency data.Frequency, steps, series int) []Cycle {
	var cycles []Cycle
	for _, cycle := range []Cycle{day, week, year} {
		if period := cycle.steps(frequency); period >= 3 && float64(steps) >= 2*period && float64(steps*series) >= 30*period {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

// steps returns the length of the cycle in steps, which is +Inf for step numbers.
func (c Cycle) steps(frequency data.Frequency) float64 {
	return float64(c) / frequency.Duration().Seconds()
}

// phase returns the point on the unit circle at which a step stands in the cycle. It
// follows the wall clock, as people's habits do.
func (c Cycle) phase(timeline data.Timeline, step int) complex128 {
	at, ok := timeline.At(step).Calendar()
	if !ok {
		return 0
	}
	_, offset := at.Zone()
	return turn(float64(at.Unix()+int64(offset)) / float64(c))
}

func turn(share float64) complex128 {
	sin, cos := math.Sincos(2 * math.Pi * (share - math.Floor(share)))
	return complex(cos, sin)
}

// holidayInput is how a network reads holidays: 1 on any of them.
var holidayInput = covariate.Input{Name: "holiday"}

// holidayCodes returns, for each of so many steps, the index of the holiday in it, or -1.
func holidayCodes(calendar *data.HolidayCalendar, timeline data.Timeline, steps int) []float32 {
	days := int(timeline.Frequency().Duration() / (24 * time.Hour))
	codes := make([]float32, steps)
	for step := range codes {
		at := timeline.At(step)
		index, ok := calendar.On(at)
		start, _ := at.Calendar()
		for later := 1; !ok && later < days; later++ {
			index, ok = calendar.On(data.WallClock(start.AddDate(0, 0, later)))
		}
		codes[step] = -1
		if ok {
			codes[step] = float32(index)
		}
	}
	return codes
}
