package table

import "github.com/plume-forecast/plume/data/internal/invalid"

// Rows stand in for the content of a file, so that [Open] takes cells that are already apart. Their lines count from 1.
type Rows struct {
	Format string
	Header []string
	Types  []Type
	Next   func() ([]string, error)
}

// Read fails: rows have no bytes of their own.
func (r Rows) Read([]byte) (int, error) {
	return 0, invalid.Errorf("rows from %s cannot be read as text", r.Format)
}

// Close does nothing.
func (Rows) Close() error { return nil }

func (r Rows) open(name string, opts Options) (*Table, error) {
	if opts.Sheet != "" {
		return nil, invalid.Errorf("%s: data.sheet is set, but this is not a workbook", name)
	}
	line := 0
	return &Table{Format: r.Format, Header: r.Header, Types: r.Types, Close: closeNothing, Next: func(row *Row) (err error) {
		if row.Cells, err = r.Next(); err != nil {
			return err
		}
		if line++; line > MaxLines {
			return invalid.Errorf("%s: there are more than the limit of %d rows", name, MaxLines)
		}
		row.Line, row.Deliberate = line, true
		return nil
	}}, nil
}
