package nightly

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
)

// keepOutputs scores the published tables whose last step has passed, and stores tonight's.
func (n *night) keepOutputs(ctx context.Context, is issuing) error {
	tonight, err := is.table()
	if err != nil || tonight == nil {
		n.state.Outputs = record.OutputBook{}
		return err
	}
	r, book := &n.record, n.state.Outputs
	o := r.Prediction.Outputs
	if totals := config.Inline(record.Outputs{Total: o.Total, TotalColumn: o.TotalColumn, Above: o.Above, Reaches: o.Reaches}); totals != book.Totals || n.newBook != "" {
		book = record.OutputBook{Totals: totals}
	}
	if is.running != nil && r.Prediction.Cumulative == nil {
		n.notef("%s", job.RunningNote(is.running))
	}
	if len(o.Groups) > 0 && len(r.SetAside) > 0 {
		n.notef("the sums leave out the %d series that were set aside", len(r.SetAside))
	}
	open := book.Open
	book.Open = nil
	for _, waiting := range open {
		switch {
		case waiting.AsOf.Compare(r.AsOf) >= 0: // tonight's takes its place
		case waiting.Until.Compare(r.AsOf) > 0:
			book.Open = append(book.Open, waiting)
		default:
			t, err := record.GetTable(ctx, n.store, waiting.Object)
			if err != nil {
				return err
			}
			book.Tallies = scoreTable(book.Tallies, t, n.panel.ByID())
		}
	}
	if r.Table, err = record.PutTable(ctx, n.store, tonight); err != nil {
		return err
	}
	book.Open = append(book.Open, record.OpenTable{Object: r.Table, AsOf: r.AsOf, Until: lastStepOf(tonight)})
	for _, t := range book.Tallies {
		score := record.OutputScore{Level: t.Level, Column: t.Column, Scored: t.Scored, Promised: record.Figure(t.Promised / t.Weight), Observed: record.Figure(t.Observed / t.Weight)}
		if t.Column == "plume" {
			score.Promised = record.Figure(math.NaN())
		}
		r.Outputs = append(r.Outputs, score)
	}
	n.state.Outputs = book
	return nil
}

func lastStepOf(t *record.Table) data.Time {
	last := func(e record.TableEntry) data.Time {
		return e.Timeline.At(cmp.Or(t.Horizon, len(e.Cells)/len(t.Columns)) + e.Steps - 2)
	}
	return last(slices.MaxFunc(t.Entries, func(a, b record.TableEntry) int { return last(a).Compare(last(b)) }))
}

// actualOf returns what a row came to. A sum is judged on the very series that it added up.
func actualOf(t *record.Table, e record.TableEntry, row int, series map[string]*data.Series) (actual float64) {
	for _, member := range e.Members {
		actual += actualOf(t, t.Entries[member], row, series)
	}
	if e.Members != nil {
		return actual
	} else if s := series[e.ID]; s != nil {
		return eval.ActualSum(*s, e.Timeline.At(row), e.Steps)
	}
	return math.NaN()
}

// reachOf returns whether an entry got to the table's value, as [eval.ActualReach] does.
func reachOf(t *record.Table, e record.TableEntry, series map[string]*data.Series) float64 {
	values := make([]float64, 2*t.Horizon)
	for i := range values {
		values[i] = actualOf(t, e, i-t.Horizon, series)
		if s := series[e.ID]; s != nil {
			if step, _ := s.Timeline.Index(e.Timeline.At(i - t.Horizon)); step < 0 || s.IsClosed(step) {
				values[i] = math.NaN()
			}
		}
	}
	return eval.ActualReach(values[:t.Horizon], values[t.Horizon:], *t.Reaches)
}

// tallyNames returns what is scored of a table: its first column, each band, and the columns after those.
func tallyNames(t *record.Table) []string {
	names := []string{t.Columns[0]}
	if t.Reaches != nil {
		return names
	}
	for _, level := range t.Levels {
		names = append(names, fmt.Sprint("band-", level))
	}
	return append(names, t.Columns[1+2*len(t.Levels):]...)
}

// scoreTable returns the tallies with a table's rows added.
func scoreTable(tallies []record.OutputTally, t *record.Table, series map[string]*data.Series) []record.OutputTally {
	tallies, levels := slices.Clone(tallies), len(t.Levels)
	names := tallyNames(t)
	for _, e := range t.Entries {
		add := func(name int, weight, promised, observed float64) {
			i := slices.IndexFunc(tallies, func(t record.OutputTally) bool { return t.Level == e.Level && t.Column == names[name] })
			if i < 0 {
				i, tallies = len(tallies), append(tallies, record.OutputTally{Level: e.Level, Column: names[name]})
			}
			tally := &tallies[i]
			tally.Scored, tally.Weight, tally.Promised, tally.Observed = tally.Scored+1, tally.Weight+weight, tally.Promised+promised, tally.Observed+observed
		}
		count := func(name int, promised float64, happened bool) {
			if happened {
				add(name, 1, promised, 1)
			} else {
				add(name, 1, promised, 0)
			}
		}
		if t.Reaches != nil {
			if happened := reachOf(t, e, series); !math.IsNaN(happened) {
				add(0, 1, e.Cells[0], happened)
			}
			continue
		}
		for row := range len(e.Cells) / len(t.Columns) {
			y, cells := actualOf(t, e, row, series), e.Cells[row*len(t.Columns):][:len(t.Columns)]
			if math.IsNaN(y) {
				continue
			}
			add(0, math.Abs(y), 0, math.Abs(y-cells[0]))
			for k, level := range t.Levels {
				count(1+k, level/100, cells[levels-k] <= y && y <= cells[levels+1+k])
			}
			for k, p := range t.Quantiles {
				count(1+levels+k, p, y <= cells[1+2*levels+k])
			}
			if t.Above != nil {
				count(len(names)-1, cells[len(cells)-1], y > *t.Above)
			}
		}
	}
	return tallies
}
