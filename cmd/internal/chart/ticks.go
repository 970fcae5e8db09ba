package chart

import (
	"math"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"
)

// A ticker puts at most about limit ticks on round values of its unit.
type ticker struct {
	unit  Unit
	limit float64
}

func (t ticker) Ticks(lo, hi float64) []plot.Tick {
	if t.unit == Calendar {
		return calendarTicks(lo, hi, t.limit)
	}
	step := roundStep((hi - lo) / t.limit)
	if t.unit == Steps && hi-lo >= 1 {
		step = max(step, 1)
	}
	var ticks []plot.Tick
	first := math.Ceil(lo/step - 1e-9)
	for i := range int(t.limit) + 2 {
		if v := (first + float64(i)) * step; v <= hi+1e-9*step {
			ticks = append(ticks, plot.Tick{Value: v, Label: t.label(v, step, max(-lo, hi))})
		}
	}
	return ticks
}

// roundStep rounds up to 1, 2 or 5 times a power of ten.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// label writes v with the digits that tell it from a tick one step away.
func (t ticker) label(v, step, largest float64) string {
	divisor, suffix := 1.0, ""
	switch {
	case t.unit == Shares:
		divisor, suffix = 0.01, "%"
	case v == 0:
		return "0"
	case largest >= 1e15 || largest < 1e-4:
		return strconv.FormatFloat(v, 'g', 2+int(math.Log10(largest/step)), 64)
	case t.unit == Steps:
	case largest >= 1e9 && step >= 1e7:
		divisor, suffix = 1e9, "B"
	case largest >= 1e6 && step >= 1e4:
		divisor, suffix = 1e6, "M"
	case largest >= 1e4 && step >= 100:
		divisor, suffix = 1e3, "k"
	}
	return Fixed(v/divisor, max(0, -int(math.Floor(math.Log10(step/divisor)+1e-9)))) + suffix
}

// calendarTicks falls on whole years, months, Mondays, days or clock times.
func calendarTicks(lo, hi, limit float64) []plot.Tick {
	const day, month = 86400, 2629746
	least := (hi - lo) / limit
	start := time.UnixMicro(int64(lo * 1e6)).UTC()
	var at func(i int) time.Time
	var layout string
	if least <= 14*day {
		step := time.Duration(firstAtLeast(least, 1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, day, 2*day, 4*day, 7*day, 14*day)) * time.Second
		at = func(i int) time.Time { return start.Truncate(step).Add(time.Duration(i) * step) }
		if layout = "15:04"; step < time.Minute {
			layout = time.TimeOnly
		}
	} else {
		months := int(firstAtLeast(least/month, 1, 2, 3, 6, 12*max(roundStep(least/month/12), 1)))
		first := (12*start.Year() + int(start.Month()) - 1) / months * months
		at = func(i int) time.Time { return time.Date(0, time.Month(first+i*months+1), 1, 0, 0, 0, 0, time.UTC) }
		if layout = "Jan 2006"; months >= 12 {
			layout = "2006"
		}
	}
	var ticks []plot.Tick
	for i := 0; float64(at(i).Unix()) <= hi; i++ {
		t, shown := at(i), layout
		if least <= 14*day && t.Unix()%day == 0 {
			if shown = "2 Jan"; len(ticks) == 0 {
				shown = "2 Jan 2006"
			}
		}
		if v := float64(t.Unix()); v >= lo {
			ticks = append(ticks, plot.Tick{Value: v, Label: t.Format(shown)})
		}
	}
	return ticks
}

// firstAtLeast returns the first choice that is not below least, else the last.
func firstAtLeast(least float64, choices ...float64) float64 {
	for _, choice := range choices {
		if choice >= least {
			return choice
		}
	}
	return choices[len(choices)-1]
}

// Fixed writes v with the given decimals, and never as minus zero.
func Fixed(v float64, decimals int) string {
	text := strconv.FormatFloat(v, 'f', decimals, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}
