package data

import (
	"context"

	"github.com/go-gota/gota/dataframe"

	"github.com/plume-forecast/plume/data/internal/table"
)

// FromDataFrame reads a panel from a gota data frame, as [Read] does from a file.
func FromDataFrame(ctx context.Context, frame dataframe.DataFrame, opts Options) (Panel, Reading, error) {
	if frame.Err != nil {
		return Panel{}, Reading{}, Invalidf("data frame: %w", frame.Err)
	}
	found, err := readTable(ctx, table.FromFrame(frame), "data frame", opts)
	return found.panel, found.reading, err
}
