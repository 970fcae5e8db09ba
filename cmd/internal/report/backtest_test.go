package report_test

import (
	"cmp"
	"context"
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

	"gonum.org/v1/gonum/stat"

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
	b := eval.Backtest{Folds: min(5, 40/horizon)}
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

func rowsOf(t *testing.T, write func(io.Writer, data.Format, *eval.Result) error, r *eval.Result) [][]string {
	t.Helper()
	var b strings.Builder
	if err := write(&b, data.CSV, r); err != nil {
		t.Fatal(err)
	}
	return must(csv.NewReader(strings.NewReader(b.String())).ReadAll())
}

func TestSummaryOpensWithTheComparison(t *testing.T) {
	row := ` \|( \d+\.\d{4} \|){3}\n`
	want := regexp.MustCompile(`^\| Dropout list \| RMSE \| Variance \| Coverage \|\n\|---\|---\|---\|---\|\n` +
		`\| [\d,]+%` + row + `\| polynomial` + row + `\| seasonal-naive` + row + `(\| [a-z-]+` + row + `)?\n[^|]+$`)
	if got := report.Summary(backtest(t, "a", "b")); !want.MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

// oracle is a model that knows the truth, and misses it by a factor and some noise of sd 1.
type oracle struct {
	panel      data.Panel
	factor, sd float64
}

func (o oracle) Predict(_ context.Context, past data.Panel) (forecasts []forecast.Forecast, _ error) {
	for i, s := range past.Series {
		random, mean := rand.New(rand.NewPCG(uint64(i), uint64(len(s.Values)))), make([]float64, 7)
		for step := range mean {
			mean[step] = o.factor*o.panel.Series[i].Values[len(s.Values)+step] + random.NormFloat64()
		}
		forecasts = append(forecasts, forecast.New(s, mean, slices.Repeat([]float64{o.sd}, 7)))
	}
	return forecasts, nil
}

// randomPanel returns 20 series of independent draws.
func randomPanel(draw func(*rand.Rand) float64) data.Panel {
	panel, random := panelOf(strings.Split("abcdefghijklmnopqrst", "")...), rand.New(rand.NewPCG(2, 2))
	for _, s := range panel.Series {
		for step := range s.Values {
			s.Values[step] = draw(random)
		}
	}
	return panel
}

func TestVerdicts(t *testing.T) {
	weekly, flat := panelOf("a"), panelOf("a")
	for i := range weekly.Series[0].Values {
		weekly.Series[0].Values[i], flat.Series[0].Values[i] = float64(100+50*(i%7)+i%2), 0
	}
	noisy := randomPanel(func(r *rand.Rand) float64 { return 100 + 30*r.NormFloat64() })
	slow := randomPanel(func(r *rand.Rand) float64 { return float64(r.IntN(5) / 4) })
	knowing := func(folds int, factor, sd float64) *eval.Result {
		b := eval.Backtest{Horizon: 7, Folds: folds, Models: []eval.Candidate{{Name: "mine", Fitter: eval.Fitted(oracle{noisy, factor, sd})}}}
		return must(b.Run(t.Context(), noisy))
	}
	networks := func(other forecast.Model) *eval.Result {
		first := forecast.Model{Horizon: 7, Hidden: []int{8}, Steps: 2, Batch: 16, Passes: new(2), Dropout: []float64{0.1}}
		second := first
		second.Kind, second.Dropout = other.Kind, other.Dropout
		return must(eval.Backtest{Folds: 1, Models: []eval.Candidate{{Model: first}, {Model: second}}}.Run(t.Context(), noisy))
	}
	for want, r := range map[string]*eval.Result{
		`^“mine” has 9\d\.\d% less error than [a-z ]+, a real improvement\.\n`:                 knowing(5, 1, 1),
		`, and won on 100% of series\.\n.* 3 cutoffs are too few`:                              knowing(3, 1, 1),
		`a real improvement\. But it ran 10\.0% too low, and its 95% band is too narrow\.\n`:   knowing(5, 0.9, 1),
		`a real improvement\. But its 95% band is too wide\.\n`:                                knowing(5, 1, 3),
		`^“mine” did worse than .*% more error\. Also, it ran 100\.0% too high`:                knowing(5, 2, 1),
		`^No model beat [a-z ]+, the best of the simple rules\.`:                               compare(t, weekly, 7, forecast.Polynomial, forecast.SeasonalNaive),
		`^Repeating the last value is the best .*\n.*Error means MAE`:                          compare(t, flat, 1, forecast.Naive),
		`^plume .*\n.*more than 100% is usual.*Error means RMSSE`:                              compare(t, slow, 14, forecast.LSTM),
		`^plume \(\w+\) .*\n.* than the runner-up, plume \(`:                                   networks(forecast.Model{Kind: forecast.GRU, Dropout: []float64{0.1}}),
		`^The dropout list \d0% .*\n.* than the runner-up, the dropout list \d0%, and won on `: networks(forecast.Model{Dropout: []float64{0.5}}),
	} {
		page := report.BacktestPage(r, report.Source{})
		if got := page.Verdict + "\n" + fmt.Sprint(page.Points); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("got %q, want %s", got, want)
		}
		if shown := regexp.MustCompile(`data-v=NaN|data-chart="[^"]*"|(?s)<script>.*`).ReplaceAllString(html(t, page), ""); strings.Contains(shown, "NaN") || strings.Contains(shown, "%!") {
			t.Errorf("%q: the page shows a NaN or a bad verb", page.Verdict)
		}
	}
}

func section(page report.Page, link string) report.Section {
	return page.Sections[slices.IndexFunc(page.Sections, func(s report.Section) bool { return cmp.Or(s.Link, s.Title) == link })]
}

func column(t report.Table, name string) (values []float64) {
	c := slices.IndexFunc(t.Columns, func(c report.Column) bool { return c.Name == name })
	for _, row := range t.Rows {
		values = append(values, row[c].Value)
	}
	return values
}

func TestChartsAndCardsAgreeWithTables(t *testing.T) {
	r := compare(t, randomPanel(func(r *rand.Rand) float64 { return float64(r.IntN(5) / 4) }), 7, forecast.LSTM, forecast.Polynomial, forecast.Naive)
	page := report.BacktestPage(r, report.Source{})
	tables := section(page, "Comparison").Tables
	for i, by := range []string{"RMSE", "RMSSE", "Calibration error"} {
		values := column(tables[i], by)
		for row, value := range values {
			if marked := tables[i].Rows[row][0].Tone == report.Best; marked != (value == slices.Min(values)) {
				t.Errorf("%s of %v in row %d: marked best is %v", by, values, row, marked)
			}
		}
	}
	rmsse := column(tables[1], "RMSSE")
	if got, want := page.Cards[0].Value+" "+page.Cards[1].Value, fmt.Sprintf("%.3f %s", rmsse[0], report.Percent(1-rmsse[0]/rmsse[slices.Index(r.Models, r.Baseline)])); got != want {
		t.Errorf("the error and the error saved are %s, want %s", got, want)
	}
	for m, line := range section(page, "By step").Charts[0].Lines {
		if mean := stat.Mean(line.Y, nil); math.Abs(mean-rmsse[m]) > 1e-9 || line.Pattern != m {
			t.Errorf("%s: the chart averages %v in pattern %d, and the table has %v", line.Label, mean, line.Pattern, rmsse[m])
		}
	}
	bands := section(page, "Bands").Charts
	for m, fair := range column(tables[2], "Fair 80%") {
		curve, dots := bands[0].Lines[1+2*m], bands[0].Lines[2+2*m]
		if dots.Y[0] != fair || math.Abs(r.Models[m].PIT.Central(8)-fair) > 0.005 || curve.Y[slices.Index(curve.X, 0.8)] != fair {
			t.Errorf("%s: the dot is at %v, the PIT has %v and the table %v", curve.Label, dots.Y[0], r.Models[m].PIT.Central(8), fair)
		}
		if own := bands[1+m]; !slices.Equal(own.Y.Include, bands[1].Y.Include) || slices.Max(own.Bands[0].Hi) > slices.Max(own.Y.Include) {
			t.Errorf("%s: the histogram has a scale of its own", own.Title)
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
	r := must(eval.Backtest{Folds: 1, Models: []eval.Candidate{{Model: forecast.Model{Kind: forecast.Naive, Horizon: 42}}}}.Run(t.Context(), panelOf(ids...)))
	r.Models = slices.Repeat(r.Models, 8)[:8] // as many columns and charts as a page ever has
	return r
}

func TestPageOfTenThousandSeriesIsSmall(t *testing.T) {
	page := html(t, report.BacktestPage(manySeries(t), report.Source{}))
	t.Logf("%.1f MB", float64(len(page))/1e6)
	if len(page) >= 10e6 || strings.Count(page, " data-chart=") != 10_000 {
		t.Errorf("the page has %d bytes and %d series", len(page), strings.Count(page, " data-chart="))
	}
}

func BenchmarkPageOfTenThousandSeries(b *testing.B) {
	r := manySeries(b)
	for b.Loop() {
		html(b, report.BacktestPage(r, report.Source{}))
	}
}

func TestThePageIsForAReaderUnlessItComparesDropoutLists(t *testing.T) {
	r := backtest(t, "a", "b")
	first := section(report.BacktestPage(r, report.Source{}), "Comparison").Tables[0]
	if got := first.Columns[0].Name + " " + first.Rows[0][0].Text + " " + first.Rows[0][1].Text; got != "Model plume "+report.Number(r.Models[0].Overall.RMSE) {
		t.Errorf("the first table starts %q", got)
	}
	other := *r.Models[0]
	other.Label, other.Model.Dropout = "50%", []float64{0.5}
	r.Models = append(r.Models, &other)
	if first = section(report.BacktestPage(r, report.Source{}), "Comparison").Tables[0]; first.Columns[0].Name != "Dropout list" || first.Rows[0][0].Text != r.Models[0].Label {
		t.Errorf("with two lists, the first table is %v", first)
	}
}

// The precise model's bands are far too wide, yet so narrow beside the other's that they win by MSIS.
func TestTheBestCalibratedModelIsNamed(t *testing.T) {
	panel := randomPanel(func(r *rand.Rand) float64 { return 100 + 30*r.NormFloat64() })
	r := must(eval.Backtest{Horizon: 7, Folds: 5, Models: []eval.Candidate{
		{Name: "precise", Fitter: eval.Fitted(oracle{panel, 1, 3})}, {Name: "honest", Fitter: eval.Fitted(honest{})},
	}}.Run(t.Context(), panel))
	page := report.BacktestPage(r, report.Source{})
	table := section(page, "Comparison").Tables[2]
	// A central band of p, three times too wide, holds 2Φ(3·Φ⁻¹((1+p)/2)) − 1.
	var want float64
	for p := 0.1; p < 0.95; p += 0.1 {
		want += (math.Erf(3*math.Erfinv(p)) - p) / 9
	}
	if got := column(table, "Calibration error"); math.Abs(got[0]-want) > 0.02 || got[1] > 0.03 || table.Rows[1][0].Tone != report.Best || table.Rows[0][0].Tone != "" {
		t.Errorf("the calibration errors are %v, want %v and about 0, with the second marked", got, want)
	}
	if intro := section(page, "Bands").Intro; !strings.HasPrefix(intro, "“honest” is the best calibrated") {
		t.Error(intro)
	}
}

// honest knows the distribution of the draws, and no more.
type honest struct{}

func (honest) Predict(_ context.Context, past data.Panel) (forecasts []forecast.Forecast, _ error) {
	for _, s := range past.Series {
		forecasts = append(forecasts, forecast.New(s, slices.Repeat([]float64{100}, 7), slices.Repeat([]float64{30}, 7)))
	}
	return forecasts, nil
}
