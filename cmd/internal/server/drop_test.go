package server_test

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/spf13/cobra"
	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/server"
	"github.com/plume-forecast/plume/cmd/internal/testenv/browser"
	"github.com/plume-forecast/plume/forecast"
)

// quick has a command use a baseline, as if the request had asked for it.
func quick(build func() *cobra.Command) func() *cobra.Command {
	return func() *cobra.Command {
		cmd := build()
		must(0, cmd.Flags().Set("model", "seasonal-naive"))
		return cmd
	}
}

func drop(t *testing.T, b *browser.Tab, name, content string) {
	browser.Ask[bool](t, b, fmt.Sprintf(`(() => {
		const dataTransfer = new DataTransfer();
		dataTransfer.items.add(new File([Uint8Array.from(atob(%q), c => c.charCodeAt(0))], %q));
		return document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
	})()`, base64.StdEncoding.EncodeToString([]byte(content)), name))
}

func awaitText(t *testing.T, b *browser.Tab, text string) {
	t.Helper()
	b.Await(t, fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

func dayOf(i int) time.Time { return time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC) }

const markup = `<img src=x onerror=alert(1)>`

func TestFromADroppedFileToADownload(t *testing.T) {
	s := start(t, func(o *server.Options) { o.Forecast, o.Evaluate = quick(o.Forecast), quick(o.Evaluate) })
	b := browser.Open(t, s.URL)
	t.Chdir(t.TempDir())
	// The command that the page shows must give the table that it gave.
	checkDownload := func(t *testing.T, stem, name, content string) [][]string {
		b.Press(t, "CSV, with")
		got := string(b.Downloaded(t, stem+"-forecast.csv"))
		must(0, os.WriteFile(name, []byte(content), 0o600))
		command := b.Texts(t, "#command")[0]
		if want, _, err := plume(t, "", append(shellWords(t, command)[1:], "--model", "seasonal-naive", "-o", "-")...); got != want {
			t.Errorf("%s gives %v:\n%.300s\nand the page:\n%.300s", command, err, want, got)
		}
		return must(csv.NewReader(strings.NewReader(got)).ReadAll())
	}

	t.Run("a clean CSV", func(t *testing.T) {
		content := "day,shop,units\n"
		for i := range 140 {
			content += fmt.Sprintf("%s,%s,%d\n%[1]s,east,%[4]d\n", dayOf(i).Format(time.DateOnly), markup, 100+i%7, 10+i%7)
		}
		must(0, os.WriteFile("it's.csv", []byte(content), 0o600))
		b.Do(t, chromedp.SetUploadFiles(chromedp.CSS("#drop input"), []string{must(os.Getwd()) + "/it's.csv"}))
		awaitText(t, b, "280 rows make 2 series, daily, from 2024-01-01 to 2024-05-19")
		b.Do(t, chromedp.Click(chromedp.CSS("[name=total]")))
		b.Press(t, "Forecast")
		if got := b.FrameTexts(t, ".grid td:first-child"); !slices.Equal(got, []string{"total", markup, "east"}) || b.FrameTexts(t, "h1")[0] != "it's.csv" {
			t.Errorf("the page shows %q", got)
		}
		if rows := checkDownload(t, "it's", "it's.csv", content); len(rows) != 1+3*28 {
			t.Errorf("there are %d lines, and the proposed horizon is four weeks", len(rows))
		}
		b.Press(t, "Backtest")
		b.Press(t, "Scores")
		if got := b.FrameTexts(t, ".kicker"); got[0] != "Backtest" || !bytes.HasPrefix(b.Downloaded(t, "it's-metrics.csv"), []byte("model,unique_id,metric,value\n")) {
			t.Errorf("the page shows %q", got)
		}
	})

	t.Run("a workbook", func(t *testing.T) {
		book := excelize.NewFile()
		for _, sheet := range []string{"Sheet1", "2024"} {
			must(book.NewSheet(sheet))
			must(0, book.SetSheetRow(sheet, "A1", &[]string{"month", "units", "net, " + markup}))
			for i := range 36 {
				must(0, book.SetSheetRow(sheet, fmt.Sprint("A", 2+i), &[]any{time.Date(2021, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC), 5 + i*i%7, 1000.25 + float64(i%12)}))
			}
		}
		content := must(book.WriteToBuffer()).String()
		drop(t, b, "plan.xlsx", content)
		b.Press(t, "2024")
		b.Press(t, "net, "+markup)
		awaitText(t, b, "36 rows make 1 series, monthly")
		b.Press(t, "Forecast")
		b.Press(t, "Excel")
		rows := must(must(excelize.OpenReader(bytes.NewReader(b.Downloaded(t, "plan-forecast.xlsx")))).GetRows("Sheet1"))
		if len(rows) != 2 || rows[0][1] != "2024-01-01" || rows[1][2] != "1,001" {
			t.Errorf("the workbook shows %q", rows)
		}
		checkDownload(t, "plan", "plan.xlsx", content)
	})

	t.Run("a transaction log, on a phone", func(t *testing.T) {
		b.Do(t, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile))
		content := "sold at,quantity\n"
		for i := range 70 * 3 {
			at := dayOf(i / 3).Add(time.Duration(9+i%3*3)*time.Hour + time.Duration(i*i%3500)*time.Second)
			content += strings.Repeat(fmt.Sprintf("%s,2\n", at.Format(time.DateTime)), 1+i%3/2) // the last order of a day has two lines
		}
		drop(t, b, "till.csv", content)
		b.Press(t, "Add them up")
		b.Press(t, "Add up each day")
		awaitText(t, b, "1 series, daily")
		b.Press(t, "Forecast")
		if got := b.FrameTexts(t, ".verdict p")[0]; !strings.Contains(got, "average 8 a day") || browser.Ask[int](t, b, "document.documentElement.scrollWidth") > 360 {
			t.Errorf("the page is too wide, or says %q", got)
		}
		checkDownload(t, "till", "till.csv", content)
	})

	t.Run("a bad file", func(t *testing.T) {
		drop(t, b, "bad.csv", "day,units\n2024-01-01,1\n2024-01-02,2\n2024-01-03,"+markup+"\n2024-01-04,4\n2024-01-05,5\n")
		awaitText(t, b, `bad.csv:4: column "units": "`+markup)
	})
	if problems := b.Problems(); len(problems) > 0 || len(b.Texts(t, "img")) > 0 {
		t.Errorf("the page has an image, or the problems %q", problems)
	}

	t.Run("a token, progress and Cancel", func(t *testing.T) {
		stopped := make(chan struct{})
		guarded := start(t, func(o *server.Options) {
			o.Token = "secret"
			o.Forecast = func() *cobra.Command {
				cmd := &cobra.Command{RunE: func(cmd *cobra.Command, _ []string) error {
					report, _ := job.HostOf(cmd.Context()).Console.Progress("training")
					report(forecast.Progress{Done: 2, Total: 5})
					<-cmd.Context().Done()
					close(stopped)
					return nil
				}}
				cmd.Flags().Int("horizon", 0, "")
				return cmd
			}
		})
		b.Go(t, guarded.URL)
		b.Do(t, chromedp.SendKeys(chromedp.CSS("#token input"), "wrong"+kb.Enter))
		drop(t, b, "sales.csv", sales)
		awaitText(t, b, "not the server's token")
		b.Do(t, chromedp.KeyEvent("secret"+kb.Enter))
		b.Press(t, "Forecast")
		awaitText(t, b, "Training: 40%")
		b.Press(t, "Cancel")
		<-stopped
		b.Await(t, `document.querySelector("#progress").hidden && document.querySelector("#problem").hidden`)
	})
}

// shellWords has a shell split a command.
func shellWords(t *testing.T, command string) []string {
	words := must(exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+command).Output())
	return strings.Split(strings.TrimSuffix(string(words), "\n"), "\n")
}
