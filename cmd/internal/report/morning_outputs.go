package report

// outputSection shows how the published groups, totals, quantiles and probabilities have fared.
func (m Morning) outputSection() Section {
	t := Table{Columns: []Column{
		{Name: "Level"}, {Name: "Column"}, {Name: "Scored", Numeric: true},
		{Name: "Promised", Numeric: true, Help: "a band's level, a quantile's probability, or the mean probability of exceeding"},
		{Name: "Observed", Numeric: true, Help: "how often the band held, the quantile was enough, or the value was exceeded; for plume, its WAPE"},
	}}
	for _, s := range m.Run.Outputs {
		t.Rows = append(t.Rows, []Cell{
			Text(s.Level), Text(s.Column), {Text: Count(s.Scored), Value: float64(s.Scored)},
			Value(float64(s.Promised), Percent), Value(float64(s.Observed), Percent),
		})
	}
	return Section{Title: "Sums and quantiles", Intro: "Each published table is scored once its last step has passed.", Tables: []Table{t}}
}
