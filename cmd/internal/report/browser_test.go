package report_test

import (
	"bytes"
	"cmp"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/cmd/internal/testenv/browser"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

func TestReportInABrowser(t *testing.T) {
	ids := []string{japanese, script, formula, strings.Repeat("long", 40), "M1"}
	for i := range 40 {
		ids = append(ids, fmt.Sprint("M1", i))
	}
	r := backtest(t, ids...)
	b := browser.OpenHTML(t, html(t, report.BacktestPage(r, report.Source{Data: script, Config: script})))

	t.Run("sorting", func(t *testing.T) { checkSorting(t, b) })
	t.Run("searching", func(t *testing.T) { checkSearching(t, b, len(ids)) })
	t.Run("opening", func(t *testing.T) { checkOpening(t, b, r) })
	t.Run("going back", func(t *testing.T) { checkGoingBack(t, b) })
	t.Run("segments", func(t *testing.T) { checkSegments(t, b, r) })
	t.Run("links", func(t *testing.T) {
		if got := browser.Ask[[]string](t, b, `[...document.querySelectorAll("nav a")].map(a => document.querySelector(a.hash + " h2").textContent)`); !slices.Equal(got, b.Texts(t, "h2")) {
			t.Errorf("the links lead to %q", got)
		}
		if !browser.Ask[bool](t, b, `document.body.innerText.includes("MSIS") && document.body.innerText.includes("a penalty for each miss")`) {
			t.Error("a definition is not on show")
		}
	})
	t.Run("dark", func(t *testing.T) { checkDark(t, b, ".verdict", "#segments table", "#forecasts svg") })
	t.Run("print", func(t *testing.T) { checkPrint(t, b) })
	t.Run("phone", func(t *testing.T) { checkPhone(t, b) })
	t.Run("Japanese", func(t *testing.T) {
		if got := b.Texts(t, "figcaption b"); !slices.Contains(got, "Best: "+japanese) {
			t.Errorf("no chart is named after the best series: %q", got)
		}
		// A font that lacks two characters draws the same box for both.
		if !browser.Ask[bool](t, b, `(() => {
			const [a, b] = ["東", "京"].map(character => {
				const pen = document.createElement("canvas").getContext("2d");
				pen.font = getComputedStyle(document.querySelector("figcaption b")).font;
				pen.fillText(character, 0, 20);
				return pen.canvas.toDataURL();
			});
			return a !== b;
		})()`) {
			t.Error("the page's fonts draw kanji as boxes; is fonts-noto-cjk installed?")
		}
	})
	t.Run("silence", func(t *testing.T) {
		if problems := b.Problems(); len(problems) > 0 {
			t.Errorf("the page was not silent: %q", problems)
		}
		if scripts := b.Texts(t, "script"); len(scripts) != 1 {
			t.Errorf("the page has %d scripts, want only its own", len(scripts))
		}
		browser.Ask[bool](t, b, `console.error("probe"), true`)
		if len(b.Problems()) == 0 {
			t.Error("the test is deaf to the console")
		}
	})
}

func checkSorting(t *testing.T, b *browser.Tab) {
	const heading = ".searchable th:nth-child(2) span"
	sizes := func() (values []float64) {
		for _, text := range b.Texts(t, ".searchable td:nth-child(2)") {
			values = append(values, must(strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)))
		}
		return values
	}
	b.Do(t, chromedp.Click(chromedp.CSS(heading)))
	rising := sizes()
	b.Do(t, chromedp.Click(chromedp.CSS(heading)))
	falling := sizes()
	slices.Reverse(falling)
	if len(rising) != 20 || !slices.IsSorted(rising) || !slices.IsSorted(falling) || falling[0] <= rising[19] {
		t.Errorf("two clicks should show the 20 smallest, then the 20 largest: %v, %v", rising, falling)
	}
}

func checkSearching(t *testing.T, b *browser.Tab, rows int) {
	const names = ".searchable td:first-child"
	b.Do(t, chromedp.Click(chromedp.CSS(".more button")))
	if got := b.Texts(t, names); len(got) != rows || !slices.Contains(got, formula) {
		t.Errorf("after Show more, the rows are %q", got)
	}
	if !browser.Ask[bool](t, b, `document.activeElement.closest("tr")?.sectionRowIndex === 20`) {
		t.Error("after Show more, the focus is not on the first new row")
	}
	b.Do(t, chromedp.SendKeys(chromedp.CSS(".searchable input"), "ALERT"))
	if got := b.Texts(t, names); !slices.Equal(got, []string{script}) {
		t.Errorf("the search found %q, want %q", got, script)
	}
}

