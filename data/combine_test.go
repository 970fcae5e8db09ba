package data_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/plume-forecast/plume/data"
)

// ones writes a 1 for each day from first to last, counted from 2024-01-01.
func ones(id string, first, last int) string {
	return rows("", last-first+1, func(i int) string { return fmt.Sprint(id, ",", day(first+i), ",1") })
}

func TestRowsAreCombinedIntoCoarserSteps(t *testing.T) {
	const header = "id,ds,y"
	always := func(time.Time) bool { return true }
	count := func(text string) string { return regexp.MustCompile(`,\d+\.5`).ReplaceAllString(text, ",100") }
	for _, c := range []struct {
		name, text, want string
		opts             data.Options
	}{
		{"whole weeks", header + ones("a", 0, 13), "a 2024-01-07 [7 7]", data.Options{Frequency: "W"}},
		{"part weeks", header + ones("a", 2, 24), "a 2024-01-14 [7 7]", data.Options{Frequency: "W"}},
		{"weeks to Friday", header + ones("a", 0, 18), "a 2024-01-12 [7 7]", data.Options{Frequency: "W-FRI"}},
		{"a late start", header + ones("a", 0, 20) + ones("b", 9, 20), "a 2024-01-07 [7 7 7]; b 2024-01-21 [7]", data.Options{Frequency: "W"}},
		{"month starts", header + ones("a", 0, 89), "a 2024-01-01 [31 29]", data.Options{Frequency: "MS"}},
		{"month ends", header + ones("a", 1, 90), "a 2024-02-29 [29 31]", data.Options{Frequency: "ME"}},
		{"quarters", header + ones("a", 40, 280), "a 2024-06-30 [91 92]", data.Options{Frequency: "QE"}},
		{"years from April", header + ones("a", 0, 500), "a 2024-04-01 [365]", data.Options{Frequency: "YS-APR"}},
		{"a mean keeps its part", header + ones("a", 2, 9), "a 2024-01-07 [1 1]", data.Options{Frequency: "W", Duplicates: data.DuplicatesMean}},
		{"as of midweek", header + ones("a", 0, 27), "a 2024-01-07 [7 7]", data.Options{Frequency: "W", AsOf: "2024-01-17"}},
		{"the last as of midweek", lines(header + "|a,2024-01-02,1|a,2024-01-08,2|a,2024-01-09,3"), "a 2024-01-07 [1 2]", data.Options{Frequency: "W", Duplicates: data.DuplicatesLast, AsOf: "2024-01-08"}},
		{"business days end on Friday", count(opening(14, 1440, weekday)), "y 2024-01-07 [500 500]", data.Options{Frequency: "W"}},
		{"opening hours end at five", count(opening(5, 60, daytime)), "y 2024-01-01 [1100 1100 1100 1100 1100]", data.Options{Frequency: "D"}},
		{"a date is its whole day", count(opening(5, 60, always)), "y 2024-01-01 [2400 2400]", data.Options{Frequency: "D", AsOf: "2024-01-02"}},
		{"a part day", count(opening(5, 60, always)), "y 2024-01-01 [2400 2400]", data.Options{Frequency: "D", AsOf: "2024-01-03 22:00"}},
		{"minutes to hours", count(opening(1, 10, always)), "y 2024-01-01 00:00:00 [600 600]", data.Options{Frequency: "h", AsOf: "2024-01-01 02:30"}},
		{"an hour of India", column("ds", "2024-01-01T10:00+05:30", "2024-01-01T10:30+05:30"), "y 2024-01-01 10:00:00+05:30 [2]", data.Options{Frequency: "h"}},
		{
			"a plan by the day", "id,ds,y" + ones("a", 0, 6), "a 2024-01-07 [7] future[[NaN 0.5]]",
			withPlan("ds,promo|2024-01-08,1|2024-01-09,0", data.Options{Frequency: "W", Future: names{"promo"}}),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.opts.Duplicates = cmp.Or(c.opts.Duplicates, data.DuplicatesSum)
			panel, _ := read(t, c.text, c.opts)
			assert.Equal(t, c.want, show(panel))
		})
	}
	_, reading := read(t, header+ones("a", 2, 24), data.Options{Frequency: "W", Duplicates: data.DuplicatesSum})
	assert.Contains(t, notes(reading), `left out of the sums: "2024-01-07", "2024-01-28"`)
}

