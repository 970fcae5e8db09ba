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

func TestAvailability(t *testing.T) {
	opts := data.Options{Available: "in_stock"}
	text := lines("ds,y,in_stock|1,5,1|2,0,0|3,6,|4,0,no|5,0,FALSE|6,,0|7,,12")
	panel, _ := read(t, text, opts)
	assert.Equal(t, "y 1 [5 NaN 6 NaN NaN]", show(panel), "a stock-out at the end does not move the cutoff")
	assert.Equal(t, []string{"2", "4", "5", "6"}, closedSteps(panel.Series[0], 0, 9))
	assert.Equal(t, "y 1 [5 NaN 6 NaN]", show(checkStored(t, panel).Until(data.Step(4))))

	reopened, _ := read(t, strings.Replace(text, "6,,0", "6,,1", 1), opts)
	assert.NotEqual(t, panel.Fingerprint(), reopened.Fingerprint())

	panel, _ = read(t, lines("id,ds,y|a,1,5|a,2,6|b,1,7|b,2,8"), withPlan("ds,in_stock|2,0|4,0", opts))
	assert.Equal(t, "a 1 [5 NaN]; b 1 [7 NaN]", show(panel))
	assert.Equal(t, []string{"2", "4"}, closedSteps(panel.Series[1], 0, 9))

	opts.Future = names{"in_stock"}
	panel, _ = read(t, lines("ds,y,in_stock|1,5,1|2,0,0"), opts)
	assert.Equal(t, "y 1 [5 NaN] future[[1 0]]", show(panel))

	assert.Contains(t, refusal(t, text, data.Options{Available: "instock"}), `data.available: there is no column "instock"`)
	assert.Contains(t, refusal(t, lines("ds,y,in_stock|1,5,1|2,4,soon"), data.Options{Available: "in_stock"}), `:3: column "in_stock": "soon"`)
}

func TestOnAbsentDaysEventsAreOffAndQuantitiesCarryOn(t *testing.T) {
	text := lines("ds,y,promo,discount,event,ad,price,range|1,2,0,0,,none,9,winter|2,7,1,0.2,fair,tv,8,winter|4,1,0,0,,none,9,summer")
	panel, _ := read(t, text, data.Options{Gaps: data.GapsZero, Future: names{"promo", "discount", "event", "ad", "price", "range"}})
	assert.Equal(t, "[[0 1 0 0] [0 0.2 0 0] [0 1 0 0] [0 1 0 0] [9 8 8 9] [1 1 1 0]]", fmt.Sprint(panel.Series[0].Future))
}

func TestALowLastStepWithAReasonIsNotUnfinished(t *testing.T) {
	const last = 359 // Christmas Day
	random := rand.New(rand.NewPCG(6, 6))
	text := rows("shop,date,sales,open,short,noise,storm,visits", 4*60, func(i int) string {
		d := last - i/4
		sales, open, short, storm := 100+random.IntN(9), 1, 0, random.Float64()
		if d == last {
			open, storm = 0, 9
		}
		if d == last || d == last-40 {
			sales, short = 20, 1
		}
		return fmt.Sprintf("%d,%s,%d,%d,%d,%.2f,%.2f,%[3]d", i%4, day(d), sales, open, short, random.Float64(), storm)
	})
	for _, c := range []struct {
		opts       data.Options
		unfinished bool
	}{
		{data.Options{}, true},
		{data.Options{Holidays: "JP"}, true},
		{data.Options{Future: names{"noise"}}, true},
		{data.Options{Past: names{"visits"}}, true},
		{data.Options{Holidays: "US"}, false},
		{data.Options{Available: "open"}, false},
		{data.Options{Future: names{"noise", "open"}}, false},
		{data.Options{Future: names{"short"}}, false},
		{data.Options{Future: names{"storm"}}, false},
	} {
		c.opts.Target = names{"sales"}
		panel, reading := read(t, text, c.opts)
		assert.Equal(t, c.unfinished, reading.Unfinished, "%+v", c.opts)
		assert.Equal(t, day(last), panel.End())
	}
}

// The dates are those of each country's law or official calendar.
func TestHolidaysThatRulesOfThumbGetWrong(t *testing.T) {
	for code, dates := range map[string]string{
		"AR": "2024-03-29 2025-04-18", "MX": "2024-02-05 2024-03-18 2024-11-18 !2024-03-21", "RU": "2024-01-03 2024-01-08",
		"NZ": "2022-06-24 2025-06-20 !2021-06-24", "TH": "2024-05-22", "KE": "2024-04-10", "BJ": "2024-04-10", "RS": "2024-05-04",
		"LU": "2024-05-09 2025-05-09", "DE-MV": "2023-03-08 !2022-03-08", "CH": "2024-08-01 !2024-03-19", "SK": "2023-09-01 !2025-09-01",
		"CN": "2024-02-10 2025-01-29", "IN": "2024-01-26 2024-03-25", "KR": "2024-09-17", "ID": "2024-04-10", "TR": "2024-04-10 2024-10-29", "SA": "2024-09-23",
		"GB": "2024-04-01 2024-08-26 2022-09-19", "SE": "2024-06-21 !2024-06-23", "BR": "2024-02-13", "CA": "2024-05-20 2024-08-05", "ECB": "2024-05-01", "ES": "1999-12-25",
	} {
		calendar, err := data.Holidays(code)
		require.NoError(t, err)
		for date := range strings.FieldsSeq(dates) {
			var at data.Time
			require.NoError(t, at.UnmarshalText([]byte(strings.TrimPrefix(date, "!"))))
			_, ok := calendar.On(at)
			assert.Equal(t, date[0] != '!', ok, "%s %s", code, date)
		}
	}
}
