package report_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Names that must stay text.
const (
	japanese = "東京本店・おにぎり"
	script   = `<script>alert("x")</script>`
	formula  = "=1+1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// panelOf returns rising series of rising size. The first is the easiest to forecast.
func panelOf(ids ...string) data.Panel {
	panel := data.Panel{Frequency: must(data.ParseFrequency("D"))}
	timeline, random := must(data.NewTimeline(data.Date(2024, 1, 1), panel.Frequency)), rand.New(rand.NewPCG(1, 1))
	for i, id := range ids {
		values := make([]float64, 56)
		for t := range values {
			values[t] = float64(i+1)*(100+float64(t)) + 2*float64(i)*random.NormFloat64()
		}
		panel.Series = append(panel.Series, data.Series{ID: id, Timeline: timeline, Values: values})
	}
	return panel
}

func compare(t testing.TB, panel data.Panel, horizon int, kinds ...forecast.Kind) *eval.Result {
	t.Helper()
	var b eval.Backtest
	for _, kind := range kinds {
		b.Models = append(b.Models, eval.Candidate{Model: forecast.Model{Kind: kind, Horizon: horizon, Hidden: []int{8}, Steps: 10, Batch: 16, Passes: new(4)}})
	}
	return must(b.Run(t.Context(), panel))
}

func backtest(t testing.TB, ids ...string) *eval.Result {
	t.Helper()
	return compare(t, panelOf(ids...), 7, forecast.LSTM, forecast.Polynomial, forecast.SeasonalNaive)
}

func html(t testing.TB, page report.Page) string {
	t.Helper()
	var b strings.Builder
	if err := page.WriteHTML(&b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func rowsOf(t *testing.T, write func(io.Writer, *eval.Result) error, r *eval.Result) [][]string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, r); err != nil {
		t.Fatal(err)
	}
	return must(csv.NewReader(strings.NewReader(b.String())).ReadAll())
}

func TestSummaryOpensWithTheComparison(t *testing.T) {
	row := ` \|( \d+\.\d{4} \|){3}\n`
	want := regexp.MustCompile(`^\| Dropout list \| RMSE \| Variance \| Coverage \|\n\|---\|---\|---\|---\|\n` +
		`\| [\d,]+%` + row + `\| polynomial` + row + `\| seasonal-naive` + row + `\n[^|]+$`)
	if got := report.Summary(backtest(t, "a", "b")); !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestVerdicts(t *testing.T) {
	rising, weekly, flat := panelOf("a", "b"), panelOf("a"), panelOf("a")
	for i := range weekly.Series[0].Values {
		weekly.Series[0].Values[i], flat.Series[0].Values[i] = float64(100+50*(i%7)+i%2), 0
	}
	for want, r := range map[string]*eval.Result{
		`^The polynomial model did best: it was off by \d\.\d%, a real improvement on simply repeating the last week\.$`: compare(t, rising, 7, forecast.Naive, forecast.Polynomial),
		`^No model beat simply repeating the last week, which was off by 0\.4%`:                                          compare(t, weekly, 7, forecast.Polynomial, forecast.SeasonalNaive),
		`^The naive model was off by .*%, which is no better than simply`:                                                compare(t, weekly, 7, forecast.Naive),
		`^The naive model was off by 0 on average\.$`:                                                                    compare(t, flat, 1, forecast.Naive),
	} {
		page := report.BacktestPage(r, report.Source{})
		if !regexp.MustCompile(want).MatchString(page.Verdict) {
			t.Errorf("got %q, want %s", page.Verdict, want)
		}
		if shown := regexp.MustCompile(`data-v=NaN|(?s)<script>.*`).ReplaceAllString(html(t, page), ""); strings.Contains(shown, "NaN") || strings.Contains(shown, "%!") {
			t.Errorf("%q: the page shows a NaN or a bad verb", page.Verdict)
		}
	}
}

func TestMetricsCannotRunInASpreadsheet(t *testing.T) {
	r := backtest(t, formula, "@SUM(A1)", script)
	r.Models[0].Label = "+mine"
	var ids []string
	for _, row := range rowsOf(t, report.WriteMetrics, r)[1:] {
		if row[0] == "'+mine" && row[2] == "mase" {
			ids = append(ids, row[1])
		}
	}
	if want := []string{"", "'=1+1", "'@SUM(A1)", script}; !slices.Equal(ids, want) {
		t.Errorf("got the ids %q, want %q", ids, want)
	}
}

// checkRMSE works out each model's RMSE again from backtest.csv.
func checkRMSE(t *testing.T, r *eval.Result) {
	t.Helper()
	rows := rowsOf(t, report.WriteBacktest, r)
	for _, e := range r.Models {
		column := slices.Index(rows[0], e.Label)
		var squares, n float64
		for _, row := range rows[1:] {
			if row[column] != "" {
				squares += math.Pow(must(strconv.ParseFloat(row[column], 64))-must(strconv.ParseFloat(row[3], 64)), 2)
				n++
			}
		}
		if got := math.Sqrt(squares / n); int(n) != e.Overall.Points || math.Abs(got/e.Overall.RMSE-1) > 1e-12 {
			t.Errorf("%s: %g rows give RMSE %g, want %d and %g", e.Label, n, got, e.Overall.Points, e.Overall.RMSE)
		}
	}
}

func TestBacktestFileAgreesWithTheScores(t *testing.T) {
	checkRMSE(t, backtest(t, "a", "b"))

	var windows eval.Backtest
	for _, window := range []int{2, 4} {
		windows.Models = append(windows.Models, eval.Candidate{Model: forecast.Model{Task: forecast.TaskReconstruct, Window: window, Hidden: []int{8}, Steps: 5}})
	}
	r := must(windows.Run(t.Context(), panelOf("a", "b")))
	checkRMSE(t, r)
	if page := html(t, report.BacktestPage(r, report.Source{})); !strings.Contains(page, "(window 4)") {
		t.Error("the page does not tell the two autoencoders apart")
	}
}

func manySeries(t testing.TB) *eval.Result {
	ids := make([]string, 10_000)
	for i := range ids {
		ids[i] = fmt.Sprintf("distribution centre %d/article %06d", i%40, i)
	}
	r := compare(t, panelOf(ids...), 14, forecast.Naive, forecast.SeasonalNaive)
	r.Models = slices.Repeat(r.Models, 4) // as many columns and charts as a page ever has
	return r
}

func TestPageOfTenThousandSeriesIsSmall(t *testing.T) {
	page := html(t, report.BacktestPage(manySeries(t), report.Source{}))
	t.Logf("%.1f MB", float64(len(page))/1e6)
	if len(page) >= 10e6 || strings.Count(page, "<td>distribution centre") != 10_000 {
		t.Errorf("the page has %d bytes and %d series", len(page), strings.Count(page, "<td>distribution centre"))
	}
}

func BenchmarkPageOfTenThousandSeries(b *testing.B) {
	r := manySeries(b)
	for b.Loop() {
		html(b, report.BacktestPage(r, report.Source{}))
	}
}
