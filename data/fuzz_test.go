package data_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

// FuzzRead checks that any bytes give a sound panel or an error that blames the input.
func FuzzRead(f *testing.F) {
	for i, sample := range []string{
		"id,ds,y,p,f,s|a,2024-01-31,1,x,2,k|a,2024-02-29,2,z,3,k|b,2024-02-29,,,4,m",
		"Title||date;a;b|01/02/24;1,5;2|02/02/24;1.234;|13/02/24;3;4",
		"ds,y|2024-10-27 02:00,1|2024-10-27 02:00,2|2024-10-27T03:00+01:00,3",
		"year,month,n|2023,12,1|2024,1,2", `[{"ds":1,"y":2},|{"ds":2,"y":null}]`, "1|2|\"\"|4", "t,y|0.5,1|0.75,2|9,3", "ds,y|1706572800,1|1706659200,2",
	} {
		f.Add([]byte(lines(sample)), uint16(i*37))
		f.Add([]byte(lines(sample)), uint16(0))
	}
	f.Fuzz(func(t *testing.T, content []byte, choices uint16) {
		var opts data.Options
		for bit, set := range []func(){
			func() { opts.Gaps = data.GapsZero }, func() { opts.Duplicates = data.DuplicatesSum }, func() { opts.SetAside = true },
			func() { opts.EveryRow = true }, func() { opts.Frequency = "none" }, func() { opts.Frequency = "MS" },
			func() { opts.Timezone = "Europe/Berlin" }, func() { opts.AsOf = "2024-02-01" }, func() { opts.Target = names{"all"} },
			func() { opts.Past, opts.Static = names{"p"}, names{"s"} }, func() { opts.Future = names{"f"} },
			func() { opts.Hints.Frequency = "W" }, func() { opts.AsOf = "2" },
			func() { opts.Schedule = "Mon-Fri 01:00-02:00" }, func() { opts.Available = "p" },
			func() { opts = withPlan(strings.ReplaceAll(string(content), "|", "/"), opts) },
		} {
			if choices>>bit&1 == 1 {
				set()
			}
		}
		checkSound(t, content, opts)
	})
}

func FuzzStoredPanel(f *testing.F) {
	stored, err := data.FromValues("y", []float64{1, 2}).MarshalBinary()
	require.NoError(f, err)
	f.Add(stored)
	f.Fuzz(func(t *testing.T, stored []byte) {
		if err := new(data.Panel).UnmarshalBinary(stored); err != nil {
			require.ErrorIs(t, err, data.ErrInvalid)
		}
	})
}

func checkSound(t *testing.T, content []byte, opts data.Options) {
	t.Helper()
	found, err := data.Inspect(t.Context(), bytes.NewReader(content), "f", opts)
	if err != nil {
		require.ErrorIs(t, err, data.ErrInvalid)
		return
	}
	require.NotEmpty(t, found.Reading.Summary())
	for _, s := range found.Panel.Until(found.Panel.End()).Series {
		for _, values := range s.Past {
			require.Len(t, values, len(s.Values))
		}
		for _, y := range s.Values {
			require.False(t, math.IsInf(y, 0))
		}
		require.NotEmpty(t, s.Timeline.At(len(s.Values)).String())
	}
}

// Few rows at odd times, under any mix of the options that move or drop rows, give a sound panel or a refusal.
func TestAnyCalendarOptionsAreSafe(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 11))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		step, spread, zone := []int{1, 60, 1440, 7 * 1440}[random.IntN(4)], 1+random.IntN(90), pick("", "", "Z", "+05:30")
		jitter := 1 + random.IntN(2)*random.IntN(20)
		text := rows("id,ds,y,p", 1+random.IntN(60), func(int) string {
			at := minute(80*1440 + step*random.IntN(spread)).Add(time.Duration(random.IntN(jitter)) * time.Second)
			return fmt.Sprint(pick("a", "a", "b"), ",", at.Format(time.DateTime), zone, ",", pick("", "1", "2", "7.5"), ",", pick("", "0", "1"))
		})
		opts := data.Options{
			Frequency: pick("", "", "h", "5h", "D", "B", "2D", "W", "SME", "MS", "BME"), Schedule: pick("", "", "", "Sun", "Mon-Fri 00:00-03:00"),
			Duplicates: data.Duplicates(pick("", "sum", "sum", "last")), Gaps: data.Gaps(pick("", "zero", "missing")), Timezone: pick("", "", "Europe/Berlin"),
			AsOf: pick("", "", "2024-03-21", "2024-04-02 01:00"), Available: pick("", "p"), Future: strings.Fields(pick("", "p")), SetAside: random.IntN(2) == 0,
			Hints: data.Hints{Frequency: pick("", "B", "h"), Schedule: pick("", "Mon-Sat")}, KeepSchedule: random.IntN(4) == 0, Limits: data.Limits{Cells: 20_000},
		}
		if random.IntN(4) == 0 {
			opts = withPlan(strings.ReplaceAll(text, "b,", "c,"), opts)
		}
		require.NotPanics(t, func() { checkSound(t, []byte(text), opts) }, "seed %d", seed)
	}
}
