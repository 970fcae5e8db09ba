package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
)

// A Morning is what the report of a nightly run shows.
type Morning struct {
	Source, Version, Config string
	Run                     int
	AsOf                    data.Time
	Series                  int // that were published
	Model, ModelAge         int // the run that trained it, and the steps since
	Rejected                bool

	Levels       []float64
	Widening     float64 // of the widest band
	Recent       Live    // over RecentNights
	RecentNights int
	Nights       []LiveNight
	Worst        []LiveSeries
	Fans         []chart.Fan
	Anomalies    []Anomaly
	AnomalyFans  []chart.Fan // of the first few

	Changes, Notes    []string
	SetAside          []data.SetAside
	New, Ended, Stale []string
}

// Live is how published forecasts fared. Without scores its figures are NaN.
type Live struct {
	Scores                  int
	MASE                    float64
	Coverage, FixedCoverage []float64 // [level]: of the published bands, and of the model's own
}

// A LiveNight is how the forecasts of one night's actuals fared.
type LiveNight struct {
	AsOf data.Time
	Live
}

// A LiveSeries is how the recent forecasts of one series fared.
type LiveSeries struct {
	ID string
	Live
}

// Page lays the report out.
func (m Morning) Page() Page {
	p := Page{
		Kicker: "Morning report", Title: m.Source, Subtitle: fmt.Sprintf("Run %d, with data up to %s", m.Run, m.AsOf),
		Summary: m.Changes[0], Cards: m.cards(), Footer: "Made by plume " + m.Version,
	}
	p.Verdict, p.Tone = m.verdict()
	if len(m.SetAside) > 0 {
		p.Sections = append(p.Sections, m.setAsideSection())
	}
	if len(m.Anomalies) > 0 {
		p.Sections = append(p.Sections, m.anomalySection())
	}
	if len(m.Nights) > 0 {
		p.Sections = append(p.Sections, m.liveSection())
	}
	p.Sections = append(p.Sections, m.seriesSection(), m.changesSection(), Section{Title: "Settings", Code: m.Config})
	return p
}

func (m Morning) widest() int { return len(m.Levels) - 1 }

// coverageTone warns of a band that misses twice as often as it should.
func (m Morning) coverageTone(live Live) Tone {
	if 1-live.Coverage[m.widest()] > 2*(1-m.Levels[m.widest()]/100) {
		return Warn
	}
	return ""
}

func (m Morning) verdict() (string, Tone) {
	text, tone := fmt.Sprintf("Published %s series", Count(m.Series)), Good
	if len(m.SetAside) > 0 {
		text += fmt.Sprintf(" and set aside %s", Count(len(m.SetAside)))
	}
	if len(m.SetAside) > 0 || m.Rejected || m.coverageTone(m.Recent) == Warn {
		tone = Warn
	}
	if m.Recent.Scores == 0 {
		return text + ". No forecast has met its actuals yet.", tone
	}
	return fmt.Sprintf("%s. The %s held %s of actuals over %s.", text, chart.BandName(m.Levels[m.widest()]), Percent(m.Recent.Coverage[m.widest()]), m.span()), tone
}

func (m Morning) span() string {
	if m.RecentNights <= 1 {
		return "the last night"
	}
	return fmt.Sprintf("the last %d nights", m.RecentNights)
}

func (m Morning) cards() []Card {
	band := chart.BandName(m.Levels[m.widest()])
	cards := []Card{
		{Label: "Model age", Value: Count(m.ModelAge), Note: fmt.Sprintf("steps since run %d trained it", m.Model)},
		{Label: "Widening", Value: "×" + fixed(m.Widening, 2), Note: "of the model's own " + band},
	}
	if m.Recent.Scores == 0 {
		return cards
	}
	return append([]Card{
		m.anomalyCard(),
		{
			Label: "In the " + band, Value: Percent(m.Recent.Coverage[m.widest()]), Tone: m.coverageTone(m.Recent),
			Note: Percent(m.Recent.FixedCoverage[m.widest()]) + " without adjustment",
		},
		{Label: "MASE", Value: Number(m.Recent.MASE), Note: "over " + m.span()},
	}, cards...)
}

func (m Morning) setAsideSection() Section {
	t := Table{Columns: []Column{{Name: "Series"}, {Name: "Reason"}}, Searchable: len(m.SetAside) > rowsShown}
	for _, aside := range m.SetAside {
		t.Rows = append(t.Rows, []Cell{Text(aside.ID), Text(aside.Reason)})
	}
	return Section{Title: "Set aside", Intro: "These series are not in the forecast. They return with the first run after their rows are mended.", Tables: []Table{t}}
}

