package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/eval/monitor"
)

// MorningKicker is near the start of every morning report.
const MorningKicker = "Morning report"

// A Morning is what the report of a nightly attempt shows.
type Morning struct {
	Source, Version string
	Now             time.Time // of the attempt
	Failure         string    // why it failed, if it did
	NothingNew      bool

	Run record.Run // the last one stored; the zero value is none

	Recent       monitor.Tally // over RecentNights
	RecentNights int
	Nights       []monitor.Night
	Worst        []*monitor.Account

	Viewer *Viewer // of the published forecasts

	// The first few of the worst series, of those to look at, and of the anomalies.
	Fans, LookAtFans, AnomalyFans []chart.Fan
}

// Page lays the report out.
func (m Morning) Page() Page {
	p := Page{Kicker: MorningKicker, Title: m.Source, Footer: "Made by plume " + m.Version}
	if m.verdict(&p); m.Run.Run == 0 {
		return p
	}
	if m.Failure == "" {
		p.Subtitle, p.Cards = fmt.Sprintf("Run %d, with data up to %s", m.Run.Run, m.Run.AsOf), m.cards()
	}
	if len(m.Run.LookAt) > 0 {
		p.Sections = append(p.Sections, m.lookAtSection())
	}
	if len(m.Run.Anomalies) > 0 {
		p.Sections = append(p.Sections, m.anomalySection())
	}
	if m.Viewer != nil {
		p.Sections = append(p.Sections, Section{Title: "The forecast", Viewer: m.Viewer})
	}
	if len(m.Nights) > 0 {
		p.Sections = append(p.Sections, m.liveSection())
	}
	if len(m.Run.Outputs) > 0 {
		p.Sections = append(p.Sections, m.outputSection())
	}
	if len(m.Fans) > 0 {
		p.Sections = append(p.Sections, m.seriesSection())
	}
	if notes := m.notesSection(); len(notes.Notes)+len(notes.Facts) > 0 {
		p.Sections = append(p.Sections, notes)
	}
	p.Sections = append(p.Sections, Section{Title: "Settings", Code: m.Run.Config})
	for i := 0; m.Failure != "" && i < len(p.Sections); i++ {
		s := &p.Sections[i]
		s.Link, s.Title = s.Title, fmt.Sprintf("%s (run %d, with data up to %s)", s.Title, m.Run.Run, m.Run.AsOf)
	}
	return p
}

// widest returns the level of the widest band.
func (m Morning) widest() float64 { return m.Run.Bands[len(m.Run.Bands)-1].Level }

func coverageTone(band monitor.BandTally) Tone {
	if band.Unreliable() {
		return Warn
	}
	return ""
}

func lastNights(n int) string {
	if n <= 1 {
		return "the last night"
	}
	return fmt.Sprintf("the last %d nights", n)
}

// week is the number of nights in each of the cards' errors, and in each point of a live curve.
const week = 7

func (m Morning) cards() []Card {
	age := Card{Label: "Model age", Value: Count(m.Run.ModelAge), Note: fmt.Sprintf("steps since run %d trained it", m.Run.Model)}
	if m.Recent.Scores == 0 {
		return []Card{age}
	}
	band, split := m.Recent.Band(m.widest()), max(len(m.Nights)-week, 0)
	now, before := monitor.ErrorsOf(m.Nights[split:]), monitor.ErrorsOf(m.Nights[max(split-week, 0):split])
	note := func(earlier string) string {
		if before.Scores == 0 {
			return "over " + lastNights(len(m.Nights)-split)
		}
		return fmt.Sprintf("over %s; %s over the %d before", lastNights(week), earlier, min(split, week))
	}
	return []Card{
		{Label: "Error (WAPE)", Value: Percent(now.WAPE()), Note: note(Percent(before.WAPE()))},
		{Label: "Bias (+ is too high)", Value: SignedPercent(now.Bias()), Note: note(SignedPercent(before.Bias()))},
		{Label: "In the " + chart.BandName(m.widest()), Value: Percent(band.Coverage()), Tone: coverageTone(band), Note: "over " + lastNights(m.RecentNights)},
		m.anomalyCard(), age,
	}
}

func (m Morning) lookAtSection() Section {
	s := Section{Title: "Series to look at"}
	t, named := Table{Columns: []Column{{Name: "Series"}, {Name: "Published"}, {Name: "Why"}}}, map[string]bool{}
	add := func(remarks []record.Remark, published string) {
		for _, r := range remarks {
			if !named[r.ID] {
				t.Rows, named[r.ID] = append(t.Rows, []Cell{Text(r.ID), Text(published), Text(r.Reason)}), true
			}
		}
	}
	add(m.Run.SetAside, "no, set aside")
	for _, id := range m.Run.Ended {
		add([]record.Remark{{ID: id, Reason: "it is gone from the file"}}, "no")
	}
	add(m.Run.LookAt, "yes")
	if len(m.Run.SetAside) > 0 {
		s.Intro = "A series that is set aside returns with the first run after its rows are mended."
	}
	t.Searchable = len(t.Rows) > rowsShown
	s.Tables, s.Charts = []Table{t}, chartsOf(m.LookAtFans)
	return s
}

