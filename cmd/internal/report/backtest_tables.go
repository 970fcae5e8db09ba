package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plume-forecast/plume/cmd/internal/chart"
	"github.com/plume-forecast/plume/eval"
)

// Comparison returns the comparison table.
func Comparison(r *eval.Result) Table {
	t := Table{Columns: []Column{
		{Name: "Dropout list"},
		{Name: "RMSE", Numeric: true, Help: rmseHelp},
		{Name: "Variance", Numeric: true, Help: "mean predictive variance, in the target's units squared"},
		{Name: "Coverage", Numeric: true, Help: "share of actual values inside the " + chart.BandName(r.Levels[len(r.Levels)-1])},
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

func threeDecimals(v float64) string { return fixed(v, 3) }

// markBest marks the row with the lowest value in a column, if there is a contest.
func (t Table) markBest(column string) Table {
	c := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == column })
	contest := slices.DeleteFunc(slices.Clone(t.Rows), func(row []Cell) bool { return math.IsNaN(row[c].Value) })
	if len(contest) < 2 {
		return t
	}
	t.Best = "the lowest " + column + " in this table"
	for _, row := range contest {
		if !slices.ContainsFunc(contest, func(other []Cell) bool { return other[c].Value < row[c].Value }) {
			row[0].Tone = Best
		}
	}
	return t
}

// A modelColumn is a column of a table of models.
type modelColumn struct {
	name, help string
	cell       func(*eval.Evaluation) Cell
}

func (b backtest) modelTable(caption string, columns []modelColumn) Table {
	t := Table{Caption: caption, Columns: []Column{{Name: "Model"}}}
	for _, c := range columns {
		t.Columns = append(t.Columns, Column{Name: c.name, Help: c.help, Numeric: true})
	}
	for _, e := range b.Models {
		row := []Cell{Text(b.title(e))}
		for _, c := range columns {
			row = append(row, c.cell(e))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

const (
	rmseHelp = "root mean squared error over all values, so the largest series decide it"
	wapeHelp = "how far off the forecasts were: their absolute errors as a share of the actual total"
	biasHelp = "total error as a share of the actual total; positive is too high"
)

func wapeCell(s eval.Scores) Cell { return Value(s.WAPE/100, Percent) }

func biasCell(s eval.Scores) Cell {
	cell := Value(s.Bias/100, SignedPercent)
	if biasMatters(s) {
		cell.Tone = Warn
	}
	return cell
}

func (b backtest) errorCell(s eval.Scores) Cell {
	if b.Measure == eval.MAE {
		return Value(s.MAE, Number)
	}
	return Value(b.Measure.Of(s), threeDecimals)
}

// overviewColumns are those of [Comparison], in units that a reader can compare.
func (b backtest) overviewColumns() []modelColumn {
	return []modelColumn{
		{"RMSE", rmseHelp, func(e *eval.Evaluation) Cell { return Value(e.Overall.RMSE, Number) }},
		{"Expected RMSE", "what the model itself expected: the root of its mean predictive variance", func(e *eval.Evaluation) Cell { return Value(math.Sqrt(e.Overall.Variance), Number) }},
		{"Band held", "share of actual values inside the " + chart.BandName(b.topLevel()), func(e *eval.Evaluation) Cell { return b.coverageCell(e.Overall) }},
	}
}

func (b backtest) errorColumns() []modelColumn {
	columns := []modelColumn{
		{"WAPE", wapeHelp, func(e *eval.Evaluation) Cell { return wapeCell(e.Overall) }},
		{"WAPE of totals", "the same after summing each forecast over its horizon, as an order does", func(e *eval.Evaluation) Cell { return Value(e.Overall.TotalWAPE/100, Percent) }},
		{"Bias", biasHelp, func(e *eval.Evaluation) Cell { return biasCell(e.Overall) }},
		{"MAE", "mean absolute error", func(e *eval.Evaluation) Cell { return Value(e.Overall.MAE, Number) }},
		{"MASE", "absolute error over the series' usual change in a season; each series counts alike", func(e *eval.Evaluation) Cell { return Value(e.Overall.MASE, threeDecimals) }},
		{"RMSSE", "like MASE with squared errors, which suits rare sales", func(e *eval.Evaluation) Cell { return Value(e.Overall.RMSSE, threeDecimals) }},
	}
	if b.Baseline == nil {
		return slices.Delete(columns, 1, 2)
	}
	versus := func(cell func(eval.Gain) Cell) func(*eval.Evaluation) Cell {
		return func(e *eval.Evaluation) Cell {
			if e == b.Baseline {
				return Cell{Value: math.NaN()}
			}
			return cell(e.Gain)
		}
	}
	columns = append(columns, modelColumn{"Gain", fmt.Sprintf("share of the baseline's %s that the model saves; the baseline is the best simple rule", b.Measure), func(e *eval.Evaluation) Cell {
		if e == b.Baseline {
			return Cell{Text: "baseline"}
		}
		return Cell{Text: SignedPercent(e.Gain.Share), Value: e.Gain.Share, Tone: gainTone(e.Gain)}
	}})
	if b.subject.Scored > 1 {
		columns = append(columns, modelColumn{"Series won", "share of series on which it beat the baseline", versus(func(g eval.Gain) Cell { return Value(g.Wins, wholePercent) })})
	}
	return append(columns, modelColumn{
		"More than noise?", fmt.Sprintf("a test of the gain across cutoffs, at the 5%% level; it takes %d of them", eval.LeastFolds),
		versus(func(g eval.Gain) Cell { return Cell{Text: significance(g), Value: g.P} }),
	})
}

// boundsHoldValues reports whether any model's coverage differs from its fair coverage.
func (b backtest) boundsHoldValues() bool {
	return slices.ContainsFunc(b.Models, func(e *eval.Evaluation) bool { return slices.ContainsFunc(e.Overall.Bands, onBounds) })
}

func (b backtest) bandColumns() (columns []modelColumn) {
	for k, level := range b.Levels {
		add := func(name, help string, cell func(eval.Scores) Cell) {
			if k > 0 {
				help = "" // said once
			}
			columns = append(columns, modelColumn{name + " " + levelName(level) + "%", help, func(e *eval.Evaluation) Cell { return cell(e.Overall) }})
		}
		add("Coverage", "share of actual values inside the band, bounds included", func(s eval.Scores) Cell { return heldCell(s, k) })
		if b.boundsHoldValues() {
			add("Fair", "the same with values on a bound counted in part; whole-number bounds hold more than they promise, and this should not",
				func(s eval.Scores) Cell { return Value(s.Bands[k].Fair, Percent) })
		}
		add("Width", "mean width of the band", func(s eval.Scores) Cell { return Value(s.Bands[k].Width, Number) })
	}
	return append(columns,
		modelColumn{"CRPS", "error of the whole distribution, in the target's units", func(e *eval.Evaluation) Cell { return Value(e.Overall.CRPS, Number) }},
		modelColumn{"MSIS", "scaled width of the widest band, plus a penalty for each miss", func(e *eval.Evaluation) Cell { return Value(e.Overall.MSIS, threeDecimals) }})
}

func significance(g eval.Gain) string {
	answer := "no"
	if g.Significant() {
		answer = "yes"
	}
	switch {
	case math.IsNaN(g.P):
		return "too few folds"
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

func heldCell(s eval.Scores, band int) Cell {
	cell := Value(s.Bands[band].Coverage, Percent)
	cell.Tone = [...]Tone{Bad, "", Warn}[1+coverageMiss(s, band)]
	return cell
}

func (b backtest) coverageCell(s eval.Scores) Cell { return heldCell(s, len(b.Levels)-1) }
