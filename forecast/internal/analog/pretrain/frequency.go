package pretrain

import (
	"time"

	"github.com/plume-forecast/plume/forecast/internal/analog/example"
	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// A frequency is a kind of calendar, with the histories and horizons that are usual for it.
type frequency struct {
	share             float64
	months, days      int // in a step, if it is longer than a day
	perDay, openDays  int // otherwise; openDays is of each week
	shortest, longest int
	horizon           int
}

var frequencies = []frequency{
	{share: 0.06, months: 12, shortest: 7, longest: 80, horizon: 8},
	{share: 0.07, months: 3, shortest: 12, longest: 200, horizon: 10},
	{share: 0.17, months: 1, shortest: 18, longest: 450, horizon: 24},
	{share: 0.13, days: 7, shortest: 28, longest: 1400, horizon: 30},
	{share: 0.05, perDay: 1, openDays: 5, shortest: 60, longest: 3500, horizon: 50},
	{share: 0.015, perDay: 1, openDays: 6, shortest: 60, longest: 2500, horizon: 50},
	{share: 0.09, perDay: 1, openDays: 7, shortest: 25, longest: 800, horizon: 60},
	{share: 0.18, perDay: 1, openDays: 7, shortest: 450, longest: 6000, horizon: 120},
	{share: 0.12, perDay: 24, openDays: 7, shortest: 150, longest: 4000, horizon: 720},
	{share: 0.015, perDay: 24, openDays: 7, shortest: 8000, longest: 22000, horizon: 720},
	{share: 0.015, perDay: -1, shortest: 150, longest: 2500, horizon: 200}, // opening hours
	{share: 0.07, perDay: -2, openDays: 7, shortest: 600, longest: 16000, horizon: 900},
	{share: 0.015, shortest: 50, longest: 2000, horizon: 100}, // no calendar
}

func (d dice) frequency() frequency {
	f := frequencies[d.among(len(frequencies), func(i int) float64 { return frequencies[i].share })]
	switch f.perDay {
	case -1:
		f.perDay, f.openDays = d.count(4, 18), d.count(5, 7)
	case -2:
		f.perDay = oneOf(d, 48, 48, 96, 144, 288, 288, 720, 1440)
		f.longest = min(f.longest, 100*f.perDay)
	}
	return f
}

func (f frequency) seasons() example.Seasons {
	switch {
	case f.months > 0 && f.months < 12:
		return example.Seasons{Short: float64(12 / f.months)}
	case f.days > 0:
		return example.Seasons{Short: arith.DaysPerYear / float64(f.days)}
	case f.perDay == 1:
		return example.Seasons{Short: float64(f.openDays), Long: float64(52 * f.openDays)}
	case f.perDay > 1:
		return example.Seasons{Short: float64(f.perDay), Long: float64(f.perDay * f.openDays)}
	}
	return example.Seasons{}
}

// stepDays is the mean length of a step, or 0 without a calendar.
func (f frequency) stepDays() float64 {
	if f.perDay > 0 {
		return 7 / float64(f.perDay*f.openDays)
	}
	return float64(f.days) + float64(f.months)*arith.DaysPerYear/12
}

// dates returns each step's day, from a random start.
func (d dice) dates(f frequency) func(step int) int {
	year, month, offset := d.count(1975, 2025), d.IntN(12), d.IntN(52*max(f.perDay*f.openDays, 7))
	monday := example.DayOf(year, time.January, 1)
	monday -= example.Weekday(monday)
	return func(step int) int {
		switch {
		case f.months > 0:
			return example.DayOf(year, time.Month(1+(month/f.months+step)*f.months), 1)
		case f.days > 0:
			return monday + offset + step*f.days
		}
		day := (offset + step) / f.perDay
		return monday + day/f.openDays*7 + day%f.openDays
	}
}