func chartsOf(fans []chart.Fan) (charts []chart.Chart) {
	for _, fan := range fans {
		charts = append(charts, fan.Chart())
	}
	return charts
}

func (m Morning) liveSection() Section {
	x, unit := make([]float64, len(m.Nights)), chart.Steps
	for i, night := range m.Nights {
		x[i], unit = chart.Position(night.AsOf)
	}
	style := chart.Solid
	if len(x) == 1 {
		style = chart.Dots
	}
	over := fmt.Sprintf("over the %d nights up to each", week)
	coverage := chart.Chart{Title: "Coverage", Subtitle: over, X: chart.Axis{Unit: unit}, Y: chart.Axis{Unit: chart.Shares, Include: []float64{1}}, Wide: true}
	for i, band := range m.Run.Bands {
		level := band.Level
		coverage.Lines = append(coverage.Lines,
			chart.Line{X: []float64{x[0], x[len(x)-1]}, Y: []float64{level / 100, level / 100}, Color: chart.Tint(chart.Color(i), 0.4), Style: chart.Thin},
			chart.Line{Label: chart.BandName(level), X: x, Y: m.curve(week, func(n []monitor.Night) float64 { return bandOf(n, level).Coverage() }), Color: chart.Color(i), Style: style})
	}
	coverage.Lines = append(coverage.Lines, chart.Line{
		Label: chart.BandName(m.widest()) + " without adjustment", X: x, Color: chart.Muted, Style: chart.Dashed,
		Y: m.curve(week, func(n []monitor.Night) float64 { return bandOf(n, m.widest()).FixedCoverage() }),
	})
	wape := func(nights []monitor.Night) float64 { return monitor.ErrorsOf(nights).WAPE() }
	miss := chart.Chart{Title: "Error", Subtitle: "WAPE", X: chart.Axis{Unit: unit}, Y: chart.Axis{Unit: chart.Shares, Include: []float64{0}}, Wide: true, Lines: []chart.Line{
		{Label: "each night", X: x, Y: m.curve(1, wape), Color: chart.Muted, Style: chart.Dots},
		{Label: over, X: x, Y: m.curve(week, wape), Color: chart.Ink},
	}}
	return Section{
		Title: "Live coverage and error", Charts: []chart.Chart{coverage, miss},
		Intro: "Every published forecast, at every step of its horizon, against the actuals as they are known now.",
	}
}

// curve returns a figure of so many nights up to each.
func (m Morning) curve(nights int, figure func([]monitor.Night) float64) []float64 {
	y := make([]float64, len(m.Nights))
	for i := range y {
		y[i] = figure(m.Nights[max(i+1-nights, 0) : i+1])
	}
	return y
}

func bandOf(nights []monitor.Night, level float64) monitor.BandTally {
	return (&monitor.Ledger{Nights: nights}).Latest(len(nights)).Band(level)
}

func (m Morning) seriesSection() Section {
	s := Section{Title: "Forecasts", Charts: chartsOf(m.Fans)}
	if len(m.Worst) == 0 {
		return s
	}
	t := Table{Searchable: len(m.Worst) > rowsShown, Columns: []Column{
		{Name: "Series"},
		{Name: "MASE", Numeric: true, Help: "Mean absolute error, in units of the series' usual change over a season"},
		{Name: "Coverage", Numeric: true, Help: "Of the " + chart.BandName(m.widest())},
	}}
	for _, series := range m.Worst {
		band := series.Recent.Band(m.widest())
		coverage := Value(band.Coverage(), Percent)
		coverage.Tone = coverageTone(band)
		t.Rows = append(t.Rows, []Cell{Text(series.ID), Value(series.Recent.MASE(), Number), coverage})
	}
	s.Title, s.Tables = "The worst series", []Table{t}
	s.Intro = "By recent error, in which a night counts half after a week. The charts show the new forecasts of the first few."
	return s
}

func (m Morning) notesSection() Section {
	const named = 200
	s := Section{Title: "Notes"}
	for _, note := range m.Run.Notes {
		s.Notes = append(s.Notes, note+".")
	}
	for i, ids := range [][]string{m.Run.New, m.Run.Ended, m.Run.Stale} {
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
