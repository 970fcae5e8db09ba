package job

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func TestCheckFindsEachSeriesFaults(t *testing.T) {
	day := func(i int) data.Time { return data.Date(2024, 1, 1+i) }
	rows := func(n int, row func(i int) string) (text string) {
		for i := range n {
			text += row(i) + "\n"
		}
		return text
	}
	random := rand.New(rand.NewPCG(4, 4))
	series := func(id string, days int, change func(d int, row string) string) string {
		return rows(days, func(d int) string {
			y := 100 + 5*random.NormFloat64()
			if d%7 == 5 {
				y += 200 // a busy Saturday is no outlier
			}
			return change(d, fmt.Sprintf("%s,%s,%.1f", id, day(d), y))
		})
	}
	same := func(_ int, row string) string { return row }
	text := "id,ds,y\n" + series("fine", 120, same) + series("old", 50, same) + series("bad", 120, func(d int, row string) string {
		start := fmt.Sprint("bad,", day(d), ",")
		switch {
		case d == 10 || d == 11:
			return ""
		case d == 20:
			return start
		case d == 30:
			return row + "\n" + row
		case d == 44:
			return start + "900"
		case d >= 70 && d < 80:
			return start + "100"
		}
		return row
	}) + rows(120, func(d int) string { return fmt.Sprint("slow,", day(d), ",", random.IntN(8)/7) })
	found, err := data.Inspect(t.Context(), strings.NewReader(text), "f.csv", data.Options{})
	require.NoError(t, err)

	assert.Equal(t, []seriesHealth{
		{ID: "fine", Start: day(0), End: day(119), Steps: 120},
		{ID: "old", Start: day(0), End: day(49), Steps: 50, Behind: 70, Stale: true},
		{ID: "bad", Start: day(0), End: day(119), Steps: 120, Gaps: 2, Empty: 1, Duplicates: 1, Outliers: 1, Outlier: day(44), ConstantRun: 10},
		{ID: "slow", Start: day(0), End: day(119), Steps: 120},
	}, examine(found))
	assert.Equal(t, 7, found.Season)
}
