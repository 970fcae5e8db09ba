package data_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func inspect(t *testing.T, text string) data.Inspection {
	t.Helper()
	found, err := data.Inspect(t.Context(), strings.NewReader(text), "f.csv", data.Options{})
	require.NoError(t, err)
	return found
}

func TestInspectFindsEachSeriesFaults(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	series := func(id string, days int, change func(d int, row string) string) string {
		return rows("", days, func(d int) string {
			y := 100 + 5*random.NormFloat64()
			if d%7 == 5 {
				y += 200 // a busy Saturday is no outlier
			}
			return change(d, fmt.Sprintf("%s,%s,%.1f", id, day(d), y))
		})
	}
	same := func(_ int, row string) string { return row }
	found := inspect(t, "id,ds,y"+series("fine", 120, same)+series("old", 50, same)+series("bad", 120, func(d int, row string) string {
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
	})+rows("", 120, func(d int) string { return fmt.Sprint("slow,", day(d), ",", random.IntN(8)/7) }))

	assert.Equal(t, []data.SeriesHealth{
		{ID: "fine", Start: day(0), End: day(119), Steps: 120},
		{ID: "old", Start: day(0), End: day(49), Steps: 50, Behind: 70, Stale: true},
		{ID: "bad", Start: day(0), End: day(119), Steps: 120, Gaps: 2, Empty: 1, Duplicates: 1, Outliers: 1, Outlier: day(44), ConstantRun: 10},
		{ID: "slow", Start: day(0), End: day(119), Steps: 120},
	}, found.Series)
	assert.Equal(t, 7, found.Season)
}

func TestSuggestedOptionsReadTheFile(t *testing.T) {
	sales := rows("date,units", 30, func(i int) string { return fmt.Sprint(day(i+i/2), ",", 1+i%3) })
	assert.Equal(t, data.GapsZero, inspect(t, sales).Suggested.Gaps)
	for _, text := range []string{
		sales,
		lines("date,a,b|2024-01-01,1,2|2024-01-02,1,2"),
		lines("from,to,n|2024-01-01,2024-01-02,2|2024-01-02,2024-01-03,2"),
		lines("shop,kind,y|a,p,1|a,q,1|b,p,1|b,q,1"),
		lines("ds,y|1,1|2,2|2,3"),
		lines("0.93,3|0.1,1|0.251,2"),
		lines("ds,y|1.1.2024 9:00 AM,1|1.2.2024 9:00 AM,2|1.3.2024 9:00 AM,3"),
		lines("ds;y|1;1.234|2;2.345"),
	} {
		found := inspect(t, text)
		require.Equal(t, []string{refusal(t, text, data.Options{})}, found.Problems)
		panel, _ := read(t, text, found.Suggested)
		assert.Equal(t, show(found.Panel), show(panel))
	}
}
