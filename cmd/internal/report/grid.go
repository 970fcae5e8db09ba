package report

import (
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// A Grid lays forecasts out with a row for each series and a column for each step.
type Grid struct {
	hierarchy *reconcile.Hierarchy
	positions map[string]int // in its panel, by id
	rows      int
	horizon   int
	keys      []labelColumn // those that name a row
	// times heads the columns. It is nil where the series end so far apart that most cells would
	// be empty; the columns are then the steps after each row's own cutoff.
	times []data.Time
}

// A labelColumn gives a text for each position in a hierarchy.
type labelColumn struct {
	name    string
	valueAt func(position int) string
}

// NewGrid returns the grid of some of a hierarchy's series and sums.
func NewGrid(h *reconcile.Hierarchy, shown []data.Series, horizon int) Grid {
	g := Grid{hierarchy: h, positions: make(map[string]int, len(h.Panel.Series)), rows: len(shown), horizon: horizon}
	for i, s := range h.Panel.Series {
		g.positions[s.ID] = i
	}
	if ids := h.Panel.IDColumns; len(ids) == 0 || len(h.Levels) > 0 && !slices.Contains(ids, "unique_id") {
		g.keys = []labelColumn{{"unique_id", func(position int) string { return h.Panel.Series[position].ID }}}
	}
	for _, name := range h.Panel.IDColumns {
		valueAt, _ := h.Label(name)
		if name == "unique_id" && len(h.Panel.IDColumns) == 1 {
			valueAt = func(position int) string { return h.Panel.Series[position].ID }
		}
		g.keys = append(g.keys, labelColumn{name, valueAt})
	}
	const mostHorizons = 4
	times, seen := map[data.Time]bool{}, map[string]bool{}
	for _, s := range shown {
		ahead := s.Timeline.Shift(len(s.Values))
		if key := timelineKey(ahead); !seen[key] {
			seen[key] = true
			for step := range horizon {
				times[ahead.At(step)] = true
			}
		}
		if len(times) > mostHorizons*horizon {
			return g
		}
	}
	g.times = slices.SortedFunc(maps.Keys(times), data.Time.Compare)
	return g
}

// Columns returns the columns of the grid as a table.
func (g Grid) Columns() (columns []data.Column) {
	for _, key := range g.keys {
		columns = append(columns, data.Column{Name: key.name})
	}
	for _, t := range g.times {
		columns = append(columns, data.Column{Name: t.String(), Kind: data.NumberColumn})
	}
	if g.times == nil {
		columns = append(columns, data.Column{Name: "cutoff", Kind: data.TimeColumn})
		for step := range g.horizon {
			columns = append(columns, data.Column{Name: "step-" + strconv.Itoa(step+1), Kind: data.NumberColumn})
		}
	}
	return columns
}

// Write writes the means of the forecasts as they come.
func (g Grid) Write(w io.Writer, format data.Format, forecasts iter.Seq2[forecast.Forecast, error]) error {
	table := data.NewTableWriter(w, format, g.Columns())
	for f, err := range forecasts {
		if err == nil {
			err = g.writeRow(table, f)
		}
		if err != nil {
			_ = table.Close() // the first error is the cause
			return err
		}
	}
	return table.Close()
}

func (g Grid) writeRow(table *data.TableWriter, f forecast.Forecast) error {
	for _, key := range g.keys {
		table.Text(key.valueAt(g.positions[f.ID]))
	}
	if g.times == nil {
		table.Time(f.Timeline.At(-1))
		for _, mean := range f.Mean {
			table.Number(mean)
		}
	}
	step := 0
	for _, t := range g.times {
		mean := math.NaN()
		if step < len(f.Mean) && f.Timeline.At(step).Compare(t) == 0 {
			mean, step = f.Mean[step], step+1
		}
		table.Number(mean)
	}
	return table.EndRow()
}
