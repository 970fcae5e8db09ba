package data_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func continuation(p data.Panel) string {
	s := p.Series[0]
	return fmt.Sprint(p.Frequency, ": ", s.Timeline.At(len(s.Values)), "|", s.Timeline.At(len(s.Values)+1))
}

func TestCalendarsContinue(t *testing.T) {
	for _, c := range []struct{ times, want, zone string }{
		{times: "2024/1/30|2024/1/31", want: "D: 2024-02-01|2024-02-02"},
		{times: "30.01.2024|31.01.2024", want: "D: 2024-02-01|2024-02-02"},
		{times: "1/30/2024|1/31/2024", want: "D: 2024-02-01|2024-02-02"},
		{times: "1/30/24|1/31/24", want: "D: 2024-02-01|2024-02-02"},
		{times: "30/01/24|31/01/24|01/02/24", want: "D: 2024-02-02|2024-02-03"},
		{times: "14/03/24|15/03/24|16/03/24", want: "D: 2024-03-17|2024-03-18"},
		{times: "30 Jan 2024|31-JAN-2024", want: "D: 2024-02-01|2024-02-02"},
		{times: "Tuesday, January 30th, 2024|Wed Jan 31 2024", want: "D: 2024-02-01|2024-02-02"},
		{times: "2024年1月30日|2024年1月31日", want: "D: 2024-02-01|2024-02-02"},
		{times: "20240130|20240131", want: "D: 2024-02-01|2024-02-02"},
		{times: "1706572800|1706659200", want: "D: 2024-02-01|2024-02-02"},
		{times: "2024-01-30 09:00|2024-01-31 09:00", want: "D: 2024-02-01|2024-02-02"},
		{times: "2024-03-30T00:00+01:00|2024-03-31T00:00+01:00|2024-04-01T00:00+02:00", want: "D: 2024-04-02|2024-04-03"},
		{times: "2024-03-29T23:00Z|2024-03-30T23:00Z|2024-03-31T22:00Z", want: "D: 2024-04-02|2024-04-03", zone: "Europe/Berlin"},
		{times: "0001-01-01|0001-01-03", want: "2D: 0001-01-05|0001-01-07"},
		{times: "9999-12-28|9999-12-29", want: "D: 9999-12-30|9999-12-31"},
		{times: "2024-01-05|2024-01-08|2024-01-09|2024-01-11|2024-01-12", want: "B: 2024-01-15|2024-01-16"},
		{times: "2024-01-03|2024-01-10|2024-01-24", want: "W-WED: 2024-01-31|2024-02-07"},
		{times: "2024-01-01|2024-01-29|2024-02-26", want: "4W-MON: 2024-03-25|2024-04-22"},
		{times: "2020-W52|2020-W53", want: "W-MON: 2021-01-04|2021-01-11"},
		{times: "202351|202352|202401", want: "W-MON: 2024-01-08|2024-01-15"},
		{times: "2024-01-01|2024-01-15|2024-02-01", want: "SMS: 2024-02-15|2024-03-01"},
		{times: "2024-01-15|2024-01-31|2024-02-15", want: "SME: 2024-02-29|2024-03-15"},
		{times: "2023-11-30|2023-12-31|2024-01-31", want: "ME: 2024-02-29|2024-03-31"},
		{times: "2022-11-30|2022-12-30|2023-01-30", want: "MS-30: 2023-02-28|2023-03-30"},
		{times: "2023-11-15|2023-12-15|2024-02-15", want: "MS-15: 2024-03-15|2024-04-15"},
		{times: "2024-02-29|2024-03-29|2024-04-30|2024-05-31", want: "BME: 2024-06-28|2024-07-31"},
		{times: "2024-05-01|2024-06-03|2024-07-01", want: "BMS: 2024-08-01|2024-09-02"},
		{times: "2024-01-19|2024-02-16|2024-03-15|2024-04-19", want: "WOM-3FRI: 2024-05-17|2024-06-21"},
		{times: "2023-11|2023-12", want: "MS: 2024-01-01|2024-02-01"},
		{times: "202311|202312|202401", want: "MS: 2024-02-01|2024-03-01"},
		{times: "2023.09|2023.10|2023.11", want: "MS: 2023-12-01|2024-01-01"},
		{times: "11/2023|12/2023", want: "MS: 2024-01-01|2024-02-01"},
		{times: "Nov-49|Dec-49|Jan-50", want: "MS: 1950-02-01|1950-03-01"},
		{times: "2023M11|2023M12", want: "MS: 2024-01-01|2024-02-01"},
		{times: "01/11/2023|01/12/2023|01/01/2024", want: "MS: 2024-02-01|2024-03-01"},
		{times: "11/01/2023|12/01/2023|01/01/2024", want: "MS: 2024-02-01|2024-03-01"},
		{times: "2023Q3|Q4 2023|2024-Q1", want: "QS: 2024-04-01|2024-07-01"},
		{times: "2023-06-30|2023-09-30", want: "QE: 2023-12-31|2024-03-31"},
		{times: "2021|2022|2024", want: "YS: 2025|2026"},
		{times: "01/01/2021|01/01/2022", want: "YS: 2023-01-01|2024-01-01"},
		{times: "2022-12-31|2023-12-31", want: "YE: 2024-12-31|2025-12-31"},
		{times: "-5|0|5|15", want: "5: 20|25"},
		{times: "0.1|0.2|0.30000000000000004", want: "0.1: 0.4|0.5"},
		{times: "2024-01-31 23:45|2024-01-31 23:50", want: "5min: 2024-01-31 23:55:00|2024-02-01 00:00:00"},
		{times: "1/31/2024 11:30 AM|1/31/2024 12:00 PM", want: "30min: 2024-01-31 12:30:00|2024-01-31 13:00:00"},
		{times: "2024-01-31 23:00|2024-01-31 24:00", want: "h: 2024-02-01 01:00:00|2024-02-01 02:00:00"},
		{times: "45322.5|45322.541666667", want: "h: 2024-01-31 14:00:00|2024-01-31 15:00:00"},
		{times: "1706659200000|1706659201000", want: "s: 2024-01-31 00:00:02|2024-01-31 00:00:03"},
		{times: "2024-01-31T00:00:00.25|2024-01-31T00:00:00.500", want: "250ms: 2024-01-31 00:00:00.75|2024-01-31 00:00:01"},
		{times: "20240131T100000Z|20240131T110000Z", want: "h: 2024-01-31 12:00:00+00:00|2024-01-31 13:00:00+00:00"},
		{times: "2024-01-31T10:00:00+0530|2024-01-31T11:00:00+05:30", want: "h: 2024-01-31 12:00:00+05:30|2024-01-31 13:00:00+05:30"},
		{times: "2024-03-10 00:00-05:00|2024-03-10 01:00-05:00|2024-03-10 03:00-04:00", want: "h: 2024-03-10 04:00:00-04:00|2024-03-10 05:00:00-04:00"},
		{times: "2024-03-31 00:00|2024-03-31 01:00", want: "h: 2024-03-31 03:00:00+02:00|2024-03-31 04:00:00+02:00", zone: "Europe/Berlin"},
		{times: "2024-10-27 00:00|2024-10-27 01:00", want: "h: 2024-10-27 02:00:00+02:00|2024-10-27 02:00:00+01:00", zone: "Europe/Berlin"},
	} {
		t.Run(c.times, func(t *testing.T) {
			times := strings.Split(c.times, "|")
			panel, _ := read(t, column("ds", times...), data.Options{Timezone: c.zone})
			require.Equal(t, c.want, continuation(panel))
			checkTimeline(t, panel.Series[0].Timeline)

			named, _ := read(t, column("ds", times...), data.Options{Timezone: c.zone, Frequency: panel.Frequency.String()})
			assert.Equal(t, c.want, continuation(named), "with the frequency named")
		})
	}
}

