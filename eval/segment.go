package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
)

// A Grouping sorts series into segments by which to break the scores down.
type Grouping struct {
	Name    string
	Segment map[string]string // by series id; one that is absent is in the segment ""
}

// ByColumn returns the grouping by one of a panel's id columns or static covariates.
func ByColumn(panel data.Panel, column string) (Grouping, error) {
	valueOf, ok := panel.Label(column)
	if !ok {
		return Grouping{}, data.Invalidf("evaluate.by: %q is neither an id column nor a static one; add it to data.static", column)
	}
	g := Grouping{Name: column, Segment: make(map[string]string, len(panel.Series))}
	for _, s := range panel.Series {
		g.Segment[s.ID] = valueOf(s)
	}
	return g, nil
}

// The breakdowns that every result has, after those of [Backtest.By].
const (
	BySize  = "history-size"
	BySales = "history-sales"
)

// NotYet is the segment, in both, of the series whose history is all zeros.
const NotYet = "not yet"

// A Breakdown is the segments of one grouping that have series scored.
type Breakdown struct {
	By       string
	Segments []Segment
}

// A Segment is some series that are scored together.
type Segment struct {
	Name   string
	Range  string // of the figure that defines it, such as "2.5 to 40"; empty for a column's value
	Series []int  // positions in the panel
}

// A History describes a series up to the first cutoff at which it was scored. Judged
// by the values scored, the large series would be those that happened to beat their forecast.
type History struct {
	Size  float64 // mean absolute value
	Sales float64 // the share of values that are not zero
}

func historyOf(values []float64) History {
	var size, sales average
	for _, value := range values {
		if known(value) {
			size.add(math.Abs(value))
			sales.add(indicator.Of(value != 0))
		}
	}
	return History{size.mean(), sales.mean()}
}

func (r *Result) setBreakdowns(groupings []Grouping) {
	var scored []int
	r.Histories = make([]History, len(r.Panel.Series))
	for i, forecasts := range r.Models[0].Forecasts {
		if slices.ContainsFunc(forecasts, func(f FoldForecast) bool { return slices.ContainsFunc(f.Actual, known) }) {
			scored = append(scored, i)
			r.Histories[i] = historyOf(r.Panel.Series[i].Values[:r.Folds[forecasts[0].Fold].steps[i]])
		}
	}
	for _, g := range groupings {
		r.Breakdowns = append(r.Breakdowns, r.byGrouping(g, scored))
	}
	r.Breakdowns = append(r.Breakdowns, r.bySize(scored), r.bySales(scored))
}

// byGrouping lists the segments in the order in which the panel first has them.
func (r *Result) byGrouping(g Grouping, scored []int) Breakdown {
	b, place := Breakdown{By: g.Name}, map[string]int{}
	for _, series := range scored {
		name := g.Segment[r.Panel.Series[series].ID]
		if _, seen := place[name]; !seen {
			place[name], b.Segments = len(b.Segments), append(b.Segments, Segment{Name: name})
		}
		b.Segments[place[name]].Series = append(b.Segments[place[name]].Series, series)
	}
	return b
}

// bySize divides the series into thirds. Those of equal size stay together, and those that have
// not yet sold stand apart: they are not small, but unknown.
func (r *Result) bySize(scored []int) Breakdown {
	size := func(series int) float64 { return r.Histories[series].Size }
	ranked := slices.SortedStableFunc(slices.Values(scored), func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	var unsold []int
	if first := slices.IndexFunc(ranked, func(series int) bool { return size(series) == 0 }); first >= 0 {
		ranked, unsold = ranked[:first], ranked[first:]
	}
	segments, third := []Segment{{Name: "large"}, {Name: "medium"}, {Name: "small"}}, 0
	for rank, series := range ranked {
		if rank > 0 && size(series) < size(ranked[rank-1]) {
			third = (6*rank + 3) / (2 * len(ranked))
		}
		segments[third].Series = append(segments[third].Series, series)
	}
	segments = slices.DeleteFunc(segments, func(s Segment) bool { return len(s.Series) == 0 })
	for i, s := range segments {
		segments[i].Range = strings.Join(slices.Compact([]string{threeDigits(size(s.Series[len(s.Series)-1])), threeDigits(size(s.Series[0]))}), " to ")
	}
	if unsold != nil {
		segments = append(segments, Segment{Name: NotYet, Series: unsold})
	}
	return Breakdown{BySize, segments}
}

func threeDigits(v float64) string {
	if v >= 100 && v < 1e15 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

// bySales divides the series by the share of their steps that are not zero.
func (r *Result) bySales(scored []int) Breakdown {
	segments := []Segment{
		{Name: "mostly", Range: "75% of steps or more"}, {Name: "sometimes", Range: "25% to 75%"},
		{Name: "rarely", Range: "under 25%"}, {Name: NotYet},
	}
	for _, series := range scored {
		sales := r.Histories[series].Sales
		s := &segments[int(indicator.Of(sales < 0.75)+indicator.Of(sales < 0.25)+indicator.Of(sales == 0))]
		s.Series = append(s.Series, series)
	}
	return Breakdown{BySales, slices.DeleteFunc(segments, func(s Segment) bool { return len(s.Series) == 0 })}
}
