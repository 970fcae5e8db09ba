package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// maxSeriesRows keeps the page small enough to open. The CSV files have everything.
const maxSeriesRows = 20_000

// A Source says where a backtest came from, so that a reader can repeat it.
type Source struct {
	Data    string // the file's name
	Reading string // how it was read
	Config  string // in YAML
	Version string // of plume
}

// BacktestPage returns the report of a backtest.
func BacktestPage(r *eval.Result, source Source) Page {
	b := newBacktest(r)
	b.plain = !b.comparesDropoutLists()
	v := b.verdict()
	page := Page{
		Kicker:   "Backtest",
		Title:    source.Data,
		Subtitle: b.scope(),
		Verdict:  v.headline,
		Points:   v.points,
		Tone:     v.tone,
		Cards:    b.cards(),
		Footer:   strings.TrimSpace("Made with plume " + source.Version),
		Sections: []Section{b.comparisonSection()},
	}
	if tables := b.segmentTables(); len(tables) > 0 {
		page.Sections = append(page.Sections, Section{
			Title: "Segments", Tables: tables, Facts: b.segmentDefinitions(),
			Intro: fmt.Sprintf("How %s did on each part of the data. Size and sales are judged from each series' history before its first cutoff.", b.name(b.subject)),
		})
	}
	if tables := b.outputTables(); tables != nil {
		page.Sections = append(page.Sections, Section{Title: "Totals and quantiles", Tables: tables})
	}
	page.Sections = slices.Concat(page.Sections, b.chartSections(), []Section{b.seriesSection(), b.sourceSection(source)})
	return page
}

func (b backtest) scope() string {
	parts := []string{plural(len(b.Models), "model", "models"), Count(b.subject.Scored) + " series"}
	if !b.Reconstruct {
		parts = append(parts, b.ahead(), plural(len(b.Folds), "cutoff", "cutoffs"))
	}
	return strings.Join(append(parts, plural(b.subject.Overall.Points, "value", "values")+" scored"), " · ")
}

