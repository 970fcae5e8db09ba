package data

import (
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/plume-forecast/plume/data/internal/table"
)

// FromValues returns a panel of one series, at the steps 1, 2, …. NaN is a missing value.
func FromValues(id string, values []float64) Panel {
	return Panel{Series: []Series{{ID: id, Timeline: Timeline{}.Shift(1), Values: values}}}
}

// FromTimes returns a panel of one series, whose times may come in any order and
// with gaps. It finds their frequency as [Read] does. Times in UTC count as
// having no zone, and a named zone is followed across its changes of clocks.
func FromTimes(id string, times []time.Time, values []float64, opts Options) (Panel, error) {
	if len(times) != len(values) {
		return Panel{}, Invalidf("series %q has %d times and %d values", id, len(times), len(values))
	}
	layout, line := time.DateTime+".999999", 0
	if slices.ContainsFunc(times, func(t time.Time) bool { return t.Location() != time.UTC }) {
		layout += "-07:00"
		if _, err := zoneNamed(times[0].Location().String()); err == nil && opts.Timezone == "" {
			opts.Timezone = times[0].Location().String()
		}
	}
	rows := &table.Table{Header: []string{"unique_id", "ds", "y"}, Next: func(row *table.Row) error {
		if line == len(times) {
			return io.EOF
		}
		row.Cells = append(row.Cells[:0], id, times[line].Format(layout), strconv.FormatFloat(values[line], 'g', -1, 64))
		line++
		row.Line = line
		return nil
	}}
	panel, err := (&reader{name: id, opts: opts}).readTable(context.Background(), rows)
	panel.IDColumns = nil
	return panel, err
}

// NewPanel returns a panel of series without covariates, after checking that
// their ids differ, that they share a frequency, and that no value is infinite.
func NewPanel(series ...Series) (Panel, error) {
	if len(series) == 0 {
		return Panel{}, Invalidf("a panel needs a series")
	}
	p, seen := Panel{Series: series, Frequency: series[0].Timeline.frequency}, map[string]bool{}
	for _, s := range series {
		switch infinite := slices.IndexFunc(s.Values, func(x float64) bool { return math.IsInf(x, 0) }); {
		case seen[s.ID]:
			return Panel{}, Invalidf("two series have the id %q", s.ID)
		case !s.Timeline.frequency.SameStep(p.Frequency):
			return Panel{}, Invalidf("series %q has the frequency %s, but %q has %s", s.ID, s.Timeline.frequency, series[0].ID, p.Frequency)
		case infinite >= 0:
			return Panel{}, Invalidf("series %q is infinite at %s; use NaN for a missing value", s.ID, s.Timeline.At(infinite))
		}
		seen[s.ID] = true
	}
	return p, nil
}
