package data_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

// minute returns a time so many minutes after Monday 2024-01-01.
func minute(n int) time.Time { return time.Date(2024, 1, 1, 0, n, 0, 0, time.UTC) }

// opening writes a row for each open step of so many days.
func opening(days, minutes int, isOpen func(t time.Time) bool) string {
	var b strings.Builder
	b.WriteString("ds,y\n")
	for n := 0; n < days*1440; n += minutes {
		if t := minute(n); isOpen(t) {
			fmt.Fprintf(&b, "%s,%d.5\n", t.Format(time.DateTime), 100+n/minutes%50)
		}
	}
	return b.String()
}

func notSunday(t time.Time) bool { return t.Weekday() != time.Sunday }
func weekday(t time.Time) bool   { return notSunday(t) && t.Weekday() != time.Saturday }
func daytime(t time.Time) bool   { return t.Hour() >= 7 && t.Hour() <= 17 }

func trading(t time.Time) bool {
	clock := t.Hour()*60 + t.Minute()
	return weekday(t) && clock >= 570 && clock < 960
}

func notes(r data.Reading) string { return strings.Join(r.Notes, "\n") }

func TestSchedulesAreFound(t *testing.T) {
	for _, c := range []struct {
		text, want     string
		season, perDay int
		opts           data.Options
	}{
		{opening(28, 1440, notSunday), "D Mon-Sat: 2024-01-29|2024-01-30", 6, 1, data.Options{}},
		{opening(28, 1440, notSunday), "D Mon-Sat: 2024-01-29|2024-01-30", 6, 1, data.Options{Frequency: "D", Season: 7}},
		{opening(28, 1440, weekday), "D Mon-Fri: 2024-01-29|2024-01-30", 5, 1, data.Options{Frequency: "D"}},
		{opening(28, 1440, weekday), "B: 2024-01-29|2024-01-30", 5, 1, data.Options{}},
		{opening(70, 1440, func(t time.Time) bool { return t.Weekday()%3 == 1 }), "D Mon,Thu: 2024-03-11|2024-03-14", 2, 1, data.Options{}},
		{opening(10, 60, daytime), "h Mon-Sun 07:00-17:00: 2024-01-11 07:00:00|2024-01-11 08:00:00", 11, 11, data.Options{}},
		{opening(28, 5, trading), "5min Mon-Fri 09:30-15:55: 2024-01-29 09:30:00|2024-01-29 09:35:00", 78, 78, data.Options{}},
		{
			opening(28, 60, func(t time.Time) bool {
				return daytime(t) && t.Hour() != 12 && (weekday(t) || notSunday(t) && t.Hour() < 12)
			}),
			"h Mon-Fri 07:00-11:00 13:00-17:00, Sat 07:00-11:00: 2024-01-29 07:00:00|2024-01-29 08:00:00", 55, 0, data.Options{},
		},
		{opening(27, 1440, notSunday), "D: 2024-01-28|2024-01-29", 7, 1, data.Options{Schedule: "none"}},
		{opening(13, 1440, notSunday), "D: 2024-01-14|2024-01-15", 7, 1, data.Options{}}, // one Sunday shows nothing
		{opening(6, 1440, notSunday), "D Mon-Sat: 2024-01-08|2024-01-09", 6, 1, data.Options{Schedule: "monday - saturday"}},
		{opening(1, 60, daytime), "h Mon-Sun 07:00-17:00: 2024-01-02 07:00:00|2024-01-02 08:00:00", 11, 11, data.Options{Schedule: "6:30-17:30"}},
		{opening(2, 60, func(t time.Time) bool { return t.Hour() > 21 }), "h Mon 22:00-23:00, Tue 00:00 22:00-23:00, Wed 00:00: 2024-01-03 00:00:00|2024-01-08 22:00:00", 6, 0, data.Options{Schedule: "Mon,Tue 22:00-00:00"}},
	} {
		t.Run(c.want, func(t *testing.T) {
			panel, _ := read(t, c.text, c.opts)
			require.Equal(t, c.want, continuation(panel))
			assert.Equal(t, c.season, panel.SeasonLength())
			assert.Equal(t, c.perDay, panel.Frequency.StepsPerDay())
			checkTimeline(t, panel.Series[0].Timeline)
			checkStored(t, panel)
		})
	}
}

