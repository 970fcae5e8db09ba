package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

func quantileName(p float64) string { return strconv.FormatFloat(100*p, 'g', 12, 64) }

// outputTables returns the scores of totals, quantiles and probabilities, if any were asked for.
func (b backtest) outputTables() []Table {
	o, caption := b.Outputs, "Single steps"
	if o.Totals() {
		caption = "Totals over " + cmp.Or(o.TotalColumn, plural(o.Total, "step", "steps"))
	}
	number := func(name, help string) Column { return Column{Name: name, Numeric: true, Help: help} }
	t := Table{Caption: caption, Columns: []Column{
		{Name: "Model"}, {Name: "Level"}, number("Scored", ""), number("WAPE", wapeHelp), number("Bias", biasHelp), number("CRPS", ""),
	}}
	for _, level := range b.Levels {
		t.Columns = append(t.Columns, number(levelName(level)+"% held", ""))
	}
	for _, e := range b.Models {
		for _, s := range e.Outputs {
			name := e.Label
			if b.plain {
				name = b.title(e)
			}
			row := []Cell{
				Text(name), Text(s.Level), {Text: Count(s.Scores.Points), Value: float64(s.Scores.Points)},
				wapeCell(s.Scores), biasCell(s.Scores), Value(s.Scores.CRPS, Number),
			}
			for k := range b.Levels {
				row = append(row, heldCell(s.Scores, k))
			}
			for _, q := range s.Quantiles {
				if row = append(row, Value(q.Met, Percent)); t.Rows == nil {
					t.Columns = append(t.Columns, number("q-"+quantileName(q.P)+" met", "how often ordering that quantile would have met demand"))
				}
			}
			if o.Above != nil || o.Reaches != nil {
				row = append(row, Value(s.Chance, Percent), Value(s.Exceeded, Percent))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	if o.Above != nil {
		t.Columns = append(t.Columns, number(fmt.Sprint("Chance above ", *o.Above), "the mean probability given"), number("Was above", ""))
	}
	if o.Reaches != nil {
		t.Columns = append(t.Columns, number(fmt.Sprint("Chance to reach ", *o.Reaches), "the mean probability given"), number("Reached it", ""))
	}
	if t.Rows == nil {
		return nil
	}
	return []Table{t}
}

// WriteOutputs writes outputs.csv: the scores of each model's totals, quantiles and probabilities at each level.
func WriteOutputs(w io.Writer, format data.Format, r *eval.Result) error {
	table := data.NewTableWriter(w, format, []data.Column{{Name: "model"}, {Name: "level"}, {Name: "metric"}, {Name: "value", Kind: data.NumberColumn}})
	event := "above"
	if r.Outputs.Reaches != nil {
		event = "reaches"
	}
	for _, e := range r.Models {
		for _, s := range e.Outputs {
			row := func(metric string, value float64) {
				if chart.Finite(value) {
					for _, key := range []string{e.Label, s.Level, metric} {
						table.Text(key)
					}
					table.Number(value)
					_ = table.EndRow() // Close repeats it
				}
			}
			for _, metric := range r.Metrics() {
				row(metric.Name, metric.Value(s.Scores))
			}
			for _, q := range s.Quantiles {
				row("met-"+quantileName(q.P), 100*q.Met)
				row("pinball-"+quantileName(q.P), q.Pinball)
			}
			row(event+"-chance", 100*s.Chance)
			row(event+"-happened", 100*s.Exceeded)
			row(event+"-brier", s.Brier)
		}
	}
	return table.Close()
}