func (b backtest) cards() []Card {
	e, s := b.subject, b.subject.Overall
	cards := []Card{{Label: "Error", Value: b.errorCell(s).Text, Note: string(b.Measure)}}
	if g := e.Gain; !math.IsNaN(g.Share) {
		cards[0].Note += "; " + b.errorCell(b.Baseline.Overall).Text + " for the best simple rule"
		note := fmt.Sprintf("of the %s of %s", b.Measure, b.name(b.Baseline))
		if e.Scored > 1 {
			note += "; better on " + wholePercent(g.Wins) + " of series"
		}
		cards = append(cards, Card{Label: "Error saved", Value: Percent(g.Share), Tone: gainTone(g), Note: note})
	}
	missNote := "of the actual total (WAPE)"
	if typical := medianWAPE(e); e.Scored > 1 && !math.IsNaN(typical) {
		missNote += "; " + Percent(typical/100) + " for the typical series"
	}
	bias, held := biasCell(s), b.coverageCell(s)
	heldNote := "of values; it promises " + levelName(b.topLevel()) + "%"
	if top := s.Bands[len(s.Bands)-1]; onBounds(top) {
		heldNote += "; " + Percent(top.Fair) + " with those on a bound counted in part"
	}
	return append(cards,
		Card{Label: "Off by", Value: wapeCell(s).Text, Note: missNote},
		Card{Label: "Bias", Value: bias.Text, Tone: bias.Tone, Note: "over or under the actual total"},
		Card{Label: "Band held", Value: held.Text, Tone: held.Tone, Note: heldNote})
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

// colours says what the tones of [biasCell], [heldCell] and [gainTone] mean.
const colours = "In every table, green is a gain that is more than noise. Red is a loss that is more than noise, or a band that misses clearly more often than it promises. " +
	"Amber is a bias of 5% or more, or a band that is clearly wider than it needs to be."

func (b backtest) comparisonSection() Section {
	intro := fmt.Sprintf("Every model is scored on the same values. The verdict follows %s, in the second table; lower is better.", b.Measure)
	first := Comparison(b.Result)
	if b.plain {
		first = b.modelTable("", b.overviewColumns())
	}
	return Section{Title: "Comparison", Intro: intro, Notes: append([]string{colours}, b.caveats()...), Tables: []Table{
		first.markBest("RMSE"),
		b.modelTable("Error", b.errorColumns()).markBest(string(b.Measure)),
		b.modelTable("Bands", append(b.bandColumns(), calibrationColumn())).markBest(calibrationName),
	}}
}

func (b backtest) seriesSection() Section {
	section := Section{
		Title: "Series",
		Intro: fmt.Sprintf("How %s did on each series, largest first, then the %s of each model. Click a row for its chart, or a heading to sort. In the search field, Enter opens the first match.", b.name(b.subject), b.Measure),
	}
	scored := scoredSeries(b.subject)
	slices.SortStableFunc(scored, func(i, j int) int { return cmp.Compare(b.Histories[j].Size, b.Histories[i].Size) })
	if len(scored) > maxSeriesRows {
		section.Notes = []string{fmt.Sprintf("These are the %s largest of %s series; metrics.csv has them all, and --series charts any.", Count(maxSeriesRows), Count(len(scored)))}
		scored = scored[:maxSeriesRows]
	}
	t := Table{Searchable: len(scored) > 1, Columns: []Column{
		{Name: "Series"},
		{Name: "Mean size", Numeric: true, Help: "mean absolute value before the first cutoff"},
		{Name: "WAPE", Numeric: true, Help: wapeHelp},
		{Name: "Bias", Numeric: true, Help: biasHelp},
		{Name: "Band held", Numeric: true, Help: "coverage of the " + chart.BandName(b.topLevel())},
	}}
	t.Charts = b.rowCharts(scored, len(t.Columns)-1)
	for _, e := range b.drawn {
		t.Columns = append(t.Columns, Column{Name: b.title(e), Numeric: true})
	}
	for _, i := range scored {
		s := b.subject.BySeries[i]
		row := []Cell{Text(b.Panel.Series[i].ID), Value(b.Histories[i].Size, Number), wapeCell(s), Value(s.Bias/100, SignedPercent), b.coverageCell(s)}
		for _, e := range b.drawn {
			row = append(row, b.errorCell(e.BySeries[i]))
		}
		t.Rows = append(t.Rows, row)
	}
	if slices.ContainsFunc(scored, b.isSlowSeller) {
		section.Notes = append(section.Notes, slowSellers)
	}
	section.Tables = []Table{t}
	return section
}

func (b backtest) sourceSection(source Source) Section {
	section := Section{
		Title: "How this was made", Link: "Method",
		Intro: strings.Join(b.method(), " "),
		Facts: []Fact{{"Data", cmp.Or(source.Reading, source.Data)}, {"Fingerprint", b.Panel.Fingerprint()}},
		Code:  source.Config,
	}
	for _, e := range those(b.Models, isNetwork) {
		section.Facts = append(section.Facts, Fact{b.title(e), strings.Join(append([]string{recipe(e)}, e.Notes...), " ")})
	}
	return section
}

// recipe describes a network as its last fit had it.
func recipe(e *eval.Evaluation) string {
	m := e.Model
	members := plural(len(m.Dropout), "member", "members") + " of " + strings.ToUpper(string(m.Kind))
	length := plural(m.Steps, "training step", "training steps")
	if m.Epochs > 0 {
		length = plural(m.Epochs, "epoch", "epochs")
	}
	switch {
	case m.Network == forecast.AnalogNetwork && len(e.Curves) == 0:
		return "The analog network as it was pretrained: " + members + "."
	case m.Network == forecast.AnalogNetwork:
		return fmt.Sprintf("The pretrained analog network, tuned on the data: %s, %s.", members, length)
	case len(e.Curves) == 0:
		return "No network was trained."
	}
	return fmt.Sprintf("%s; %s units, window of %d, %s.", members, strings.Trim(fmt.Sprint(m.Hidden), "[]"), m.Window, length)
}
