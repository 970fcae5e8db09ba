package report_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image/color"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

// A tab is a page open in headless Chromium.
type tab struct {
	ctx context.Context

	mutex    sync.Mutex
	problems []string // console messages, exceptions and requests
}

func open(t *testing.T, html string) *tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stopWaiting := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b, address := &tab{ctx: ctx}, "file://"+filepath.ToSlash(path)
	err = chromedp.Listen(ctx, func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if e.Request.URL != address {
				b.problems = append(b.problems, "request for "+e.Request.URL)
			}
		case *log.EventEntryAdded:
			b.problems = append(b.problems, e.Entry.Text)
		case *runtime.EventConsoleAPICalled, *runtime.EventExceptionThrown:
			b.problems = append(b.problems, fmt.Sprintf("%T", e))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	b.do(t, chromedp.EmulateViewport(1280, 900), chromedp.Navigate(address))
	return b
}

func (b *tab) do(t *testing.T, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		t.Fatal(err)
	}
}

func ask[T any](t *testing.T, b *tab, script string) T {
	t.Helper()
	answer, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func (b *tab) texts(t *testing.T, selector string) []string {
	t.Helper()
	return ask[[]string](t, b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim())`, selector))
}

func (b *tab) reported() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.problems)
}

func TestReportInABrowser(t *testing.T) {
	ids := []string{japanese, script, formula, strings.Repeat("long", 40)}
	for i := range 40 {
		ids = append(ids, fmt.Sprint("item ", i))
	}
	r := backtest(t, ids...)
	b := open(t, html(t, report.BacktestPage(r, report.Source{Data: script, Config: script})))

	t.Run("sorting", func(t *testing.T) { checkSorting(t, b) })
	t.Run("searching", func(t *testing.T) { checkSearching(t, b, len(ids)) })
	t.Run("opening", func(t *testing.T) { checkOpening(t, b, r) })
	t.Run("segments", func(t *testing.T) { checkSegments(t, b, r) })
	t.Run("links", func(t *testing.T) {
		if got := ask[[]string](t, b, `[...document.querySelectorAll("nav a")].map(a => document.querySelector(a.hash + " h2").textContent)`); !slices.Equal(got, b.texts(t, "h2")) {
			t.Errorf("the links lead to %q", got)
		}
		if !ask[bool](t, b, `document.body.innerText.includes("MSIS") && document.body.innerText.includes("a penalty for each miss")`) {
			t.Error("a definition is not on show")
		}
	})
	t.Run("dark", func(t *testing.T) { checkDark(t, b) })
	t.Run("print", func(t *testing.T) { checkPrint(t, b) })
	t.Run("phone", func(t *testing.T) { checkPhone(t, b) })
	t.Run("Japanese", func(t *testing.T) {
		if got := b.texts(t, "figcaption b"); !slices.Contains(got, "Best: "+japanese) {
			t.Errorf("no chart is named after the best series: %q", got)
		}
		// A font that lacks two characters draws the same box for both.
		if !ask[bool](t, b, `(() => {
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
		if problems := b.reported(); len(problems) > 0 {
			t.Errorf("the page was not silent: %q", problems)
		}
		if scripts := b.texts(t, "script"); len(scripts) != 1 {
			t.Errorf("the page has %d scripts, want only its own", len(scripts))
		}
		ask[bool](t, b, `console.error("probe"), true`)
		if len(b.reported()) == 0 {
			t.Error("the test is deaf to the console")
		}
	})
}

func checkSorting(t *testing.T, b *tab) {
	const heading = ".searchable th:nth-child(2) span"
	sizes := func() (values []float64) {
		for _, text := range b.texts(t, ".searchable td:nth-child(2)") {
			values = append(values, must(strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)))
		}
		return values
	}
	b.do(t, chromedp.Click(chromedp.CSS(heading)))
	rising := sizes()
	b.do(t, chromedp.Click(chromedp.CSS(heading)))
	falling := sizes()
	slices.Reverse(falling)
	if len(rising) != 20 || !slices.IsSorted(rising) || !slices.IsSorted(falling) || falling[0] <= rising[19] {
		t.Errorf("two clicks should show the 20 smallest, then the 20 largest: %v, %v", rising, falling)
	}
}

func checkSearching(t *testing.T, b *tab, rows int) {
	const names = ".searchable td:first-child"
	b.do(t, chromedp.Click(chromedp.CSS(".more button")))
	if got := b.texts(t, names); len(got) != rows || !slices.Contains(got, formula) {
		t.Errorf("after Show more, the rows are %q", got)
	}
	b.do(t, chromedp.SendKeys(chromedp.CSS(".searchable input"), "ALERT"))
	if got := b.texts(t, names); !slices.Equal(got, []string{script}) {
		t.Errorf("the search found %q, want %q", got, script)
	}
}