func checkStored(t *testing.T, panel data.Panel) data.Panel {
	t.Helper()
	stored, err := panel.MarshalBinary()
	require.NoError(t, err)
	var back data.Panel
	require.NoError(t, back.UnmarshalBinary(stored))
	require.Equal(t, panel.Fingerprint(), back.Fingerprint())
	require.Equal(t, panel.Series[0].Timeline, back.Series[0].Timeline)
	return back
}

func TestBadSchedulesAreRefused(t *testing.T) {
	for want, opts := range map[string]data.Options{
		`"Mon-Sam" is neither days nor hours`: {Schedule: "Mon-Sam"},
		`"7-17" is neither`:                   {Schedule: "Mon 7-17"},
		"steps that divide a day":             {Schedule: "Mon-Fri", Frequency: "W", Duplicates: data.DuplicatesSum},
		"no step of the data":                 {Schedule: "07:10-07:20"},
		"under data.schedule":                 {Frequency: "h Mon-Fri"},
		"no values":                           {Schedule: "Sun"},
	} {
		assert.Contains(t, refusal(t, opening(3, 60, daytime), opts), want)
	}
}

func TestRandomGapsAreNoSchedule(t *testing.T) {
	random, found := rand.New(rand.NewPCG(7, 7)), 0
	for i := range 300 {
		share, minutes, outage := 0.4+0.6*random.Float64(), []int{1440, 1440, 180}[i%3], random.Uint64()&random.Uint64()
		text := opening(10+random.IntN(50), minutes, func(t time.Time) bool {
			return random.Float64() < share && (i%2 == 0 || outage>>t.YearDay()&1 == 0)
		})
		if panel, _ := read(t, text, data.Options{Gaps: data.GapsMissing}); !panel.Frequency.Schedule().IsZero() {
			found++
		}
	}
	assert.LessOrEqual(t, found, 3)
}

func TestAStrayRowIsNamed(t *testing.T) {
	text := opening(70, 1440, func(t time.Time) bool { return weekday(t) || t.YearDay() == 20 })
	_, earlier := read(t, opening(14, 1440, weekday), data.Options{})
	for want, opts := range map[string][]data.Options{"D Mon-Fri": {{}}, "B": {{Frequency: "B"}, earlier.Options}} {
		for _, opts := range opts {
			panel, reading := read(t, text, opts)
			assert.Equal(t, want+": 2024-03-11|2024-03-12", continuation(panel))
			assert.Len(t, panel.Series[0].Values, 50)
			assert.Contains(t, notes(reading), "2024-01-20 (line 17)")
		}
	}
	panel, _ := read(t, opening(70, 1440, func(t time.Time) bool { return notSunday(t) || t.YearDay() > 45 }), data.Options{})
	assert.Equal(t, "D", panel.Frequency.String(), "four Sundays are not strays")
}

func TestAChangeOfOpeningDays(t *testing.T) {
	panel, _ := read(t, opening(2800, 1440, func(t time.Time) bool { return notSunday(t) || t.After(minute(2780*1440)) }), data.Options{})
	assert.Equal(t, "D", panel.Frequency.String(), "three Sundays running are no strays, however long the past")

	panel, _ = read(t, opening(770, 1440, func(t time.Time) bool { return notSunday(t) || t.Year() == 2024 }), data.Options{})
	assert.Equal(t, []string{"2026-02-08"}, closedSteps(panel.Series[0], 769, 775))
}