// smoothing is the number of nights in each point of a live curve.
const smoothing = 7

func (m Morning) liveSection() Section {
	x, unit := make([]float64, len(m.Nights)), chart.Steps
	for i, night := range m.Nights {
		x[i], unit = chart.Position(night.AsOf)
	}
	style := chart.Solid
	if len(x) == 1 {
		style = chart.Dots
	}
	over := fmt.Sprintf("over the %d nights up to each", smoothing)
	coverage := chart.Chart{Title: "Coverage", Subtitle: over, X: chart.Axis{Unit: unit}, Y: chart.Axis{Unit: chart.Shares, Include: []float64{1}}, Wide: true}
	for i, level := range m.Levels {
		coverage.Lines = append(coverage.Lines,
			chart.Line{X: []float64{x[0], x[len(x)-1]}, Y: []float64{level / 100, level / 100}, Color: chart.Tint(chart.Color(i), 0.4), Style: chart.Thin},
			chart.Line{Label: chart.BandName(level), X: x, Y: m.curve(smoothing, func(l Live) float64 { return l.Coverage[i] }), Color: chart.Color(i), Style: style})
	}
	coverage.Lines = append(coverage.Lines, chart.Line{
		Label: chart.BandName(m.Levels[m.widest()]) + " without adjustment", X: x, Color: chart.Muted, Style: chart.Dashed,
		Y: m.curve(smoothing, func(l Live) float64 { return l.FixedCoverage[m.widest()] }),
	})
	mase := func(l Live) float64 { return l.MASE }
	miss := chart.Chart{Title: "Error", Subtitle: "MASE", X: chart.Axis{Unit: unit}, Y: chart.Axis{Include: []float64{0}}, Wide: true, Lines: []chart.Line{
		{Label: "each night", X: x, Y: m.curve(1, mase), Color: chart.Muted, Style: chart.Dots},
		{Label: over, X: x, Y: m.curve(smoothing, mase), Color: chart.Ink},
	}}
	return Section{
		Title: "Live coverage and error", Charts: []chart.Chart{coverage, miss},
		Intro: "Every published forecast, at every step of its horizon, against the actuals as they are known now.",
	}
}

// curve returns a figure's mean over the nights up to each, weighted by their scores.
func (m Morning) curve(nights int, figure func(Live) float64) []float64 {
	y := make([]float64, len(m.Nights))
	for i := range y {
		sum, weight := 0.0, 0.0
		for _, night := range m.Nights[max(i+1-nights, 0) : i+1] {
			if value := figure(night.Live); !math.IsNaN(value) {
				sum, weight = sum+value*float64(night.Scores), weight+float64(night.Scores)
			}
		}
		y[i] = sum / weight
	}
	return y
}

func (m Morning) seriesSection() Section {
	s := Section{Title: "Forecasts"}
	for _, fan := range m.Fans {
		s.Charts = append(s.Charts, fan.Chart())
	}
	if len(m.Worst) == 0 {
		return s
	}
	t := Table{Searchable: len(m.Worst) > rowsShown, Columns: []Column{
		{Name: "Series"},
		{Name: "MASE", Numeric: true, Help: "Mean absolute error, in units of the series' usual change over a season"},
		{Name: "Coverage", Numeric: true, Help: "Of the " + chart.BandName(m.Levels[m.widest()])},
	}}
	for _, series := range m.Worst {
		coverage := Value(series.Coverage[m.widest()], Percent)
		coverage.Tone = m.coverageTone(series.Live)
		t.Rows = append(t.Rows, []Cell{Text(series.ID), Value(series.MASE, Number), coverage})
	}
	s.Title, s.Tables = "The worst series", []Table{t}
	s.Intro = "By recent error, in which a night counts half after a week. The charts show the new forecasts of the first few."
	return s
}

func (m Morning) changesSection() Section {
	const named = 200
	s := Section{Title: "What changed", Notes: append([]string{}, m.Changes...)}
	for _, note := range m.Notes {
		s.Notes = append(s.Notes, "Note: "+note+".")
	}
	for i, ids := range [][]string{m.New, m.Ended, m.Stale} {
		list := strings.Join(ids[:min(len(ids), named)], ", ")
		if len(ids) > named {
			list += fmt.Sprintf(" and %s more, which the summary names", Count(len(ids)-named))
		}
		if len(ids) > 0 {
			s.Facts = append(s.Facts, Fact{[]string{"New series", "Ended series", "Stale series"}[i], list})
		}
	}
	return s
}
