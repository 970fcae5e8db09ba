package data_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

// FuzzRead checks that any bytes give a sound panel or an error that blames the input.
func FuzzRead(f *testing.F) {
	for i, sample := range []string{
		"id,ds,y,p,f,s|a,2024-01-31,1,x,2,k|a,2024-02-29,2,z,3,k|b,2024-02-29,,,4,m",
		"Title||date;a;b|01/02/24;1,5;2|02/02/24;1.234;|13/02/24;3;4",
		"ds,y|2024-10-27 02:00,1|2024-10-27 02:00,2|2024-10-27T03:00+01:00,3",
		"year,month,n|2023,12,1|2024,1,2", "1|2|\"\"|4", "t,y|0.5,1|0.75,2|9,3", "ds,y|1706572800,1|1706659200,2",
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
			func() { opts = withPlan(strings.ReplaceAll(string(content), "|", "/"), opts) },
		} {
			if choices>>bit&1 == 1 {
				set()
			}
		}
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
