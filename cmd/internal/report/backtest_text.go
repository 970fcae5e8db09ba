package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// Comparison returns the comparison table.
func Comparison(r *eval.Result) Table {
	t := Table{Columns: []Column{
		{Name: "Dropout list"},
		{Name: "RMSE", Numeric: true, Help: "Root mean squared error, over all values"},
		{Name: "Variance", Numeric: true, Help: "Mean predictive variance, in the target's units squared"},
		{Name: "Coverage", Numeric: true, Help: "Share of actual values inside the " + chart.BandName(topLevel(r))},
	}}
	for _, e := range r.Models {
		s := e.Overall
		t.Rows = append(t.Rows, []Cell{Text(e.Label), Value(s.RMSE, fourDecimals), Value(s.Variance, fourDecimals), Value(s.Coverage(), fourDecimals)})
	}
	return t
}

// fourDecimals turns to an exponent where four decimals would hide the value.
func fourDecimals(v float64) string {
	if size := math.Abs(v); size > 0 && size < 1e-3 || size >= 1e15 {
		return strconv.FormatFloat(v, 'e', 4, 64)
	}
	return fixed(v, 4)
}

func topLevel(r *eval.Result) float64 { return r.Levels[len(r.Levels)-1] }

// withBaseline returns the models, and after them the baseline if they lack it.
func withBaseline(r *eval.Result) []*eval.Evaluation {
	if r.Baseline == nil || slices.Contains(r.Models, r.Baseline) {
		return r.Models
	}
	return append(slices.Clip(r.Models), r.Baseline)
}

// A measure is a column of a table of models.
type measure struct {
	name, help string
	cell       func(*eval.Evaluation) Cell
}

func tableOf(caption string, models []*eval.Evaluation, measures []measure) Table {
	t := Table{Caption: caption, Columns: []Column{{Name: "Model"}}}
	for _, m := range measures {
		t.Columns = append(t.Columns, Column{Name: m.name, Help: m.help, Numeric: true})
	}
	for _, e := range models {
		row := []Cell{Text(e.Label)}
		for _, m := range measures {
			row = append(row, m.cell(e))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func scaledName(r *eval.Result) string {
	if r.Intermittent {
		return "RMSSE"
	}
	return "MASE"
}

func threeDecimals(v float64) string { return fixed(v, 3) }

func errorMeasures(r *eval.Result) []measure {
	measures := []measure{
		{"WAPE", "Total absolute error, as a share of the actual total", func(e *eval.Evaluation) Cell { return Value(e.Overall.WAPE/100, Percent) }},
		{"Bias", "Total error, as a share of the actual total; positive is too high", func(e *eval.Evaluation) Cell { return Value(e.Overall.Bias/100, SignedPercent) }},
		{"MAE", "Mean absolute error", func(e *eval.Evaluation) Cell { return Value(e.Overall.MAE, Number) }},
		{"MASE", "Absolute error over the series' usual seasonal change; each series counts alike", func(e *eval.Evaluation) Cell { return Value(e.Overall.MASE, threeDecimals) }},
		{"RMSSE", "The same with squared errors, which suits rare sales", func(e *eval.Evaluation) Cell { return Value(e.Overall.RMSSE, threeDecimals) }},
	}
	if r.Baseline == nil {
		return measures
	}
	return append(measures,
		measure{"Gain", "Share of seasonal naive's " + scaledName(r) + " that the model saves", func(e *eval.Evaluation) Cell {
			if e == r.Baseline {
				return Cell{Text: "baseline"}
			}
			cell := Value(e.Gain.Share, SignedPercent)
			cell.Tone = gainTone(e.Gain)
			return cell
		}},
		measure{"More than noise?", "Diebold–Mariano test against seasonal naive, at the 5% level", func(e *eval.Evaluation) Cell {
			if e == r.Baseline {
				return Cell{Value: math.NaN()}
			}
			return Cell{Text: significance(e.Gain), Value: e.Gain.P}
		}})
}

func bandMeasures(r *eval.Result) []measure {
	var measures []measure
	for k, level := range r.Levels {
		measures = append(measures,
			measure{"Coverage " + levelName(level) + "%", "Share of actual values inside the band", func(e *eval.Evaluation) Cell { return coverageCell(e.Overall, k) }},
			measure{"Width " + levelName(level) + "%", "Mean width of the band", func(e *eval.Evaluation) Cell { return Value(e.Overall.Bands[k].Width, Number) }})
	}
	return append(measures,
		measure{"CRPS", "Error of the whole distribution, in the target's units", func(e *eval.Evaluation) Cell { return Value(e.Overall.CRPS, Number) }},
		measure{"MSIS", "Scaled width of the widest band, plus a penalty for each miss", func(e *eval.Evaluation) Cell { return Value(e.Overall.MSIS, threeDecimals) }})
}

func significance(g eval.Gain) string {
	answer := "no"
	if g.Significant() {
		answer = "yes"
	}
	switch {
	case math.IsNaN(g.P):
		return "cannot tell"
	case g.P < 0.001:
		return "yes, p < 0.001"
	}
	return fmt.Sprintf("%s, p = %.3f", answer, g.P)
}

func gainTone(g eval.Gain) Tone {
	switch {
	case !g.Significant():
		return ""
	case g.Share > 0:
		return Good
	}
	return Bad
}

// coverageMiss returns −1, 0 or 1 as a band held too little, about what it
// promised, or too much. Few values earn more latitude.
func coverageMiss(s eval.Scores, band int) int {
	promised := s.Bands[band].Level / 100
	latitude := 0.02 + 2*math.Sqrt(promised*(1-promised)/float64(s.Points))
	switch miss := s.Bands[band].Coverage - promised; {
	case miss < -latitude:
		return -1
	case miss > latitude:
		return 1
	}
	return 0
}

func coverageCell(s eval.Scores, band int) Cell {
	cell := Value(s.Bands[band].Coverage, Percent)
	if coverageMiss(s, band) < 0 {
		cell.Tone = Bad
	}
	return cell
}

// Summary returns what the evaluate command prints: the comparison table, the
// other metrics, the verdict, and how the test was made.
func Summary(r *eval.Result) string {
	metrics := tableOf("", withBaseline(r), append(errorMeasures(r), bandMeasures(r)...))
	v := verdictOf(r)
	lines := slices.Concat([]string{v.headline}, v.details, []string{""}, method(r), caveats(r))
	return Comparison(r).Markdown() + "\n" + sideways(metrics) + "\n" + strings.Join(lines, "\n") + "\n"
}

// sideways lays a table out for a terminal, with a line for each column.
func sideways(t Table) string {
	lines := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		lines[i] = runewidth.FillRight(c.Name, 16)
	}
	for _, row := range t.Rows {
		width := 0
		for _, cell := range row {
			width = max(width, runewidth.StringWidth(cell.Text))
		}
		for i, cell := range row {
			lines[i] += "  " + runewidth.FillLeft(cell.Text, width)
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ") + "\n"
	}
	return strings.Join(lines, "")
}
