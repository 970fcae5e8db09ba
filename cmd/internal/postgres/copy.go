package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/data/timeseries"
)

// batchBytes is about the size of one COPY. Forecasts are made as they are written, so a single
// COPY would count their making against statement_timeout.
const batchBytes = 4 << 20

// Format is that of the rows that [Table.Replace] takes. It writes nowhere else.
var Format = timeseries.NewFormat(func(w io.Writer, columns []data.Column) (timeseries.Sink, error) {
	to, ok := w.(destination)
	if !ok {
		return nil, errors.New("rows for a database cannot be written to a file")
	}
	if err := to.copier.open(columns); err != nil {
		return nil, err
	}
	return to.copier, nil
})

// A destination takes the place of a file, to bring a transaction to [Format].
type destination struct{ copier *copier }

func (destination) Write([]byte) (int, error) {
	return 0, data.Invalidf("this output is not a table; write it to a file")
}

// A copier sends rows to a table in COPY's text format. The id columns come first.
type copier struct {
	ctx   context.Context
	tx    *transaction
	table *Table

	given   []data.Column
	columns []column // the ids, then those given
	ids     int      // how many columns are added for the ids
	key     int      // the place of unique_id among those given
	shared  int      // the place among the ids of one that unique_id stands for, or -1
	batch   []byte
	sql     string // of the COPY, once the table fits
}

func (c *copier) open(given []data.Column) error {
	ids := c.table.IDs
	c.given, c.key = given, slices.IndexFunc(given, func(g data.Column) bool { return g.Name == "unique_id" })
	if c.key < 0 {
		ids.Columns = nil
	}
	for _, name := range ids.Columns {
		id, err := c.table.idColumn(c.ctx, c.tx, name)
		if err != nil {
			return err
		}
		c.columns = append(c.columns, id)
	}
	// Data that has a unique_id needs no second, unless its type cannot hold the name of a sum.
	var own column
	if c.shared = slices.Index(ids.Columns, "unique_id"); c.shared >= 0 && ids.areUnique(c.shared, c.columns[c.shared].sqlType == "text") {
		own = c.columns[c.shared]
		c.columns = slices.Delete(c.columns, c.shared, c.shared+1)
	} else {
		c.shared = -1
	}
	c.ids = len(c.columns)
	for _, g := range given {
		name := shorten(g.Name)
		if named(c.columns[:c.ids], name) {
			name = shorten("plume-" + name)
		}
		c.columns = append(c.columns, column{name: name, sqlType: sqlTypes[g.Kind]})
	}
	if c.shared >= 0 {
		c.columns[c.key] = own
	}
	return nil
}

// areUnique reports whether a column holds each series' unique_id or, with sums, nothing.
func (ids IDs) areUnique(column int, sums bool) bool {
	for id, keys := range ids.Keys {
		if key := keys[column]; key != id && (key != "" || !sums) {
			return false
		}
	}
	return true
}

// sqlTypes lacks times, whose type follows from the first.
var sqlTypes = map[data.ColumnKind]string{
	data.TextColumn: "text", data.NumberColumn: "double precision", data.IntColumn: "bigint", data.BoolColumn: "boolean",
}

// typeOf goes by the way in which a time is written, as every reader of plume's CSV has to.
func typeOf(t data.Time) string {
	text := t.String()
	switch _, clock, _ := strings.Cut(text, " "); {
	case strings.ContainsAny(clock, "+-"):
		return "timestamp with time zone"
	case clock != "":
		return "timestamp without time zone"
	case len(text) == len(time.DateOnly) && text[4] == '-':
		return "date"
	case strings.Contains(text, "."):
		return "numeric"
	}
	return "bigint"
}

const null = `\N`

var escapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func appendText(b []byte, text string) []byte {
	if text == "" {
		return append(b, null...)
	}
	return append(b, escapes.Replace(text)...)
}

func (c *copier) Write(row []timeseries.Cell) error {
	b := c.batch
	if c.ids > 0 {
		keys, known := c.table.IDs.Keys[row[c.key].Text]
		if !known {
			return fmt.Errorf("the ids of series %q are unknown", row[c.key].Text)
		}
		for i, key := range keys {
			if i != c.shared {
				b = append(appendText(b, key), '\t')
			}
		}
	}
	for i := range row {
		cell, kind := &row[i], c.given[i].Kind
		if column := &c.columns[c.ids+i]; column.sqlType == "" {
			column.sqlType, column.exact = typeOf(cell.Time), true
		}
		switch {
		case kind == data.TextColumn:
			b = appendText(b, cell.Text)
		case math.IsNaN(cell.Number):
			b = append(b, null...)
		case kind == data.TimeColumn:
			b = append(b, cell.Time.String()...)
		case kind == data.NumberColumn:
			b = strconv.AppendFloat(b, cell.Number, 'g', -1, 64)
		default:
			b = strconv.AppendInt(b, int64(cell.Number), 10)
		}
		b = append(b, '\t')
	}
	b[len(b)-1] = '\n'
	if c.batch = b; len(b) < batchBytes {
		return nil
	}
	return c.flush()
}

// Close sends the last rows, but commits nothing: a table is also closed after a failure.
func (c *copier) Close() error { return c.flush() }

func (c *copier) flush() error {
	if c.sql == "" {
		names := make([]string, len(c.columns))
		for i := range c.columns {
			if names[i] = quote(c.columns[i].name); c.columns[i].sqlType == "" {
				c.columns[i].sqlType = typeOf(c.table.IDs.Time)
			}
		}
		if err := c.table.fit(c.ctx, c.tx, c.columns); err != nil {
			return err
		}
		c.sql = fmt.Sprintf("copy %s (%s) from stdin", c.table.name, strings.Join(names, ", "))
	}
	bounded, cancel := c.tx.statement(c.ctx)
	defer cancel()
	_, err := c.tx.conn.CopyFrom(bounded, bytes.NewReader(c.batch), c.sql)
	c.batch = c.batch[:0]
	return c.tx.explain(c.ctx, err)
}
