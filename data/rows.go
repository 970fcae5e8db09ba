package data

import (
	"io"

	"github.com/plume-forecast/plume/data/internal/table"
)

// A RowColumn is one column of [Rows].
type RowColumn struct {
	Name    string
	Text    bool   // it is stored as text, so digits in it may be labels
	Zone    string // the place whose clock its times follow, such as Asia/Tokyo, if that is known
	Unknown string // the name of its type, if that cannot be read; its cells are then empty
}

// Rows returns what [Read] takes for a stream of typed rows, such as a query's; format names their source to the user.
// Next returns a row, whose very strings it may overwrite at the next call, or io.EOF. Numbers have a
// decimal point, times are as in ISO 8601, and a missing value is "".
func Rows(format string, columns []RowColumn, next func() ([]string, error)) io.ReadCloser {
	rows := table.Rows{Format: format, Next: next}
	for _, c := range columns {
		rows.Header, rows.Types = append(rows.Header, c.Name), append(rows.Types, table.Type{Label: c.Text, Zone: c.Zone, Unknown: c.Unknown})
	}
	return rows
}
