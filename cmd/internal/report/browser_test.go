package report_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/plume-forecast/plume/cmd/internal/report"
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
	b := open(t, html(t, report.BacktestPage(backtest(t, ids...), report.Source{Data: script, Config: script})))

	t.Run("sorting", func(t *testing.T) { checkSorting(t, b) })
	t.Run("searching", func(t *testing.T) { checkSearching(t, b, len(ids)) })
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
	const heading = ".searchable th:nth-child(2) button"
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
	smallest := ask[float64](t, b, `Math.min(...[...document.querySelectorAll("svg text")].map(e => e.getBoundingClientRect().height).filter(h => h > 0))`)
	if smallest < 10 {
		t.Errorf("some text of a chart is %.1f pixels high", smallest)
	}
}