func checkPhone(t *testing.T, b *tab) {
	const width = 360
	b.do(t, chromedp.EmulateViewport(width, 740, chromedp.EmulateMobile))
	if got := ask[int](t, b, `document.documentElement.scrollWidth`); got > width {
		t.Errorf("the page is %d pixels wide on a screen of %d", got, width)
	}
	b.do(t, chromedp.Click(chromedp.CSS(".searchable td button")))
	if right := ask[float64](t, b, `document.querySelector("dialog .canvas svg").getBoundingClientRect().right`); right > width || right < width*0.8 {
		t.Errorf("a series' chart ends at %v on a screen of %d", right, width)
	}
	smallest := ask[float64](t, b, `Math.min(...[...document.querySelectorAll("svg text")].map(e => e.getBoundingClientRect().height).filter(h => h > 0))`)
	if smallest < 10 {
		t.Errorf("some text of a chart is %.1f pixels high", smallest)
	}
}

// checkOpening opens the series that the search left, and reads the chart back.
func checkOpening(t *testing.T, b *tab, r *eval.Result) {
	b.do(t, chromedp.Click(chromedp.CSS(".searchable td:nth-child(3)")))
	if got := b.texts(t, "dialog[open] h3"); !slices.Equal(got, []string{script}) {
		t.Fatalf("the open charts are %q, want %q", got, script)
	}
	// Heights become values by the chart's own first and last grid lines.
	drawn := ask[[][]float64](t, b, `(() => {
		const svg = document.querySelector("dialog .canvas svg");
		const ticks = [...svg.querySelectorAll("text")].filter(e => e.getAttribute("text-anchor") === "end").map(e => [e.getAttribute("y") - 4, +e.textContent]);
		const [[y0, v0], [y1, v1]] = [ticks[0], ticks.at(-1)];
		return [".actual", ".forecast"].map(name => svg.querySelector(name).getAttribute("d").split("M")[1].split("L").map(p => v0 + (parseFloat(p.split(" ")[1]) - y0) * (v1 - v0) / (y1 - y0)));
	})()`)
	values := r.Panel.Series[1].Values
	for i, want := range [][]float64{values, r.Models[0].Forecasts[1][0].Mean} {
		if !floats.EqualFunc(drawn[i], want, func(a, b float64) bool { return math.Abs(a-b) < 0.01*(slices.Max(values)-slices.Min(values)) }) {
			t.Errorf("drawn: %.1f\nwant:  %.1f", drawn[i], want)
		}
	}
	b.do(t, chromedp.Click(chromedp.CSS("dialog button")))
	if got := b.texts(t, "dialog[open]"); len(got) > 0 {
		t.Error("Close left the chart open")
	}
}

// checkSegments works out the table of sizes again, from the data and backtest.csv.
func checkSegments(t *testing.T, b *tab, r *eval.Result) {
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
	if got := b.texts(t, "#segments td:is(:nth-child(4), :nth-child(5))"); !slices.Equal(got, want) {
		t.Errorf("the segments' WAPE and bias are %q, want %q", got, want)
	}
}

// brightness returns how light an element is as painted, from 0 to 1: at its median, and at its most unlike that.
func brightness(b *tab, selector string) (paper, ink float64) {
	picture := must(png.Decode(bytes.NewReader(must(chromedp.Run(b.ctx, chromedp.Screenshot(chromedp.CSS(selector)))))))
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

func checkDark(t *testing.T, b *tab) {
	for _, scheme := range []string{"light", "dark"} { // it stays dark, which must not reach the printer
		must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}))
		for _, selector := range []string{".verdict", "#segments table", "#forecasts svg"} {
			if paper, ink := brightness(b, selector); (paper < 0.25) != (scheme == "dark") || math.Abs(paper-ink) < 0.5 {
				t.Errorf("%s, %s: ink of %.2f on paper of %.2f", scheme, selector, ink, paper)
			}
		}
	}
}

func checkPrint(t *testing.T, b *tab) {
	pdftotext, err := exec.LookPath("pdftotext")
	if err != nil {
		t.Skip("poppler-utils is not installed")
	}
	ask[bool](t, b, `(() => {
		const search = document.querySelector(".searchable input");
		search.value = "";
		search.dispatchEvent(new Event("input"));
		document.querySelector(".more button").click();
		return true;
	})()`)
	pdf := must(chromedp.Call(b.ctx, page.PrintToPDF, page.PrintToPDFParams{PaperHeight: 7}))
	convert := exec.CommandContext(t.Context(), pdftotext, "-layout", "-", "-")
	convert.Stdin = bytes.NewReader(pdf.Data)
	var pages int
	for sheet := range strings.SplitSeq(string(must(convert.Output())), "\f") {
		if regexp.MustCompile(`(?m)^ *item \d+ +[\d,.]+ .*%`).MatchString(sheet) {
			if pages++; !strings.Contains(sheet, "Bias") {
				t.Errorf("a page of the table of series has no headings:\n%s", sheet)
			}
		}
	}
	if pages < 2 {
		t.Errorf("the table of series is on %d pages, so nothing could repeat", pages)
	}
}
