package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// maxSegmentRows keeps a page small. segments.csv has every segment.
const maxSegmentRows = 200

// segmentTables returns a table for each breakdown, but for a default one that divides nothing.
func (b backtest) segmentTables() (tables []Table) {
	for i, breakdown := range b.Breakdowns {
		if asked := i < len(b.Breakdowns)-2; asked || len(breakdown.Segments) > 1 {
			tables = append(tables, b.segmentTable(i))
		}
	}
	for _, t := range tables[:max(len(tables)-1, 0)] {
		for c := range t.Columns {
			t.Columns[c].Help = "" // said once, under the last
		}
	}
	return tables
}

// segmentDefinitions says what the default segments on the page mean.
func (b backtest) segmentDefinitions() (facts []Fact) {
	sizes, sales := b.Breakdowns[len(b.Breakdowns)-2].Segments, b.Breakdowns[len(b.Breakdowns)-1].Segments
	if len(sizes) > 1 {
		facts = append(facts, Fact{"large, medium, small", "Thirds of the series that had sold, by their mean absolute value, whose range is in brackets."})
	}
	if len(sales) > 1 {
		facts = append(facts, Fact{"mostly, sometimes, rarely", "By the share of a series' steps that were not zero."})
	}
	if len(sales) > 1 && sales[len(sales)-1].Name == eval.NotYet {
		facts = append(facts, Fact{eval.NotYet, "Every value before the first cutoff was zero. Such a series has no size yet, and its first sales cannot be foreseen, so forecasts of it run low."})
	}
	return facts
}

func (b backtest) segmentTable(index int) Table {
	breakdown, scores := b.Breakdowns[index], b.subject.BySegment[index]
	caption := map[string]string{eval.BySize: "By mean size", eval.BySales: "By how often a series sells"}[breakdown.By]
	t := Table{Caption: cmp.Or(caption, "By "+breakdown.By), Searchable: len(scores) > rowsShown, Columns: []Column{
		{Name: "Segment"}, {Name: "Series", Numeric: true},
		{Name: "Share", Numeric: true, Help: "of the actual total"},
		{Name: "WAPE", Numeric: true, Help: wapeHelp}, {Name: "Bias", Numeric: true, Help: biasHelp},
		{Name: "Band held", Numeric: true, Help: "coverage of the " + chart.BandName(b.topLevel())},
		{Name: string(b.Measure), Numeric: true},
	}}
	for _, rival := range b.rivals() {
		t.Columns = append(t.Columns, Column{Name: "Gain on " + rival.Label, Numeric: true, Help: fmt.Sprintf("share of its %s that is saved", b.Measure)})
	}
	total := func(s eval.Scores) float64 { return s.Size * float64(s.Points) }
	for i, segment := range breakdown.Segments {
		s, name := scores[i], cmp.Or(segment.Name, "(none)")
		if segment.Range != "" {
			name += " (" + segment.Range + ")"
		}
		row := []Cell{
			Text(name), {Text: Count(len(segment.Series)), Value: float64(len(segment.Series))}, Value(total(s)/total(b.subject.Overall), Percent),
			wapeCell(s), biasCell(s), b.coverageCell(s), b.errorCell(s),
		}
		for _, rival := range b.rivals() {
			row = append(row, Value(1-b.Measure.Of(s)/b.Measure.Of(rival.BySegment[index][i]), SignedPercent))
		}
		t.Rows = append(t.Rows, row)
	}
	if caption == "" {
		slices.SortStableFunc(t.Rows, func(x, y []Cell) int { return cmp.Compare(y[2].Value, x[2].Value) })
	}
	if len(t.Rows) > maxSegmentRows {
		t.Caption += fmt.Sprintf(": the largest %d of %s", maxSegmentRows, Count(len(t.Rows)))
		t.Rows = t.Rows[:maxSegmentRows]
	}
	return t
}
