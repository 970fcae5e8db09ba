package record

import (
	"context"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// Outputs is converted to and from forecast.Outputs, so that a field added there must be added here.
type Outputs struct {
	Quantiles   []float64  `json:"quantiles,omitempty"`
	Above       *float64   `json:"above,omitempty"`
	Reaches     *float64   `json:"reaches,omitempty"`
	Total       int        `json:"total,omitempty"`
	TotalColumn string     `json:"total_column,omitempty"`
	Groups      [][]string `json:"groups,omitempty"`
	Joint       bool       `json:"joint,omitempty"`
}

// A Table is what a run with groups, totals, quantiles or a threshold published.
type Table struct {
	TableHead
	Entries []TableEntry
}

// A TableHead describes a table's cells: the mean, the lower bounds from the widest in, the upper
// bounds, the quantiles, and the chance of exceeding Above.
type TableHead struct {
	Columns   []string  `json:"columns"`
	Levels    []float64 `json:"levels"`
	Quantiles []float64 `json:"quantiles"`
	Above     *float64  `json:"above"`
	// With Reaches, an entry has instead the cells of forecast.Table.Reach, over so many steps.
	Reaches *float64 `json:"reaches,omitempty"`
	Horizon int      `json:"horizon,omitempty"`
}

// A TableEntry holds the rows of one series or sum.
type TableEntry struct {
	ID, Method, Level string
	Timeline          data.Timeline // At(0) is the first step forecast
	Steps             int           // that each row adds up
	Members           []int         // the entries that a sum adds up
	Cells             []float64     // [row][column]
}

// PutTable stores a table.
func PutTable(ctx context.Context, to *store.Store, t *Table) (store.Ref, error) {
	return to.Encode(ctx, func(e *store.Encoder) {
		e.JSON(t.TableHead)
		e.Int(len(t.Entries))
		for _, entry := range t.Entries {
			e.Text(entry.ID)
			e.Text(entry.Method)
			e.Text(entry.Level)
			e.Timeline(entry.Timeline)
			e.Int(entry.Steps)
			e.Int(len(entry.Members))
			for _, member := range entry.Members {
				e.Int(member)
			}
			e.Int(len(entry.Cells))
			e.Floats(entry.Cells...)
		}
	})
}

// GetTable reads a table.
func GetTable(ctx context.Context, from *store.Store, ref store.Ref) (*Table, error) {
	t := new(Table)
	return t, from.Decode(ctx, ref, func(d *store.Decoder) {
		d.JSON(&t.TableHead)
		t.Entries = make([]TableEntry, d.Count())
		for i := range t.Entries {
			entry := TableEntry{ID: d.Text(), Method: d.Text(), Level: d.Text(), Timeline: d.Timeline(), Steps: d.Int()}
			for range d.Count() {
				entry.Members = append(entry.Members, d.Int())
			}
			entry.Cells = d.Floats(make([]float64, d.Count()))
			t.Entries[i] = entry
		}
	})
}

// An OutputBook holds the published tables that await their actuals, and the scores of the others.
type OutputBook struct {
	Totals  string        `json:"totals"` // what the scores' rows add up, and their threshold
	Open    []OpenTable   `json:"open"`
	Tallies []OutputTally `json:"tallies"`
}

// An OpenTable is a published table that has not been scored.
type OpenTable struct {
	Object store.Ref `json:"object"`
	AsOf   data.Time `json:"as_of"`
	Until  data.Time `json:"until"` // its last step
}

// An OutputTally holds the sums behind an [OutputScore], whose figures are each divided by Weight.
type OutputTally struct {
	Level    string  `json:"level"`
	Column   string  `json:"column"`
	Scored   int     `json:"scored"`
	Weight   float64 `json:"weight"`
	Promised float64 `json:"promised"`
	Observed float64 `json:"observed"`
}

// An OutputScore says how one column of the published tables has fared at one level. Observed is
// how often a band held, a quantile was not exceeded, or the threshold was; for the mean, its WAPE.
type OutputScore struct {
	Level    string `json:"level"`
	Column   string `json:"column"`
	Scored   int    `json:"scored"`
	Promised Figure `json:"promised"`
	Observed Figure `json:"observed"`
}
