package report

import (
	"fmt"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
)

// An Anomaly is an actual that starts an incident, beside the last forecast that was
// published for it. Its JSON has the names of detect's columns.
type Anomaly struct {
	ID       string    `json:"unique_id"`
	Time     data.Time `json:"ds"`
	Actual   float64   `json:"y"`
	Expected float64   `json:"expected"`
	Lo       float64   `json:"lo"` // of the widest band
	Hi       float64   `json:"hi"`
	Score    float64   `json:"score"`
}

func (m Morning) anomalyCard() Card {
	card := Card{Label: "Anomalies", Value: Count(len(m.Anomalies)), Note: "among the new actuals"}
	if len(m.Anomalies) > 0 {
		card.Tone = Warn
	}
	return card
}

func (m Morning) anomalySection() Section {
	band := chart.BandName(m.Levels[m.widest()])
	t := Table{Searchable: len(m.Anomalies) > rowsShown, Columns: []Column{
		{Name: "Series"}, {Name: "Time"}, {Name: "Actual", Numeric: true}, {Name: "Expected", Numeric: true},
		{Name: "Low", Numeric: true, Help: "Of the " + band}, {Name: "High", Numeric: true, Help: "Of the " + band},
		{Name: "Score", Numeric: true, Help: "From 0.5, barely an anomaly, to 1"},
	}}
	for _, a := range m.Anomalies {
		t.Rows = append(t.Rows, []Cell{
			Text(a.ID), Text(a.Time.String()), Value(a.Actual, Number), Value(a.Expected, Number), Value(a.Lo, Number), Value(a.Hi, Number),
			Value(a.Score, func(score float64) string { return fixed(score, 2) }),
		})
	}
	s := Section{
		Title: "Anomalies", Tables: []Table{t},
		Intro: fmt.Sprintf("New actuals that fell outside their published %s, and that stand out from their series' earlier errors.", band),
	}
	for _, fan := range m.AnomalyFans {
		s.Charts = append(s.Charts, fan.Chart())
	}
	return s
}
