package data_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

// Columns are packed a few thousand rows at a time, which small files never reach.
func TestManyRowsReadAlikeInAnyOrder(t *testing.T) {
	const series, days, shown = 30, 300, 290
	shuffled := rand.New(rand.NewPCG(1, 1)).Perm(series * days)
	value := func(s, d int) float64 { return float64(s*s*1000-d*37) / 100 }
	for order, place := range map[string]func(i int) (s, d int){
		"by series": func(i int) (int, int) { return i / days, i % days },
		"by time":   func(i int) (int, int) { return i % series, i / series },
		"shuffled":  func(i int) (int, int) { return shuffled[i] / days, shuffled[i] % days },
	} {
		for spelling, spell := range map[string]func(iso string) string{
			"iso":       func(iso string) string { return iso },
			"day first": func(iso string) string { return iso[8:] + "/" + iso[5:7] + "/" + iso[:4] },
			"compact":   func(iso string) string { return iso[:4] + iso[5:7] + iso[8:] },
		} {
			t.Run(order+", "+spelling, func(t *testing.T) {
				text := rows("unique_id,ds,y", series*days, func(i int) string {
					s, d := place(i)
					return fmt.Sprintf("%d,%s,%.2f", s, spell(day(d).String()), value(s, d))
				})
				panel, _ := read(t, text, data.Options{AsOf: day(shown - 1).String()})
				require.Len(t, panel.Series, series)
				for _, got := range panel.Series {
					s, err := strconv.Atoi(got.ID)
					require.NoError(t, err)
					want := make([]float64, shown)
					for d := range want {
						want[d] = value(s, d)
					}
					require.Equal(t, want, got.Values)
					require.Equal(t, day(0).String(), got.Timeline.At(0).String())
				}
			})
		}
	}
}
