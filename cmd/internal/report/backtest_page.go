package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// Limits that keep the page small enough to send. The CSV files have everything.
const (
	maxSeriesRows  = 20_000
	maxModelsDrawn = 8
)

// A Source says where a backtest came from, so that a reader can repeat it.
type Source struct {
	Data    string // the file's name
	Reading string // how it was read
	Config  string // in YAML
	Version string // of plume
}

// BacktestPage returns the report of a backtest.
func BacktestPage(r *eval.Result, source Source) Page {
	v, models := verdictOf(r), withBaseline(r)
	charts := newBacktestCharts(r)
	page := Page{
		Kicker:   "Backtest",
		Title:    source.Data,
		Subtitle: scope(r),
		Verdict:  v.headline,
		Summary:  strings.Join(v.details, " "),
		Tone:     v.tone,
		Cards:    cards(r, v.best),
		Footer:   strings.TrimSpace("Made with plume " + source.Version),
	}
	tables := []Table{Comparison(r), tableOf("Error", models, errorMeasures(r)), tableOf("Bands", models, bandMeasures(r))}
	for i := 0; i < len(tables) && len(r.Models) > 1; i++ {
		tables[i].Rows[slices.Index(r.Models, v.best)][0].Tone = Best
	}
	page.Sections = append([]Section{{
		Title: "Comparison",
		Intro: fmt.Sprintf("RMSE and Variance pool all values, so the largest series decide them. Coverage should be near %s. The ranking follows %s, in which every series counts alike; lower is better.",
			fixed(topLevel(r)/100, 2), scaledName(r)),
		Tables: tables,
		Notes:  caveats(r),
	}}, charts.sections()...)
	page.Sections = append(page.Sections, seriesSection(r, v.best), sourceSection(r, source))
	return page
}

func scope(r *eval.Result) string {
	first := r.Models[0]
	parts := []string{plural(len(r.Models), "model", "models"), Count(first.Scored) + " series"}
	if !r.Reconstruct {
		parts = append(parts, ahead(r), plural(len(r.Folds), "cutoff", "cutoffs"))
	}
	return strings.Join(append(parts, plural(first.Overall.Points, "value", "values")+" scored"), " · ")
}

func cards(r *eval.Result, best *eval.Evaluation) []Card {
	s, top := best.Overall, len(r.Levels)-1
	errorNote := "of the actual total"
	if typical := medianWAPE(best); best.Scored > 1 && !math.IsNaN(typical) {
		errorNote += "; " + Percent(typical/100) + " for the typical series"
	}
	held := coverageCell(s, top)
	cards := []Card{
		{Label: "Error", Value: Percent(s.WAPE / 100), Note: errorNote},
		{Label: "Bias", Value: SignedPercent(s.Bias / 100), Note: "over or under the actual total"},
		{Label: "Band held", Value: held.Text, Tone: held.Tone, Note: "of values; it promises " + levelName(r.Levels[top]) + "%"},
	}
	if g := best.Gain; !math.IsNaN(g.Share) {
		note := "of the error of " + baselineRule(r)
		if best.Scored > 1 {
			note += "; better on " + fixed(100*g.Wins, 0) + "% of series"
		}
		cards = append(cards, Card{Label: "Error saved", Value: Percent(g.Share), Tone: gainTone(g), Note: note})
	}
	return cards
}

func medianWAPE(e *eval.Evaluation) float64 {
	var values []float64
	for _, s := range e.BySeries {
		if !math.IsNaN(s.WAPE) {
			values = append(values, s.WAPE)
		}
	}
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// scoredSeries returns the positions in the panel of the series that a model was scored on.
func scoredSeries(e *eval.Evaluation) []int {
	var scored []int
	for i, s := range e.BySeries {
		if s.Points > 0 {
			scored = append(scored, i)
		}
	}
	return scored
}

func seriesSection(r *eval.Result, best *eval.Evaluation) Section {
	section := Section{
		Title: "Series",
		Intro: fmt.Sprintf("How %s did on each series, largest first, then the %s of each model. Click a heading to sort.", modelName(best), scaledName(r)),
	}
	scored := scoredSeries(best)
	slices.SortStableFunc(scored, func(a, b int) int { return cmp.Compare(best.BySeries[b].Size, best.BySeries[a].Size) })
	if len(scored) > maxSeriesRows {
		section.Notes = []string{fmt.Sprintf("These are the %s largest of %s series; metrics.csv has them all.", Count(maxSeriesRows), Count(len(scored)))}
		scored = scored[:maxSeriesRows]
	}
	t := Table{Searchable: len(scored) > 1, Columns: []Column{
		{Name: "Series"},
		{Name: "Mean size", Numeric: true, Help: "Mean absolute actual value"},
		{Name: "Error", Numeric: true, Help: "WAPE"},
		{Name: "Bias", Numeric: true},
		{Name: "Band held", Numeric: true, Help: "Coverage of the " + chart.BandName(topLevel(r))},
	}}
	models := drawnModels(r)
	for _, e := range models {
		t.Columns = append(t.Columns, Column{Name: e.Label, Numeric: true, Help: scaledName(r)})
	}
	for _, i := range scored {
		s := best.BySeries[i]
		row := []Cell{
			Text(r.Panel.Series[i].ID), Value(s.Size, Number), Value(s.WAPE/100, Percent), Value(s.Bias/100, SignedPercent),
			coverageCell(s, len(r.Levels)-1),
		}
		for _, e := range models {
			row = append(row, Value(r.ScaledError(e.BySeries[i]), threeDecimals))
		}
		t.Rows = append(t.Rows, row)
	}
	section.Tables = []Table{t}
	return section
}

// drawnModels returns the best few models, in the order given.
func drawnModels(r *eval.Result) []*eval.Evaluation {
	ranking := r.Ranking()
	return slices.DeleteFunc(slices.Clone(r.Models), func(e *eval.Evaluation) bool { return slices.Index(ranking, e) >= maxModelsDrawn })
}

func sourceSection(r *eval.Result, source Source) Section {
	section := Section{
		Title: "How this was made",
		Intro: strings.Join(method(r), " "),
		Facts: []Fact{{"Data", cmp.Or(source.Reading, source.Data)}, {"Fingerprint", r.Panel.Fingerprint()}},
		Code:  source.Config,
	}
	for _, e := range r.Models {
		if m := e.Model; m.Kind.Network() && len(e.Curves) > 0 {
			length := plural(m.Steps, "training step", "training steps")
			if m.Epochs > 0 {
				length = plural(m.Epochs, "epoch", "epochs")
			}
			recipe := fmt.Sprintf("%s of %s; %s units, window of %d, %s.", plural(len(m.Dropout), "member", "members"), strings.ToUpper(string(m.Kind)),
				strings.Trim(fmt.Sprint(m.Hidden), "[]"), m.Window, length)
			section.Facts = append(section.Facts, Fact{e.Label, strings.Join(append([]string{recipe}, e.Notes...), " ")})
		}
	}
	return section
}