func checkTimeline(t *testing.T, line data.Timeline) {
	t.Helper()
	for i := -30; i < 30; i++ {
		index, onGrid := line.Index(line.At(i))
		require.True(t, onGrid && index == i && line.At(i).Compare(line.At(i+1)) < 0, "step %d", i)
	}
	stored, err := json.Marshal(line)
	require.NoError(t, err)
	var back data.Timeline
	require.NoError(t, json.Unmarshal(stored, &back))
	require.Equal(t, line, back, string(stored))
}

func TestIndexRoundsDown(t *testing.T) {
	for name, want := range map[string]int{"D": 33, "B": 24, "W": 4, "MS": 1, "QS": 0, "7h": 113} {
		f, err := data.ParseFrequency(name)
		require.NoError(t, err)
		line, err := data.NewTimeline(day(0), f)
		require.NoError(t, err)
		index, onGrid := line.Index(data.WallClock(time.Date(2024, 2, 3, 1, 0, 0, 0, time.UTC)))
		assert.Equal(t, want, index, name)
		assert.False(t, onGrid, name)
	}
}

func TestRepeatedHourIsToldApartByOrder(t *testing.T) {
	times := []string{"2024-10-27 01:00", "2024-10-27 02:00", "2024-10-27 02:00", "2024-10-27 03:00"}
	panel, _ := read(t, column("ds", times...), data.Options{Timezone: "Europe/Berlin"})
	assert.Equal(t, "y 2024-10-27 01:00:00+02:00 [0.5 1.5 2.5 3.5]", show(panel))
	panel, _ = read(t, column("ds", times[3], times[2], times[1], times[0]), data.Options{Timezone: "Europe/Berlin"})
	assert.Equal(t, "y 2024-10-27 01:00:00+02:00 [3.5 2.5 1.5 0.5]", show(panel))
}

func TestTimeFormat(t *testing.T) {
	text := column("ds", "01/01/2024", "01/02/2024", "1/3/2024")
	for format, want := range map[string]string{"%d/%m/%Y": "MS: 2024-04-01|2024-05-01", "%m/%d/%Y": "D: 2024-01-04|2024-01-05"} {
		panel, _ := read(t, text, data.Options{TimeFormat: format})
		assert.Equal(t, want, continuation(panel))
	}
	panel, _ := read(t, column("when", "30012024", "31012024"), data.Options{TimeFormat: "%d%m%Y"})
	assert.Equal(t, "D: 2024-02-01|2024-02-02", continuation(panel))
}

