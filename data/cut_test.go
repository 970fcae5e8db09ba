package data_test

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/plume-forecast/plume/data"
)

func TestBlankRowsAtTheEnd(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a stock-out keeps its place", "a,1,1|a,2,2|b,1,3|b,2,", "a 1 [1 2]; b 1 [3 NaN]"},
		{"a template is not history", "a,1,1|a,2,2|a,3,|b,1,3|b,2,4|b,3,", "a 1 [1 2]; b 1 [3 4]"},
		{"a stock-out before a template", "a,1,1|a,2,2|a,3,|b,1,3|b,2,|b,3,", "a 1 [1 2]; b 1 [3 NaN]"},
		{"each series has its own template", "a,1,1|a,2,2|a,3,3|a,4,|b,1,3|b,2,", "a 1 [1 2 3]; b 1 [3]"},
		{"a series ends early", "a,1,1|a,2,2|a,3,3|b,1,3|b,2,", "a 1 [1 2 3]; b 1 [3 NaN]"},
		{"a new item", "a,1,1|a,2,2|b,3,|b,4,", "a 1 [1 2]; b 3 []"},
	} {
		panel, _ := read(t, lines("id,ds,y|"+c.text), data.Options{})
		assert.Equal(t, c.want, show(panel), c.name)
	}
}

func TestStaleSeriesAreNamed(t *testing.T) {
	text := rows("ds,old,live", 60, func(i int) string {
		if i < 10 {
			return fmt.Sprint(day(i), ",1,2")
		}
		return fmt.Sprint(day(i), ",,2")
	})
	panel, reading := read(t, text, data.Options{Target: names{"all"}})
	assert.Equal(t, []string{"old"}, reading.Stale)
	assert.Equal(t, day(9), panel.Series[0].Cutoff(), "as in a long file")
}

func TestUnfinishedDay(t *testing.T) {
	shops := func(days int, factor func(shop, day int) float64) string {
		return rows("shop,date,sales", 4*days, func(i int) string {
			shop, d := i/days, i%days
			weekly := map[bool]float64{true: 0.1, false: 1}[d%7 == 6]
			return fmt.Sprint(shop, ",", day(d), ",", float64(100+10*shop+d%3)*weekly*factor(shop, d))
		})
	}
	from := func(first, shops int) func(shop, day int) float64 {
		return func(shop, day int) float64 {
			return map[bool]float64{true: 0.3, false: 1}[day >= first && shop < shops]
		}
	}
	panel, reading := read(t, shops(31, from(30, 3)), data.Options{})
	require.True(t, reading.Unfinished)
	assert.Contains(t, reading.Notes[0], "2024-01-31")
	for _, s := range panel.Series {
		assert.True(t, len(s.Values) == 31 && math.IsNaN(s.Values[30]))
	}
	assert.Equal(t, show(panel), show(panel.Until(day(40))))

	for name, text := range map[string]string{
		"one shop":       shops(31, from(30, 1)),
		"a quiet Sunday": shops(35, from(99, 4)),
		"a new level":    shops(31, from(28, 4)),
	} {
		_, reading := read(t, text, data.Options{})
		assert.False(t, reading.Unfinished, name)
	}
}

func TestNoiseIsRarelyTakenForAnUnfinishedDay(t *testing.T) {
	random, masked := rand.New(rand.NewPCG(5, 5)), 0
	for range 200 {
		text := rows("date,a,b,c", 60, func(i int) string {
			return fmt.Sprint(day(i), ",", random.IntN(9), ",", random.IntN(9), ",", random.IntN(9))
		})
		if _, reading := read(t, text, data.Options{Target: names{"all"}}); reading.Unfinished {
			masked++
		}
	}
	assert.LessOrEqual(t, masked, 2)
}