func checkPhone(t *testing.T, b *browser.Tab) {
	const width = 360
	b.Do(t, chromedp.EmulateViewport(width, 740, chromedp.EmulateMobile))
	if got := browser.Ask[int](t, b, `document.documentElement.scrollWidth`); got > width {
		t.Errorf("the page is %d pixels wide on a screen of %d", got, width)
	}
	b.Do(t, chromedp.Click(chromedp.CSS(".searchable td button")))
	if right := browser.Ask[float64](t, b, `document.querySelector("dialog .canvas svg").getBoundingClientRect().right`); right > width || right < width*0.8 {
		t.Errorf("a series' chart ends at %v on a screen of %d", right, width)
	}
	b.Do(t, chromedp.EmulateViewport(740, width, chromedp.EmulateMobile))
	b.Await(t, `document.querySelector("dialog .canvas svg").viewBox.baseVal.width > 600`)
	b.Do(t, chromedp.EmulateViewport(width, 740, chromedp.EmulateMobile))
	b.Await(t, `document.querySelector("dialog .canvas svg").viewBox.baseVal.width < 360`)
	smallest := browser.Ask[float64](t, b, `Math.min(...[...document.querySelectorAll("svg text")].map(e => e.getBoundingClientRect().height).filter(h => h > 0))`)
	if smallest < 10 {
		t.Errorf("some text of a chart is %.1f pixels high", smallest)
	}
}

// checkOpening opens the series that the search left, and reads the chart back.
func checkOpening(t *testing.T, b *browser.Tab, r *eval.Result) {
	cell := browser.Ask[[]float64](t, b, `(() => {
		const cell = document.querySelector(".searchable td:nth-child(3)");
		cell.scrollIntoView({block: "end"});
		const {x, y} = cell.getBoundingClientRect();
		return [x + 5, y + 5];
	})()`)
	b.Do(t, chromedp.MouseClickXY(cell[0], cell[1]), chromedp.MouseClickXY(cell[0], cell[1], chromedp.ClickCount(2)))
	if got := b.Texts(t, "dialog[open] h3"); !slices.Equal(got, []string{script}) {
		t.Fatalf("the open charts are %q, want %q", got, script)
	}
	// Heights become values by the chart's own first and last grid lines.
	drawn := browser.Ask[[][]float64](t, b, `(() => {
		const svg = document.querySelector("dialog .canvas svg");
		const ticks = [...svg.querySelectorAll("text")].filter(e => e.getAttribute("text-anchor") === "end").map(e => [e.getAttribute("y") - 4, +e.textContent]);
		const [[y0, v0], [y1, v1]] = [ticks[0], ticks.at(-1)];
		return [".actual", ".forecast"].map(name => [...svg.querySelectorAll(name)].at(-1).getAttribute("d").split("M")[1].split("L").map(p => v0 + (parseFloat(p.split(" ")[1]) - y0) * (v1 - v0) / (y1 - y0)));
	})()`)
	values := r.Panel.Series[1].Values
	for i, want := range [][]float64{values, r.Models[0].Forecasts[1][0].Mean} {
		if !floats.EqualFunc(drawn[i], want, func(a, b float64) bool { return math.Abs(a-b) < 0.01*(slices.Max(values)-slices.Min(values)) }) {
			t.Errorf("drawn: %.1f\nwant:  %.1f", drawn[i], want)
		}
	}
	if printed := b.Print(t, 11); !strings.Contains(printed, "95% band") || !strings.Contains(printed, "Feb") || strings.Contains(printed, "Comparison") {
		t.Errorf("an open chart prints as:\n%s", printed)
	}
	b.Press(t, "Close")
	b.Await(t, `!document.querySelector("dialog[open]") && !Object.values(history.state).some(part => part.opened)`)
}

func typeQuery(t *testing.T, b *browser.Tab, selector, keys string) {
	browser.Ask[bool](t, b, fmt.Sprintf(`document.querySelector(%q).select(), true`, selector))
	b.Do(t, chromedp.SendKeys(chromedp.CSS(selector), kb.Backspace+keys))
}

// checkGoingBack searches for the smallest of forty-one series whose names start alike.
func checkGoingBack(t *testing.T, b *browser.Tab) {
	typeQuery(t, b, ".searchable input", "m1"+kb.Enter)
	if got := b.Texts(t, "dialog[open] h3"); !slices.Equal(got, []string{"M1"}) {
		t.Fatalf("Enter opened %q", got)
	}
	browser.Ask[bool](t, b, `history.back(), true`)
	const filtered = `!document.querySelector("dialog[open]") && document.querySelector(".searchable input").value === "m1" && document.querySelector(".searchable td").textContent === "M1"`
	b.Await(t, filtered)
	address := browser.Ask[string](t, b, `location.href`)
	b.Do(t, chromedp.Navigate("about:blank"))
	browser.Ask[bool](t, b, `history.back(), true`)
	time.Sleep(100 * time.Millisecond) // a script cannot run while the page changes
	b.Await(t, fmt.Sprintf("location.href === %q && document.readyState === 'complete' && %s", address, filtered))
}

