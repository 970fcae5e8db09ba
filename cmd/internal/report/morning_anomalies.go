package report

import (
	"fmt"

	"github.com/plume-forecast/plume/cmd/internal/chart"
)

func (m Morning) anomalyCard() Card {
	card := Card{Label: "Anomalies", Value: Count(len(m.Run.Anomalies)), Note: "among the new actuals"}
	if len(m.Run.Anomalies) > 0 {
		card.Tone = Warn
	}
	return card
}

func (m Morning) anomalySection() Section {
	band := chart.BandName(m.widest())
	t := Table{Searchable: len(m.Run.Anomalies) > rowsShown, Columns: []Column{
		{Name: "Series"}, {Name: "Time"}, {Name: "Reason"}, {Name: "Actual", Numeric: true}, {Name: "Expected", Numeric: true},
		{Name: "Low", Numeric: true, Help: "Of the " + band}, {Name: "High", Numeric: true, Help: "Of the " + band},
		{Name: "Score", Numeric: true, Help: "From 0.5, barely an anomaly, to 1"},
	}}
	for _, a := range m.Run.Anomalies {
		t.Rows = append(t.Rows, []Cell{
			Text(a.ID), Text(a.Time.String()), Text(a.Reason), Value(a.Actual, Number), Value(a.Expected, Number), Value(a.Lo, Number), Value(a.Hi, Number),
			Value(a.Score, func(score float64) string { return fixed(score, 2) }),
		})
	}
	return Section{
		Title: "Anomalies", Tables: []Table{t}, Charts: chartsOf(m.AnomalyFans),
		Intro: fmt.Sprintf("New actuals that fell outside their published %s, and that stand out from their series' earlier errors.", band),
	}
}