func TestCovariates(t *testing.T) {
	text := lines("id,ds,y,sky,price,event,region|a,1,1,sun,5,,north|a,2,2,,6,,|a,3,3,rain,,sale,north|a,4,,snow,8,,|new,4,,,9,,east")
	opts := data.Options{Past: names{"SKY"}, Future: names{"price", "event"}, Static: names{"region"}}
	panel, _ := read(t, text, opts)
	assert.Equal(t, `a 1 [1 2 3] past[[1 NaN 0]] future[[5 6 NaN 8] [0 0 1 0]] static[1]; new 4 [] past[[]] future[[9] [0]] static[0]; `+
		`SKY=["rain" "sun"]; event=["" "sale"]; region=["east" "north"]`, show(panel))

	panel, _ = read(t, lines("ds,y,open,kind|1,1,TRUE,0|2,2,false,a|3,3,True,b"), data.Options{Past: names{"open", "kind"}})
	assert.Equal(t, `y 1 [1 2 3] past[[1 0 1] [0 1 2]]; kind=["0" "a" "b"]`, show(panel))

	assert.Regexp(t, `:4: column "p": "tbd"`, refusal(t, lines("ds,y,p|1,1,5|2,2,6|3,,tbd"), data.Options{Future: names{"p"}}))
	assert.Regexp(t, `:3: column "r" is static.*line 2`, refusal(t, lines("ds,y,r|1,1,n|2,2,s"), data.Options{Static: names{"r"}}))
	assert.Regexp(t, `data.past: there is no column "prise" \(did you mean "price"`, refusal(t, text, data.Options{Past: names{"prise"}}))
	assert.Contains(t, refusal(t, text, data.Options{Target: names{"y"}, Future: names{"y"}}), "cannot be a covariate")
}

func withPlan(plan string, opts data.Options) data.Options {
	opts.FuturePath = "plan.csv"
	opts.Open = func(context.Context, string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(lines(plan))), nil
	}
	return opts
}

func TestFutureCovariatesFromASecondFile(t *testing.T) {
	history := lines("shop,date,units,promo,size|a,2024-01-12,1,none,big|a,2024-01-13,2,tv,big|b,2024-01-13,3,none,big")
	opts := data.Options{ID: names{"shop"}, Future: names{"promo"}, Static: names{"size"}}
	panel, _ := read(t, history, withPlan("Date;Shop;promo;size|13.01.2024;a;none;|14.01.2024;a;mail;|15.01.2024;b;tv;|14.01.2024;c;tv;small", opts))
	assert.Equal(t, `a 2024-01-12 [1 2] future[[1 2 0]] static[0]; b 2024-01-13 [3] future[[1 NaN 2]] static[0]; c 2024-01-14 [] future[[2]] static[1]; `+
		`promo=["mail" "none" "tv"]; size=["big" "small"]`, show(panel))

	weather := data.Options{ID: names{"shop"}, Future: names{"temp"}}
	panel, _ = read(t, history, withPlan("date,temp|2024-01-11,4|2024-01-13,5|2024-01-14,6", weather))
	assert.Equal(t, "a 2024-01-12 [1 2] future[[NaN 5 6]]; b 2024-01-13 [3] future[[5 6]]", show(panel), "without ids it holds for all")

	for plan, want := range map[string]string{
		"date,tmp|2024-01-14,6":                            `^plan.csv: data.future: there is no column "temp"`,
		"date,temp|2024-01-14,6|2024-01-14,7":              `^plan.csv:3: .*both line 2 and line 3`,
		"date,temp|2024-01-14,6|2024-01-14 12:00,7":        `^plan.csv:3: .*not one of the steps`,
		"date,temp|2024-01-14,6|2024-01-15,7|2024-01-16,x": `^plan.csv:4: .*"x" is not a number`,
	} {
		assert.Regexp(t, want, refusal(t, history, withPlan(plan, weather)))
	}

	weather.SetAside = true
	panel, reading := read(t, history, withPlan("shop,date,temp|a,2024-01-14,6|a,2024-01-15,7|b,2024-01-14,x", weather))
	assert.Len(t, panel.Series, 1)
	assert.Equal(t, "b", reading.SetAside[0].ID)
}