func TestFrequencyNamesAndSeasons(t *testing.T) {
	for names, want := range map[string]string{
		"h H 60min": "h 24", "5min 5T": "5min 288", "s S": "s 86400", "ms L": "ms 86400000", "D d 1D": "D 7", "B": "B 5",
		"W W-SUN": "W-SUN 52", "2W-TUE": "2W-TUE 26", "M ME": "ME 12", "MS": "MS 12", "BM BME": "BME 12",
		"Q QE Q-DEC 3M": "QE 4", "QS QS-OCT": "QS 4", "A Y YE A-JUN": "YE 1", "AS YS": "YS 1", "3D": "3D 1", "2": "2 0",
	} {
		for name := range strings.FieldsSeq(names) {
			f, err := data.ParseFrequency(name)
			require.NoError(t, err, name)
			assert.Equal(t, want, fmt.Sprint(f, " ", f.Season()), name)
		}
	}
	for _, name := range []string{"", "0D", "-1D", "X", "W-XYZ", "MS-40", "99999999999h", "WOM-9MON"} {
		_, err := data.ParseFrequency(name)
		require.ErrorIs(t, err, data.ErrInvalid, name)
	}
}

func TestSeasonFromValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	generate := func(n int, value func(i float64) float64) data.Panel {
		values := make([]float64, n)
		for i := range values {
			values[i] = value(float64(i))
		}
		return data.FromValues("y", values)
	}
	for _, season := range []float64{2, 4, 7, 12, 24, 52, 100, 288} {
		panel := generate(int(8*season)+40, func(i float64) float64 {
			if int(i)%41 == 17 {
				return math.NaN()
			}
			return 1e9 + 0.02*i + 5*math.Cos(2*math.Pi*i/season) + 0.5*random.NormFloat64()
		})
		assert.Equal(t, int(season), panel.SeasonLength())
	}
	for range 20 {
		level := 0.0
		n := 10 + random.IntN(500)
		assert.Equal(t, 1, generate(n, func(float64) float64 { return random.NormFloat64() }).SeasonLength(), "noise of %d", n)
		assert.Equal(t, 1, generate(n, func(float64) float64 { level += random.NormFloat64(); return level }).SeasonLength(), "walk of %d", n)
	}
	assert.Equal(t, 1, generate(100, func(i float64) float64 { return 0.1 * i }).SeasonLength())
	assert.Equal(t, 1, generate(100, func(float64) float64 { return 3 }).SeasonLength())
}

func TestHolidays(t *testing.T) {
	for _, c := range []struct{ country, date, want string }{
		{"US", "1975-11-27", "Thanksgiving Day"},
		{"us", "2021-07-05", "Independence Day"}, // observed
		{"US", "2021-12-31", "New Year's Day"},   // observed in the year before
		{"US", "2024-03-12", ""},
		{"JP", "2024-03-20 15:00:00", "Vernal Equinox Day"},
		{"UK", "2024-03-29", "Good Friday"},
		{"AU", "2024-01-26", "Australia Day"},
		{"DE-BY", "2024-01-06", "Epiphany"},
		{"DE", "2024-01-06", ""},
		{"US", "17", ""},
		{"FR", "0001-01-02", ""},
		{"FR", "2100-12-25", "Christmas Day"},
	} {
		calendar, err := data.Holidays(c.country)
		require.NoError(t, err)
		var at data.Time
		require.NoError(t, at.UnmarshalText([]byte(c.date)))
		got := ""
		if i, ok := calendar.On(at); ok {
			got = calendar.Names()[i]
		}
		assert.Equal(t, c.want, got, c)
	}
	_, err := data.Holidays("Atlantis")
	require.ErrorIs(t, err, data.ErrInvalid)
}

func TestRealFiles(t *testing.T) {
	folder := filepath.Join("..", "..", "shared", "data", "files")
	if _, err := os.Stat(folder); err != nil {
		t.Skip("real data is absent: ", folder)
	}
	for name, want := range map[string]string{
		"air-passengers":        "MS: 1961-01-01",
		"bike-day":              "D: 2013-01-01",
		"melbourne-500":         "1: 501",
		"melbourne-daily":       "D: 1991-01-01",
		"milk-incomplete":       "MS: 1976-01-01",
		"pedestrians-covid":     "D: 2021-07-01",
		"retail-sales":          "MS: 2016-06-01",
		"us-births":             "D: 1989-01-01",
		"us-gasoline":           "W-FRI: 2021-05-07",
		"wp-log-peyton-manning": "D: 2016-01-21",
		"yosemite-temps":        "5min: 2017-07-05 00:05:00",
	} {
		opts := map[string]data.Options{"bike-day": {Target: names{"cnt"}}, "melbourne-500": {Frequency: "none"}}[name]
		panel, _, err := data.ReadFile(t.Context(), filepath.Join(folder, name+".csv"), opts)
		require.NoError(t, err)
		assert.Contains(t, continuation(panel), want+"|", name)
	}
}
