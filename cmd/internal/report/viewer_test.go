package report_test

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/cmd/internal/testenv/browser"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// shops returns a panel with the id columns store and item, whose days start on 2023-01-01.
func shops(keys [][]string, days int, value func(series, day int) float64) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency("D")), IDColumns: []string{"store", "item"}}
	timeline := must(data.NewTimeline(data.Date(2023, 1, 1), panel.Frequency))
	for i, key := range keys {
		s := data.Series{ID: strings.Join(key, "/"), Keys: key, Timeline: timeline, Values: make([]float64, days)}
		for day := range days {
			s.Values[day] = value(i, day)
		}
		panel.Series = append(panel.Series, s)
	}
	return panel
}

// forecastPage returns the page of a hierarchy whose series are each forecast by guess.
func forecastPage(t testing.TB, h *reconcile.Hierarchy, horizon int, truth data.Panel, guess func(int, data.Series) forecast.Forecast) string {
	v := report.NewViewer(report.NewGrid(h, h.Panel.Series, horizon), forecast.Table{}, truth)
	for i, s := range h.Panel.Series {
		must(0, v.Add(guess(i, s)))
	}
	return html(t, report.ForecastPage(v, report.Source{Data: "sales.csv"}, nil, []string{script}))
}

func TestForecastPageInABrowser(t *testing.T) {
	keys := [][]string{{"north", japanese}, {"north", script}, {formula, "a,\"b"}}
	for i := range 27 {
		keys = append(keys, []string{"south", fmt.Sprint("M", 1+i)})
	}
	// Series i sold i+1 a day until 2023 ended, and 10·(i+1) since. The total is 465, then 4,650.
	value := func(i, day int) float64 { return float64((i + 1) * (1 + 9*min(day/365, 1))) }
	model := forecast.Model{Horizon: 7, Outputs: forecast.Outputs{Groups: [][]string{{"store"}, {}}}}
	h, truth := must(reconcile.New(shops(keys, 400, value), model)), must(reconcile.New(shops(keys, 405, value), model))
	b := browser.OpenHTML(t, forecastPage(t, h, 7, truth.Panel, func(i int, s data.Series) forecast.Forecast {
		mean := s.Values[399] + 1.0/3
		if i == 4 { // the one that rises most
			mean *= 3
		}
		f := forecast.New(s, slices.Repeat([]float64{mean}, 7), slices.Repeat([]float64{50}, 7))
		f.Explanation = explained(f)
		return f
	}))
	names := func() []string { return b.Texts(t, ".grid td:first-child") }
	expect := func(what string, got []string, want ...string) {
		t.Helper()
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", what, got, want)
		}
	}

	expect("the opening", b.Texts(t, ".verdict p"),
		"The total is expected to average 4,650 a day over the next 7 days, 900% more than a year before.",
		"For single days, plume is 95% sure that it will be between 4,552 and 4,748 on Mon 5 Feb 2024, and between 4,552 and 4,748 on Sun 11 Feb 2024.",
		"What then happened: it averaged 4,650 against a forecast of 4,650, and stayed in that band for 5 of 5 days.")
	expect("the first row", b.Texts(t, ".grid tbody tr:first-child td")[:5], "total", "4,650", "32,552", "+900%", "4,650")
	expect("the reasons", b.Texts(t, ".reasons .legend li"), "promo", "season")

	b.Do(t, chromedp.Focus(chromedp.CSS(".chosen > .plot .canvas")), chromedp.KeyEvent(kb.ArrowRight))
	expect("the values by keyboard", b.Texts(t, ".chosen > .plot .readout > *"), "Mon 5 Feb 2024", "forecast4,650", "what happened4,650", "trend4,620",
		"a year before465", "80% band4,586 to 4,714", "95% band4,552 to 4,748", "like Mon 29 Jan 202460%")
	expect("the marks", b.Texts(t, "circle.mark"), "")
	checkPointer(t, b)

	b.Choose(t, "[name=Sort]", "most up on last year")
	expect("by change", names()[:1], "south/M2")
	b.Choose(t, "[name=Sort]", "largest first")
	b.Choose(t, "[name=group]", "store")
	expect("a level", names(), "store=south", "store=north", "store="+formula)
	b.Choose(t, "[name=group]", "all")
	b.Choose(t, "[name=store]", "north")
	expect("a store", names(), "store=north", "north/"+script, "north/"+japanese)
	b.Choose(t, "[name=store]", "all")

	typeQuery(t, b, ".controls input", "m1"+kb.Enter)
	b.Await(t, `document.querySelector(".verdict").textContent.startsWith("south/M1 is expected to average 40.3 a day")`)
	typeQuery(t, b, ".controls input", "")
	browser.Ask[bool](t, b, `history.back(), true`)
	b.Await(t, `document.querySelector(".verdict").textContent.startsWith("The total") && document.querySelector(".grid td").textContent === "south/M1"`)
	typeQuery(t, b, ".controls input", "")

	b.Press(t, "Download CSV")
	rows := must(csv.NewReader(strings.NewReader(strings.TrimPrefix(string(b.Downloaded(t, "sales-forecast.csv")), "\ufeff"))).ReadAll())
	expect("the download's header", rows[0][:5], "unique_id", "store", "item", "2024-02-05", "2024-02-06")
	guarded := slices.IndexFunc(rows, func(row []string) bool { return row[2] == `a,"b` })
	if expect("a formula", rows[guarded][:4], "'=1+1/a,\"b", "'=1+1", `a,"b`, "30.33333"); len(rows) != 1+34 {
		t.Errorf("the download has %d lines", len(rows))
	}

	printed := b.Print(t, 11, "-layout")
	for _, want := range []string{"The total is expected", "95% band", "11 Feb", "south/M27"} {
		if !strings.Contains(printed, want) || strings.Contains(printed, "Download") {
			t.Fatalf("the printed page lacks %q, or has its controls:\n%s", want, printed)
		}
	}
	b.Do(t, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
	b.Await(t, `document.querySelector(".canvas svg").viewBox.baseVal.width < 360 && document.documentElement.scrollWidth <= 360`)
	checkDark(t, b, ".verdict", ".grid table", ".canvas svg")
	expect("the problems", b.Problems())
	expect("the scripts", []string{strconv.Itoa(len(b.Texts(t, "script")))}, "1")
}