func TestAsOf(t *testing.T) {
	text := lines("id,ds,y|a,2024-01-01,1|a,2024-01-02,2|a,2024-01-03,oops|a,2024-01-03,5|a,2204-01-03 07:00,5|late,2024-01-03,1")
	for _, asOf := range []string{"2024-01-02", "2024-01-02 18:00", "2 Jan 2024", "20240102"} {
		panel, _ := read(t, text, data.Options{AsOf: asOf})
		assert.Equal(t, "a 2024-01-01 [1 2]", show(panel), asOf)
	}
	panel, _ := read(t, column("ds", "2024-01-01 09:00", "2024-01-02 09:00", "2024-01-03 09:00"), data.Options{AsOf: "2024-01-02"})
	assert.Len(t, panel.Series[0].Values, 2)

	uneven := column("ds", "2024-01-01", "2024-01-09", "2024-01-11")
	for _, asOf := range []string{"2", "2024-01-10"} {
		panel, _ = read(t, uneven, data.Options{AsOf: asOf, Frequency: "none"})
		assert.Len(t, panel.Series[0].Values, 2, asOf)
	}

	zoned := column("ds", "2024-03-10 00:00-05:00", "2024-03-10 01:00-05:00", "2024-03-10 03:00-04:00")
	whole, _ := read(t, zoned, data.Options{})
	var at data.Time
	require.NoError(t, at.UnmarshalText([]byte("2024-03-10 01:00:00-05:00")))
	for _, asOf := range []string{"2024-03-10 01:00", "2024-03-10T06:00Z"} {
		panel, _ = read(t, zoned, data.Options{AsOf: asOf})
		assert.Equal(t, "h: 2024-03-10 02:00:00-05:00|2024-03-10 03:00:00-05:00", continuation(panel))
		assert.Equal(t, panel.Fingerprint(), whole.Until(at).Fingerprint())
	}
}

// A record is a row of a generated panel.
type record struct {
	id, day              int
	y, sky, price, group string
}

// messyPanel has late starts, early ends, gaps, blanks, days of collapse and future rows.
// Its first series is whole, so that any cut shows the frequency.
func messyPanel(random *rand.Rand) (records []record) {
	const days = 40
	collapse, ahead := 20+random.IntN(days-20), random.IntN(3)
	for id := range 2 + random.IntN(4) {
		start, end := random.IntN(days)*random.IntN(2), days-random.IntN(days/2)*random.IntN(2)
		if id == 0 {
			start, end = 0, days
		}
		for d := start; d < end+ahead; d++ {
			r := record{id: id, day: d, y: fmt.Sprint(50 + random.IntN(9)), price: fmt.Sprint(random.IntN(9)), group: fmt.Sprint("g", id%3)}
			r.sky = string(rune('a' + random.IntN(1+d/4)))
			if d == collapse {
				r.y = "3"
			}
			if d >= end || d > 5 && random.IntN(8) == 0 {
				r.y = ""
			}
			if d == start {
				r.y = "50"
			}
			if id == 0 && d < 8 || d == start || random.IntN(8) > 0 {
				records = append(records, r)
			}
		}
	}
	return records
}

func csvOf(records []record) string {
	return rows("unique_id,ds,y,sky,price,group", len(records), func(i int) string {
		r := records[i]
		return fmt.Sprintf("s%d,%s,%s,%s,%s,%s", r.id, day(r.day), r.y, r.sky, r.price, r.group)
	})
}

func messyOptions(random *rand.Rand) data.Options {
	opts := data.Options{Past: names{"sky"}, Static: names{"group"}, Gaps: []data.Gaps{data.GapsMissing, data.GapsZero}[random.IntN(2)]}
	if random.IntN(2) == 0 {
		opts.Future = names{"price"}
	}
	return opts
}

func TestCuttingEqualsReadingTheCutFile(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		records, opts, cutoff := messyPanel(random), messyOptions(random), 7+random.IntN(36)
		var cut []record
		for _, r := range records {
			if r.day > cutoff {
				r.y, r.sky = "", ""
			}
			if r.day <= cutoff || opts.Future != nil {
				cut = append(cut, r)
			}
		}
		want, _ := read(t, csvOf(cut), opts)
		whole, _ := read(t, csvOf(records), opts)
		before := show(whole)
		require.Equal(t, show(want), show(whole.Until(day(cutoff))), "Until %s, seed %d", day(cutoff), seed)
		require.Equal(t, show(want), show(whole.Until(day(cutoff+3)).Until(day(cutoff))), "Until twice, seed %d", seed)
		require.Equal(t, before, show(whole), "Until changed its receiver, seed %d", seed)
		opts.AsOf = day(cutoff).String()
		asOf, _ := read(t, csvOf(records), opts)
		require.Equal(t, show(want), show(asOf), "AsOf, seed %d", seed)
		require.Equal(t, want.Fingerprint(), asOf.Fingerprint())
	}
}

func TestOrderOfRowsChangesOnlyTheOrderOfSeries(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		records, opts := messyPanel(random), messyOptions(random)
		want, _ := read(t, csvOf(records), opts)
		random.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		got, _ := read(t, csvOf(records), opts)
		slices.SortFunc(got.Series, func(a, b data.Series) int { return strings.Compare(a.ID, b.ID) })
		require.Equal(t, show(want), show(got), "seed %d", seed)
	}
}