// till writes sales at random moments from 09:00 to 18:00, until so many minutes after the start.
func till(random *rand.Rand, perDay, minutes int) string {
	var b strings.Builder
	b.WriteString("time,amount\n")
	for range perDay * 40 {
		at := minute(random.IntN(40)*1440 + 540).Add(time.Duration(random.IntN(9*3600)) * time.Second)
		if at.Before(minute(minutes)) {
			fmt.Fprintf(&b, "%s,%.2f\n", at.Format(time.DateTime), 1+50*random.Float64())
		}
	}
	return b.String()
}

func TestALogLosesItsLastDayOnlyIfThatIsUnfinished(t *testing.T) {
	opts, lost := data.Options{Frequency: "D", Duplicates: data.DuplicatesSum}, 0
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 8))
		panel, _ := read(t, till(random, 30, 35*1440+13*60), opts)
		assert.Equal(t, day(34), panel.End())
		panel, _ = read(t, till(random, 30, 35*1440), opts)
		lost += 35 - len(panel.Series[0].Values)
	}
	assert.LessOrEqual(t, lost, 3, "of 40 whole days at the ends")
}

func TestInspectProposesDaysForALog(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 9))
	readings := rows("time,level", 300, func(i int) string {
		return fmt.Sprintf("%s,%.2f", minute(90*i+random.IntN(80)).Format(time.DateTime), 20+5*math.Sin(float64(i)/9))
	})
	byMinute := regexp.MustCompile(`:\d\d,`).ReplaceAllString(till(random, 300, 10*1440), ",")
	for text, want := range map[string]string{till(random, 20, 30*1440): "D sum zero", byMinute: "D sum zero", readings: "D mean "} {
		found := inspect(t, text)
		o := found.Suggested
		assert.Equal(t, want, fmt.Sprintf("%s %s %s", o.Frequency, o.Duplicates, o.Gaps))
		panel, _ := read(t, text, o)
		assert.Equal(t, show(found.Panel), show(panel))
	}
}

func TestTimesALittleOffTheirGrid(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	scrape := func(step, phase, jitter time.Duration) string {
		return rows("ts,y", 50, func(i int) string {
			at := minute(0).Add(time.Duration(i+i/40)*step + phase + time.Duration(random.Int64N(int64(jitter))))
			return fmt.Sprint(at.UnixMilli(), ",", i, ".5")
		})
	}
	for _, c := range []struct {
		text, want string
		opts       data.Options
	}{
		{scrape(time.Minute, 0, 40*time.Millisecond), "min: 2024-01-01 00:51:00|", data.Options{}},
		{scrape(time.Minute, -time.Second, 2*time.Second), "min: 2024-01-01 00:51:00|", data.Options{Frequency: "min", Duplicates: data.DuplicatesMean}},
		{scrape(15*time.Second, 7*time.Second, 30*time.Millisecond), "15s: 2024-01-01 00:12:52|", data.Options{}},
		{scrape(time.Hour, 30*time.Minute, 20*time.Second), "h: 2024-01-03 03:30:00|", data.Options{}},
		{scrape(24*time.Hour, -time.Minute, 2*time.Minute), "D: 2024-02-21|", data.Options{}},
	} {
		panel, reading := read(t, c.text, c.opts)
		assert.Contains(t, continuation(panel), c.want)
		assert.Equal(t, 1, reading.Missing)
	}
	assert.Contains(t, refusal(t, scrape(time.Minute, 0, 50*time.Second), data.Options{}), "irregular")
}

func TestTheNumberOfAnOrderIsNoID(t *testing.T) {
	at := func(order, seconds int) string {
		return minute(order*173 + order*order%97).Add(time.Duration(seconds) * time.Second).Format(time.DateTime)
	}
	for name, row := range map[string]func(i int) string{
		"dates":          func(i int) string { return fmt.Sprint("ORD-", i, ",", day(i/8)) },
		"numbers":        func(i int) string { return fmt.Sprint(1000+i, ",", day(i/8)) },
		"moments":        func(i int) string { return fmt.Sprint("T", i, ",", at(i-i%50/49, 0)) },
		"several lines":  func(i int) string { return fmt.Sprint(i/4, ",", day(i/8)) },
		"lines in order": func(i int) string { return fmt.Sprint(i/4, ",", at(i/4, i%4*7)) },
		"a few returns":  func(i int) string { return fmt.Sprint(i-i%10/9*9, ",", day(i/8)) },
	} {
		text := rows("order_id,time,amount", 400, func(i int) string { return fmt.Sprint(row(i), ",", i*i%89, ".5") })
		o := inspect(t, text).Suggested
		assert.Equal(t, "[none] D sum", fmt.Sprint(o.ID, " ", o.Frequency, " ", o.Duplicates), name)
		assert.NotContains(t, refusal(t, text, data.Options{}), "--id", name)
		for _, o.ID = range []names{o.ID, nil} {
			panel, _ := read(t, text, o)
			assert.Len(t, panel.Series, 1, name)
		}
	}
}

