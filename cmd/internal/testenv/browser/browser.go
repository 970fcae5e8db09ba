// Package browser drives headless Chromium, for tests of pages.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Tab is a page open in the browser.
type Tab struct {
	Ctx       context.Context
	downloads string

	mutex    sync.Mutex
	address  string
	problems []string
}

// OpenHTML opens a page from a file.
func OpenHTML(t testing.TB, html string) *Tab {
	t.Helper()
	return Open(t, saved(t, html))
}

// Load has the tab show another page, from a file.
func (b *Tab) Load(t testing.TB, html string) {
	t.Helper()
	b.Go(t, saved(t, html))
}

// Go has the tab show another address.
func (b *Tab) Go(t testing.TB, address string) {
	t.Helper()
	b.mutex.Lock()
	b.address = address
	b.mutex.Unlock()
	b.Do(t, chromedp.Navigate(address))
}

func saved(t testing.TB, html string) (address string) {
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	return "file://" + filepath.ToSlash(path)
}

// Open opens an address in a window of 1280 by 900. Without Chromium the test is skipped.
func Open(t testing.TB, address string) *Tab {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	b := &Tab{downloads: t.TempDir()}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-features", "Translate,IsolateSandboxedIframes")) // so that a test can look into a frame
	ctx, stopWaiting := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(stopWaiting)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b.Ctx = ctx
	if err := chromedp.Listen(ctx, b.hear); err != nil {
		t.Fatal(err)
	}
	b.Do(t, chromedp.EmulateViewport(1280, 900))
	b.Go(t, address)
	saving := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads}
	if _, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, saving); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *Tab) hear(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(strings.TrimPrefix(e.Request.URL, "blob:"), b.address) {
			b.problems = append(b.problems, "request for "+e.Request.URL)
		}
	case *log.EventEntryAdded:
		if e.Entry.Source != log.EntrySourceNetwork { // the page itself shows a refusal
			b.problems = append(b.problems, e.Entry.Text)
		}
	case *runtime.EventExceptionThrown:
		b.problems = append(b.problems, e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.problems = append(b.problems, "a message on the console")
	}
}

// Problems lists the console's messages, the exceptions, and the requests for other addresses.
func (b *Tab) Problems() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.problems)
}

// Do takes steps, and ends the test if one fails.
func (b *Tab) Do(t testing.TB, steps ...chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b.Ctx, steps...); err != nil {
		t.Fatal(err, b.Problems())
	}
}

// Ask returns the value of a script.
func Ask[T any](t testing.TB, b *Tab, script string, options ...chromedp.EvaluateOption) T {
	t.Helper()
	answer, err := chromedp.Run(b.Ctx, chromedp.Evaluate[T](script, options...))
	if err != nil {
		t.Fatal(script, err)
	}
	return answer
}

// Texts returns the text of each element that a selector matches.
func (b *Tab) Texts(t testing.TB, selector string, options ...chromedp.EvaluateOption) []string {
	t.Helper()
	return Ask[[]string](t, b, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent.trim())`, selector), options...)
}

// Await waits until a script is true.
func (b *Tab) Await(t testing.TB, script string) {
	t.Helper()
	b.await(t, script, func() bool { return Ask[bool](t, b, "Boolean("+script+")") })
}

func (b *Tab) await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s, with the problems %q and the text:\n%.2000s", what, b.Problems(), Ask[string](t, b, "document.body.innerText"))
		}
	}
}

// FrameTexts is as [Tab.Texts] for the page's first frame, once the selector matches there.
func (b *Tab) FrameTexts(t testing.TB, selector string) (texts []string) {
	t.Helper()
	b.await(t, selector+" in a frame", func() bool {
		tree, err := chromedp.Call(b.Ctx, page.GetFrameTree, cdp.Empty{})
		if err != nil || len(tree.FrameTree.ChildFrames) == 0 || !strings.HasPrefix(tree.FrameTree.ChildFrames[0].Frame.URL, "blob:") {
			return false
		}
		if world, err := chromedp.Call(b.Ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: tree.FrameTree.ChildFrames[0].Frame.ID}); err == nil {
			texts = b.Texts(t, selector, func(p *runtime.EvaluateParams) { p.ContextID = world.ExecutionContextID })
		}
		return len(texts) > 0
	})
	return texts
}

// Press clicks the button on show whose text starts with some words, once there is one.
func (b *Tab) Press(t testing.TB, words string) {
	t.Helper()
	b.Await(t, fmt.Sprintf(`(() => {
		document.querySelector("[data-press]")?.removeAttribute("data-press");
		return [...document.querySelectorAll("button")].find(e => e.checkVisibility() && e.textContent.startsWith(%q))?.toggleAttribute("data-press");
	})()`, words))
	b.Do(t, chromedp.Click(chromedp.CSS("[data-press]")))
}

// Choose picks the option with some text in the menu that a selector matches.
func (b *Tab) Choose(t testing.TB, selector, text string) {
	t.Helper()
	Ask[bool](t, b, fmt.Sprintf(`(() => {
		const menu = document.querySelector(%q);
		menu.value = [...menu.options].find(option => option.text === %q).value;
		return ["input", "change"].every(type => menu.dispatchEvent(new Event(type)));
	})()`, selector, text))
}

// Downloaded waits for a file that the page gives, and returns its content.
func (b *Tab) Downloaded(t testing.TB, name string) (content []byte) {
	t.Helper()
	b.await(t, "the download of "+name, func() bool {
		content, _ = os.ReadFile(filepath.Join(b.downloads, name)) // it has that name once it is whole
		return len(content) > 0
	})
	return content
}

// Print returns the text of each page as printed on paper of some inches' height, with the options of pdftotext.
func (b *Tab) Print(t testing.TB, height float64, options ...string) string {
	t.Helper()
	pdftotext, err := exec.LookPath("pdftotext")
	if err != nil {
		t.Skip("poppler-utils is not installed")
	}
	pdf, err := chromedp.Call(b.Ctx, page.PrintToPDF, page.PrintToPDFParams{PaperHeight: height})
	if err != nil {
		t.Fatal(err)
	}
	convert := exec.CommandContext(t.Context(), pdftotext, append(options, "-", "-")...)
	convert.Stdin = strings.NewReader(string(pdf.Data))
	text, err := convert.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