func TestAScheduleFollowsTheWallClock(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	text := "ds,y\n"
	for n := 40 * 1440; n < 75*1440; n += 30 {
		if at := minute(n).In(newYork); trading(at) {
			text += at.Format(time.RFC3339) + ",1.5\n"
		}
	}
	panel, reading := read(t, text, data.Options{})
	assert.Equal(t, "30min Mon-Fri 09:30-15:30: 2024-03-18 09:30:00-04:00|2024-03-18 10:00:00-04:00", continuation(panel))
	assert.Zero(t, reading.Missing)
	checkTimeline(t, panel.Series[0].Timeline)

	panel, _ = read(t, text, data.Options{Timezone: "America/New_York", AsOf: "2024-03-09"})
	assert.Contains(t, continuation(panel), ": 2024-03-11 09:30:00-04:00|")
}

func TestRowsAfterTheAsOfTimeDoNotChangeTheSchedule(t *testing.T) {
	panel, _ := read(t, opening(70, 1440, func(t time.Time) bool { return notSunday(t) || t.YearDay() > 30 }), data.Options{AsOf: "2024-01-28"})
	assert.Equal(t, "D Mon-Sat: 2024-01-29|2024-01-30", continuation(panel))
}

func closedSteps(s data.Series, from, to int) (closed []string) {
	for step := from; step < to; step++ {
		if s.IsClosed(step) {
			closed = append(closed, s.Timeline.At(step).String())
		}
	}
	return closed
}

func TestWithZeroGapsClosedSlotsAreZeros(t *testing.T) {
	for _, schedule := range []string{"auto", "Mon-Sat"} {
		panel, _ := read(t, opening(28, 1440, notSunday), data.Options{Gaps: data.GapsZero, Schedule: schedule})
		s := checkStored(t, panel).Series[0]
		assert.Equal(t, "D: 2024-01-28|2024-01-29", continuation(panel))
		assert.Zero(t, s.Values[6])
		assert.Equal(t, []string{"2024-01-28", "2024-02-04"}, closedSteps(s, 27, 37))
	}
}

func TestASeriesKeepsItsOwnHoursInAPanel(t *testing.T) {
	text := rows("shop,ds,y", 2*35, func(i int) string {
		if i%2 == 0 && i/2%7 == 6 {
			return ""
		}
		return fmt.Sprint(i%2, ",", day(i/2), ",", 100+i)
	})
	panel, reading := read(t, text, data.Options{})
	assert.Equal(t, "D", panel.Frequency.String())
	assert.Equal(t, []string{"2024-02-04", "2024-02-11"}, closedSteps(panel.Series[0], 34, 44))
	assert.Empty(t, closedSteps(panel.Series[1], 0, 44))
	assert.Contains(t, notes(reading), "Mon-Sat")
	assert.Empty(t, closedSteps(panel.Until(day(9)).Series[0], 0, 44), "a backtest knows only what its past shows")
}

func TestAScheduleCarriesOverToOtherFiles(t *testing.T) {
	always := func(time.Time) bool { return true }
	scheduled, reading := read(t, opening(28, 1440, notSunday), data.Options{})
	plain, plainReading := read(t, opening(28, 1440, always), data.Options{})
	for _, c := range []struct {
		name, text, want string
		opts             data.Options
	}{
		{"a short file", opening(6, 1440, always), "D Mon-Sat", reading.Options},
		{"Sundays open", opening(28, 1440, always), "D", reading.Options},
		{"Sundays close", opening(28, 1440, notSunday), "D Mon-Sat", plainReading.Options},
		{"Saturdays open", opening(28, 1440, notSunday), "D Mon-Sat", data.Options{Hints: data.Hints{Frequency: "B"}}},
		{"a model keeps its schedule", opening(28, 1440, always), "D Mon-Sat", data.Options{}.For(scheduled.Frequency, data.Hints{})},
		{"a model keeps its Sundays", opening(28, 1440, notSunday), "D", data.Options{}.For(plain.Frequency, plainReading.Options.Hints)},
	} {
		panel, _ := read(t, c.text, c.opts)
		assert.Equal(t, c.want, panel.Frequency.String(), c.name)
	}

	masked, _ := read(t, opening(28, 1440, notSunday), data.Options{Schedule: "none"})
	assert.Equal(t, scheduled.Fingerprint(), masked.On(scheduled.Frequency).Fingerprint())
	assert.Equal(t, show(masked), show(scheduled.On(plain.Frequency)))
}

