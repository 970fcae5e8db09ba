package cell

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data/internal/civil"
)

// FuzzNumber holds Number to strconv, on any text and on any number as strconv writes it.
func FuzzNumber(f *testing.F) {
	for i, s := range []string{"1", "-0.5", "1,234.5", "1.234,5", "1e400", "(1 234)", "12%", "１２", "-", "0.1234567890123456789", "inf", "1_0"} {
		f.Add(s, math.Exp(float64(7*i-30)))
	}
	f.Fuzz(func(t *testing.T, s string, x float64) {
		got, class := Number(s)
		require.Equal(t, class.IsNumber(), !math.IsNaN(got))
		require.False(t, math.IsInf(got, 0))
		if want, err := strconv.ParseFloat(s, 64); err == nil && strings.Trim(s, "0123456789+-.eE") == "" && !strings.ContainsAny(s, "_xX") {
			require.InDelta(t, want, got, 0)
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return
		}
		for _, format := range []byte("feG") {
			text := strconv.FormatFloat(x, format, -1, 64)
			for _, text := range []string{text, strings.Replace(text, ".", ",", 1)} {
				got, _ = Number(text)
				require.InDelta(t, x, got, 0, text)
			}
		}
	})
}

// FuzzTime checks that any text gives a real date or none, and that what package time writes is read back.
func FuzzTime(f *testing.F) {
	for i, s := range []string{"2024-01-31", "2024-02-30", "31.01.2024 24:00", "Jan-24", "2024Q1", "2024年1月31日 13時5分", "2020-W53-7", "1/2/3 4:05 pm +0100 CET", "20240131T1300Z", ":"} {
		f.Add(s, int64(i)*28e9)
	}
	f.Fuzz(func(t *testing.T, s string, seconds int64) {
		for _, stamp := range []Stamp{Time(s), TimeIn(s, "%d/%m/%Y %H:%M")} {
			require.True(t, stamp.Clock >= 0 && stamp.Clock <= civil.Day)
			require.True(t, stamp.Form != YearFirst || ValidDate(stamp.Fields[0], stamp.Fields[1], stamp.Fields[2]))
		}
		const years = 9990 * 365 * 86400
		want := time.Unix(time.Date(2, 1, 1, 0, 0, 0, 0, time.UTC).Unix()+civil.Mod(seconds, years), 0).In(time.FixedZone("", int(seconds%50)*900))
		for _, layout := range []string{time.DateTime, time.RFC3339, time.RFC1123Z, "January 2, 2006 3:04:05 PM", "2006/1/2 15:04:05.000 -0700", "2006年1月2日 15時4分5秒", "20060102T150405"} {
			stamp := Time(want.Format(layout))
			require.Equal(t, YearFirst, stamp.Form, want.Format(layout))
			require.Equal(t, [3]int{want.Year(), int(want.Month()), want.Day()}, stamp.Fields)
			require.Equal(t, int64(want.Hour()*3600+want.Minute()*60+want.Second())*civil.Second, stamp.Clock)
			if _, offset := want.Zone(); strings.Contains(layout, "07") {
				require.Equal(t, offset, int(stamp.Offset))
			}
		}
	})
}