func TestShortSeriesKeepTheirIDs(t *testing.T) {
	for name, row := range map[string]func(i int) string{
		"one day":            func(i int) string { return fmt.Sprint("s", i%20, ",", day(0)) },
		"three minutes":      func(i int) string { return fmt.Sprint("s", i%20, ",", minute(i/20).Format(time.DateTime)) },
		"a few minutes each": func(i int) string { return fmt.Sprint("s", i/3, ",", minute(i+i/3*20).Format(time.DateTime)) },
		"in turn":            func(i int) string { return fmt.Sprint("s", i/3, ",", day(i)) },
	} {
		panel, _ := read(t, rows("store,ds,y", 60, func(i int) string { return row(i) + ",1.5" }), data.Options{Duplicates: data.DuplicatesSum})
		assert.Len(t, panel.Series, 20, name)
	}
}

func TestNoID(t *testing.T) {
	const body = ",ds,y|a,1,1|b,1,2|a,2,3|b,2,4"
	opts := data.Options{ID: names{data.NoID}, Duplicates: data.DuplicatesSum, Hints: data.Hints{ID: names{"store"}}}
	for name, want := range map[string]string{"store": "y 1 [3 7]", "unique_id": "y 1 [3 7]", "none": "a 1 [1 3]; b 1 [2 4]"} {
		panel, _ := read(t, lines(name+body), opts)
		assert.Equal(t, want, show(panel), name)
	}
}

func TestInspectProposesDaysForCustomersWhoSeldomBuy(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	o := inspect(t, rows("date,customer_id,amount", 900, func(i int) string {
		return fmt.Sprintf("%s,%d,%.2f", day(i/8), i%8*100+random.IntN(30), 50*random.Float64())
	})).Suggested
	assert.Equal(t, "[customer_id] D sum zero", fmt.Sprint(o.ID, " ", o.Frequency, " ", o.Duplicates, " ", o.Gaps))
}

func TestSumsDoNotCountUnobservedStepsAsZero(t *testing.T) {
	// tens writes five weeks of days, and on some of them another text after the date, or with "" no row.
	tens := func(other string, days ...int) string {
		return rows("ds,y,ok", 35, func(i int) string {
			switch {
			case !slices.Contains(days, i):
				return fmt.Sprint(day(i), ",10,1")
			case other == "":
				return ""
			}
			return fmt.Sprint(day(i), other)
		})
	}
	const scaled, masked = `scaled up from the others: 2024-01-14 of "y"`, `is masked: 2024-02-04 of "y"`
	late, sundays, many := []int{29, 30, 31, 32, 33}, []int{6, 13, 20, 27, 34}, []int{2, 8, 11, 17, 22, 26, 30}
	sales := tens("", 9) + strings.TrimPrefix(tens("", 9), "ds,y,ok\n")
	for _, c := range []struct {
		name, text, want, note string
		opts                   data.Options
	}{
		{"an empty cell", tens(",,1", 9), "[70 70 70 70 70]", scaled, data.Options{}},
		{"empty cells", tens(",,1", late...), "[70 70 70 70 NaN]", masked, data.Options{}},
		{"an absent row", tens("", 9), "[70 70 70 70 70]", scaled + "; set data.gaps", data.Options{}},
		{"absent rows", tens("", late...), "[70 70 70 70 NaN]", masked, data.Options{}},
		{"sold out at noon", tens(",4,0", 9), "[70 70 70 70 70]", scaled, data.Options{Available: "ok"}},
		{"sold out for days", tens(",0,0", 32, 33, 34), "[70 70 70 70 NaN]", masked, data.Options{Available: "ok"}},
		{"absent is zero", tens("", late...), "[70 70 70 70 20]", "", data.Options{Gaps: data.GapsZero}},
		{"empty is not", tens(",,1", 9), "[70 70 70 70 70]", scaled, data.Options{Gaps: data.GapsZero}},
		{"a log", sales, "[140 120 140 140 140]", "", data.Options{}},
		{"closed on Sundays", tens(",0,0", sundays...), "[60 60 60 60 60]", "", data.Options{Available: "ok"}},
		{"and on one other day", tens("", append(sundays, 9)...), "[60 60 60 60 60]", scaled, data.Options{}},
		{"newly closed on Mondays", tens("", 14, 21, 28), "[70 70 60 60 60]", "", data.Options{}},
		{"sparse", tens("", many...), "[60 50 60 50 60]", "count as 0", data.Options{}},
		{"sparse and unknown", tens("", many...), "[70 NaN 70 NaN 70]", "masked: 2 periods, the latest 2024-01-28", data.Options{Gaps: data.GapsMissing}},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.opts.Frequency, c.opts.Duplicates = "W", data.DuplicatesSum
			panel, reading := read(t, c.text, c.opts)
			assert.Equal(t, "y 2024-01-07 "+c.want, show(panel))
			if c.note == "" {
				assert.NotContains(t, notes(reading), "sum")
			} else {
				assert.Contains(t, notes(reading), c.note)
			}
		})
	}
}