func TestAPlanMayCoverClosedSlots(t *testing.T) {
	plan := strings.ReplaceAll(opening(31, 1440, func(time.Time) bool { return true }), "ds,y", "ds,temp")
	panel, _ := read(t, opening(28, 1440, notSunday), withPlan(plan, data.Options{Future: names{"temp"}}))
	assert.Equal(t, []float64{126.5, 128.5, 129.5, 130.5}, panel.Series[0].Future[0][23:])
}

func TestOpeningsThatRecurAreSteps(t *testing.T) {
	advent := func(t time.Time) bool { return notSunday(t) || t.Month() == time.December && t.Day() < 24 }
	since := func(t time.Time, day int) bool { return !t.Before(minute(day * 1440)) }
	evening := func(t time.Time) bool { return t.Hour() > 17 && t.Hour() < 21 }
	for name, c := range map[string]struct{ text, want string }{
		"Sundays before Christmas": {opening(800, 1440, advent), "D"},
		"two Sundays":              {opening(800, 1440, func(t time.Time) bool { return notSunday(t) || since(t, 70) && !since(t, 84) }), "D"},
		"two late nights": {
			opening(91, 60, func(t time.Time) bool { return daytime(t) || evening(t) && since(t, 49) && !since(t, 51) }),
			"h Mon-Sun 07:00-20:00",
		},
		"late every Thursday": {
			opening(35, 60, func(t time.Time) bool { return daytime(t) || evening(t) && t.Weekday() == time.Thursday }),
			"h Mon-Wed,Fri-Sun 07:00-17:00, Thu 07:00-20:00",
		},
	} {
		panel, reading := read(t, c.text, data.Options{})
		assert.Equal(t, c.want, panel.Frequency.String(), name)
		assert.Empty(t, reading.Warnings, name)
	}

	for _, gaps := range []data.Gaps{"", data.GapsZero} {
		panel, _ := read(t, opening(685, 1440, advent), data.Options{Gaps: gaps})
		assert.Equal(t, []string{"2025-11-16", "2026-01-04"}, closedSteps(panel.Series[0], 685, 737), "it opens around the same time as last year")
	}
	panel, reading := read(t, opening(685, 1440, advent), data.Options{Gaps: data.GapsZero, Schedule: "Mon-Sat"})
	assert.Len(t, closedSteps(panel.Series[0], 685, 737), 8, "a named schedule holds")
	assert.Len(t, reading.Warnings, 1)

	panel, _ = read(t, opening(702, 1440, func(t time.Time) bool { return notSunday(t) || since(t, 644) && !since(t, 699) }), data.Options{})
	assert.Empty(t, closedSteps(panel.Series[0], 702, 730), "lately opened, and shut for a day")
}

func TestNightsThatAreMostlyAbsentAreNoSchedule(t *testing.T) {
	random, found := rand.New(rand.NewPCG(3, 3)), 0
	for range 100 {
		share := 0.1 + 0.5*random.Float64()
		text := opening(21+random.IntN(40), 60, func(t time.Time) bool { return t.Hour() > 6 && t.Hour() < 21 || random.Float64() < share })
		if panel, reading := read(t, text, data.Options{}); !panel.Frequency.Schedule().IsZero() || len(reading.Notes) > 0 {
			found++
		}
	}
	assert.LessOrEqual(t, found, 3)
}

func TestHoursThatMoveInUTCAskForAZone(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	text := strings.ReplaceAll(opening(90, 30, func(t time.Time) bool { return trading(t.In(newYork)) }), ":00,", ":00Z,")
	_, reading := read(t, text, data.Options{})
	assert.Regexp(t, `move by an hour at 2024-03-11 13:30.*data\.timezone`, notes(reading))
	for _, opts := range []data.Options{{Timezone: "America/New_York"}, {AsOf: "2024-03-09"}} {
		_, reading = read(t, text, opts)
		assert.Empty(t, reading.Notes)
	}
}