// checkSegments works out the table of sizes again, from the data and backtest.csv.
func checkSegments(t *testing.T, b *browser.Tab, r *eval.Result) {
	rows := rowsOf(t, report.WriteBacktest, r)
	var cutoff data.Time
	if err := cutoff.UnmarshalText([]byte(rows[1][2])); err != nil {
		t.Fatal(err)
	}
	before := r.Panel.Until(cutoff).Series
	slices.SortFunc(before, func(x, y data.Series) int { return cmp.Compare(stat.Mean(y.Values, nil), stat.Mean(x.Values, nil)) })
	third := map[string]int{}
	for rank, s := range before {
		third[s.ID] = int((float64(rank) + 0.5) * 3 / float64(len(before)))
	}
	var signed, absolute, total [3]float64
	for _, row := range rows[1:] {
		y, mean := must(strconv.ParseFloat(row[3], 64)), must(strconv.ParseFloat(row[4], 64))
		k := third[row[0]]
		signed[k], absolute[k], total[k] = signed[k]+mean-y, absolute[k]+math.Abs(mean-y), total[k]+y
	}
	var want []string
	for k := range total {
		want = append(want, report.Percent(absolute[k]/total[k]), report.SignedPercent(signed[k]/total[k]))
	}
	if got := b.Texts(t, "#segments td:is(:nth-child(4), :nth-child(5))"); !slices.Equal(got, want) {
		t.Errorf("the segments' WAPE and bias are %q, want %q", got, want)
	}
}

// brightness returns how light an element is as painted, from 0 to 1: at its median, and at its most unlike that.
func brightness(b *browser.Tab, selector string) (paper, ink float64) {
	picture := must(png.Decode(bytes.NewReader(must(chromedp.Run(b.Ctx, chromedp.Screenshot(chromedp.CSS(selector)))))))
	var lights []float64
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			lights = append(lights, float64(color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y)/255)
		}
	}
	slices.Sort(lights)
	if paper, ink = lights[len(lights)/2], lights[0]; paper < 0.5 {
		ink = lights[len(lights)-1]
	}
	return paper, ink
}

func checkDark(t *testing.T, b *browser.Tab, selectors ...string) {
	for _, scheme := range []string{"light", "dark"} { // it stays dark, which must not reach the printer
		must(chromedp.Call(b.Ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
		for _, selector := range selectors {
			if paper, ink := brightness(b, selector); (paper < 0.25) != (scheme == "dark") || math.Abs(paper-ink) < 0.5 {
				t.Errorf("%s, %s: ink of %.2f on paper of %.2f", scheme, selector, ink, paper)
			}
		}
	}
}

func checkPrint(t *testing.T, b *browser.Tab) {
	typeQuery(t, b, ".searchable input", "")
	b.Press(t, "Show more")
	var pages int
	headings := b.Texts(t, "h2, main h3")
	for sheet := range strings.SplitSeq(b.Print(t, 7, "-layout"), "\f") {
		if regexp.MustCompile(`(?m)^ *M1\d+ +[\d,.]+ .*%`).MatchString(sheet) {
			if pages++; !strings.Contains(sheet, "Bias") {
				t.Errorf("a page of the table of series has no headings:\n%s", sheet)
			}
		}
		lines := strings.Split(strings.TrimSpace(sheet), "\n")
		if last := strings.TrimSpace(lines[len(lines)-1]); slices.Contains(headings, last) || strings.Contains(sheet, "Do the bands") && !strings.Contains(sheet, "Promised against") {
			t.Errorf("a page ends with %q, apart from what follows", last)
		}
	}
	if pages < 2 {
		t.Errorf("the table of series is on %d pages, so nothing could repeat", pages)
	}
	for _, word := range regexp.MustCompile(`yMin="([\d.]+)".*yMax="([\d.]+)">(Feb|Jan|promised)<`).FindAllStringSubmatch(b.Print(t, 11, "-bbox"), -1) {
		if height := must(strconv.ParseFloat(word[2], 64)) - must(strconv.ParseFloat(word[1], 64)); height < 7.5 {
			t.Fatalf("%q is printed %.1f points high", word[3], height)
		}
	}
}
