package data

import (
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/plume-forecast/plume/data/internal/calendar"
	"github.com/plume-forecast/plume/data/internal/table"
)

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
		if _, err := calendar.ZoneNamed(times[0].Location().String()); err == nil && opts.Timezone == "" {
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
	found, err := readTable(context.Background(), rows, id, opts)
	found.panel.IDColumns = nil
	return found.panel, err
}

// FromDataFrame reads a panel from a gota data frame, as [Read] does from a file.
func FromDataFrame(ctx context.Context, frame dataframe.DataFrame, opts Options) (Panel, Reading, error) {
	if frame.Err != nil {
		return Panel{}, Reading{}, Invalidf("data frame: %w", frame.Err)
	}
	found, err := readTable(ctx, table.FromFrame(frame), "data frame", opts)
	return found.panel, found.reading, err
}