func TestAYearlyHolidayIsNoLossInASum(t *testing.T) {
	text := rows("ds,y", 731, func(i int) string {
		if date := day(i).String(); date[5:] >= "08-01" && date[5:] <= "08-15" || date == "2025-03-09" {
			return ""
		}
		return fmt.Sprint(day(i), ",10")
	})
	panel, _ := read(t, text, data.Options{Frequency: "MS", Duplicates: data.DuplicatesSum})
	months := panel.Series[0].Values
	assert.Equal(t, []float64{160, 310, 160}, []float64{months[7], months[14], months[19]})
}

func TestAShortDayOrMonthLacksNoSteps(t *testing.T) {
	hours := func(first time.Time) string {
		return rows("ds,y", 96, func(i int) string {
			if i == 30 {
				return ""
			}
			return first.Add(time.Duration(i)*time.Hour).Format(time.RFC3339) + ",1"
		})
	}
	fridays := rows("ds,y", 17, func(i int) string { return fmt.Sprint(day(4+7*i), ",", []string{"", "1"}[min(1, i^6)]) })
	for _, c := range []struct{ text, frequency, want string }{
		{hours(time.Date(2024, 3, 28, 23, 0, 0, 0, time.UTC)), "D", "y 2024-03-29 [24 24 23 24]"},
		{hours(time.Date(2024, 10, 25, 22, 0, 0, 0, time.UTC)), "D", "y 2024-10-26 [24 25 24]"},
		{fridays, "MS", "y 2024-01-01 [4 4 5 4]"},
	} {
		panel, _ := read(t, c.text, data.Options{Frequency: c.frequency, Duplicates: data.DuplicatesSum, Timezone: "Europe/Berlin"})
		assert.Equal(t, c.want, show(panel))
	}
}

func TestTimesThatDrift(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	logger := func(step time.Duration) string {
		return rows("ts,y", 2000, func(i int) string {
			return fmt.Sprint(minute(0).Add(time.Duration(i)*step).UnixMilli()+random.Int64N(200), ",", i, ".5")
		})
	}
	slow := logger(60050 * time.Millisecond)
	for _, opts := range []data.Options{{}, inspect(t, slow).Suggested} {
		panel, reading := read(t, slow, opts)
		assert.Contains(t, continuation(panel), "min: 2024-01-02 09:21:00|")
		assert.Equal(t, 1, reading.Missing)
		assert.Contains(t, notes(reading), "drift")
	}

	fast := logger(59900 * time.Millisecond)
	assert.Contains(t, refusal(t, fast, data.Options{}), "set data.frequency to min and data.duplicates")
	panel, _ := read(t, fast, inspect(t, fast).Suggested)
	assert.Contains(t, continuation(panel), "min: 2024-01-02 09:16:00|")
}

func TestBusinessDaysLeaveOutALogsWeekends(t *testing.T) {
	text := till(rand.New(rand.NewPCG(6, 6)), 30, 28*1440)
	for _, gaps := range []data.Gaps{"", data.GapsZero} {
		opts := data.Options{Frequency: "B", Duplicates: data.DuplicatesSum, Gaps: gaps}
		panel, reading := read(t, text, opts)
		assert.Contains(t, continuation(panel), "B: 2024-01-29|")
		assert.Len(t, panel.Series[0].Values, 20)
		assert.Contains(t, notes(reading), "outside the schedule, Mon-Fri, were left out: 2024-01-06")

		opts.Schedule = "Mon-Sat"
		panel, _ = read(t, text, opts)
		assert.Positive(t, panel.Series[0].Values[5])
	}
	assert.NotContains(t, refusal(t, text, data.Options{Frequency: "2B", Duplicates: data.DuplicatesSum}), "data.duplicates")
}