// explained says that every step is like the same day of the last week.
func explained(f forecast.Forecast) *forecast.Explanation {
	e := &forecast.Explanation{Effects: []forecast.Effect{{Name: "promo", Values: slices.Repeat([]float64{20}, len(f.Mean))}}}
	for step, mean := range f.Mean {
		e.Baseline, e.Trend = append(e.Baseline, mean-20), append(e.Trend, mean-30)
		e.Like = append(e.Like, []forecast.Analog{{Step: step - 7, Share: 0.6}})
	}
	return e
}

// checkPointer hovers over the chart's last point, and drags over its right half.
func checkPointer(t *testing.T, b *browser.Tab) {
	box := browser.Ask[[]float64](t, b, `(({left, right, top}) => [left, right, top + 100])(document.querySelector(".canvas").getBoundingClientRect())`)
	middle, right, y := (box[0]+box[1])/2, box[1]-2, box[2]
	points := func() int {
		return browser.Ask[int](t, b, `document.querySelector("path.history").getAttribute("d").split("L").length`)
	}
	before := points()
	b.Do(t, chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, right, y))
	b.Await(t, `document.querySelector(".readout b")?.textContent === "Sun 11 Feb 2024"`)
	b.Do(t, chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, middle, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(input.DispatchMouseEventTypeMouseReleased, right, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	zoomed := points()
	if b.Press(t, "All"); before != 36 || zoomed > 18 || points() != 400 {
		t.Errorf("the chart had %d days of history, %d after a drag, and %d in all", before, zoomed, points())
	}
}

// Each page has series whose cutoffs, sizes or gaps a plain one lacks.
func TestOddForecastsInABrowser(t *testing.T) {
	series := func(id, frequency string, start data.Time, values ...float64) data.Series {
		return data.Series{ID: id, Timeline: must(data.NewTimeline(start, must(data.ParseFrequency(frequency)))), Values: values}
	}
	var apart []data.Series
	for i := range 9 {
		apart = append(apart, series(fmt.Sprint(i), "1", data.Step(1), slices.Repeat([]float64{-1e-7 * float64(i)}, 1+5*i)...))
	}
	b := browser.Open(t, "about:blank")
	for want, all := range map[string][]data.Series{
		"8 is expected to be -0.0000008 at step 42":                                   apart,
		"a is expected to be 1,234,567,890,123 in Apr 2024":                           {series("a", "MS", data.Date(2024, 1, 1), 1e12, math.NaN(), 1234567890123), series("new", "MS", data.Date(2024, 4, 1))},
		"zero is expected to be 0 on Mon 1 Jan 2024, 02:00":                           {series("zero", "h", data.WallClock(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)), 0, 0)},
		"y is expected to be 30 in 2022, the same as a year before.plume is 95% sure": {series("y", "YS", data.Date(2020, 1, 1), 20, 30)},
	} {
		h := &reconcile.Hierarchy{Panel: data.Panel{Series: all, Frequency: all[0].Timeline.Frequency()}, Series: len(all)}
		b.Load(t, forecastPage(t, h, 1, data.Panel{}, func(_ int, s data.Series) forecast.Forecast {
			return forecast.New(s, append([]float64{0}, s.Values...)[len(s.Values):], nil)
		}))
		if got := b.Texts(t, ".verdict")[0]; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		shown := browser.Ask[string](t, b, `[...document.querySelectorAll(".grid button")].map(e => (e.click(), document.querySelector(".viewer").innerHTML)).join()`)
		if strings.Contains(shown, "NaN") || strings.Contains(shown, "undefined") || len(b.Problems()) > 0 {
			t.Errorf("%s: the page has the problems %q, or a value that is none:\n%.3000s", want, b.Problems(), shown)
		}
	}
}

// largePage has 10,000 noisy series of 365 days with decimals, which pack worst.
func largePage(t testing.TB) string {
	keys, random := make([][]string, 10_000), rand.New(rand.NewPCG(3, 3))
	for i := range keys {
		keys[i] = []string{fmt.Sprint("distribution centre ", i%40), fmt.Sprintf("article %06d", i)}
	}
	panel := shops(keys, 365, func(i, _ int) float64 { return float64(1+i) * math.Exp(random.NormFloat64()/2) })
	return forecastPage(t, &reconcile.Hierarchy{Panel: panel, Series: len(keys)}, 28, data.Panel{}, func(_ int, s data.Series) forecast.Forecast {
		return forecast.New(s, s.Values[:28], s.Values[28:56])
	})
}

func TestForecastPageOfTenThousandSeriesIsSmall(t *testing.T) {
	page := largePage(t)
	if t.Logf("%.1f MB", float64(len(page))/1e6); len(page) >= 15e6 || strings.Count(page, `"past":`) != 10_000 {
		t.Errorf("the page has %d bytes and %d series", len(page), strings.Count(page, `"past":`))
	}
}

func BenchmarkOpenForecastPageOfTenThousandSeries(b *testing.B) {
	tab := browser.OpenHTML(b, largePage(b))
	for b.Loop() {
		tab.Do(b, chromedp.Reload())
		tab.Await(b, `document.querySelector(".grid td") && document.querySelector("path.forecast")`)
	}
}
