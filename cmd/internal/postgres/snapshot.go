package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unsafe"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

// A Snapshot runs queries, one after another, that all see the database as it was at one moment, and cannot change it.
type Snapshot struct {
	tx     *transaction
	output *Table
	cancel context.CancelFunc // of the last query
}

// OpenSnapshot connects to a database. Output is the table that will be made from the rows, or nil.
// The queries may not read it, and its id columns get the types that they have in the first.
func OpenSnapshot(ctx context.Context, url string, output *Table) (*Snapshot, error) {
	tx, err := begin(ctx, url, "isolation level repeatable read, read only")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Name(url), err)
	}
	return &Snapshot{tx: tx, output: output}, nil
}

// Close ends the snapshot, even in the middle of a query.
func (s *Snapshot) Close() error {
	s.tx.close()
	if s.cancel != nil {
		s.cancel()
	}
	return nil
}

// Query starts a query, whose rows are for the readers of package data. Its errors begin with name.
func (s *Snapshot) Query(ctx context.Context, name, sql string) (io.ReadCloser, error) {
	columns, texts, err := s.describe(ctx, sql)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	bounded, cancel := s.tx.statement(ctx)
	s.cancel = cancel
	r := rows{result: s.tx.conn.ExecParams(bounded, sql, nil, nil, nil, nil), texts: texts, cells: make([]string, len(texts))}
	var end error
	return data.Rows("PostgreSQL", columns, func() ([]string, error) {
		if end == nil && r.next() {
			return r.cells, nil
		} else if end == nil {
			_, err := r.result.Close()
			cancel()
			if end = io.EOF; err != nil {
				end = fmt.Errorf("%s: %w", name, s.tx.explain(ctx, err))
			} else if err := s.refuseOutput(ctx); err != nil { // only now are the tables of its functions known
				end = fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil, end
	}), nil
}

// describe says, without running a query, what its columns are.
func (s *Snapshot) describe(ctx context.Context, sql string) (columns []data.RowColumn, texts []textOf, err error) {
	bounded, cancel := s.tx.statement(ctx)
	defer cancel()
	statement, err := s.tx.conn.Prepare(bounded, "", sql, nil)
	switch refusal, _ := errors.AsType[*pgconn.PgError](err); {
	case refusal != nil && refusal.Position > 0:
		return nil, nil, fmt.Errorf("at character %d: %w", refusal.Position, s.tx.explain(ctx, err))
	case err != nil:
		return nil, nil, s.tx.explain(ctx, err)
	case len(statement.Fields) == 0:
		return nil, nil, data.Invalidf("it gives no columns; write one query, like select day, store, units from sales")
	case len(statement.ParamOIDs) > 0:
		return nil, nil, data.Invalidf("it has a parameter, such as $1; write the value in its place")
	}
	known, types := map[[2]string][]string{}, map[string]string{}
	for _, field := range statement.Fields {
		key := [2]string{strconv.FormatUint(uint64(field.DataTypeOID), 10), strconv.Itoa(int(field.TypeModifier))}
		if known[key] == nil {
			if known[key], err = s.tx.run(ctx, "select typcategory, format_type(oid, $2) from pg_type where oid = $1", key[:]...); err != nil {
				return nil, nil, err
			}
		}
		column, text := s.columnOf(field, known[key][0], known[key][1])
		columns, texts, types[field.Name] = append(columns, column), append(texts, text), known[key][1]
	}
	if s.output != nil && s.cancel == nil {
		s.output.sourceTypes = types
	}
	return columns, texts, s.refuseOutput(ctx)
}

// refuseOutput fails if the queries so far have read the output. Their locks tell, even through views and functions.
// Two URLs may lead to one database, or to its replica, so the table is known by its number and its names.
func (s *Snapshot) refuseOutput(ctx context.Context) error {
	if s.output == nil || s.output.identity == nil {
		return nil
	}
	found, err := s.tx.run(ctx, `select 1 from pg_locks join pg_class c on c.oid = relation
		where pid = pg_backend_pid() and c.oid = $1 and relname = $2 and current_database() = $3`, s.output.identity...)
	if found != nil {
		return data.Invalidf("it reads the table %s, whose rows would be replaced; write to another table", s.output.name)
	}
	return err
}

// A textOf turns the server's text for a value into what package data reads. Nil keeps it.
type textOf func([]byte) []byte

// columnOf goes by a type's category in pg_type, which the types of extensions have too.
func (s *Snapshot) columnOf(field pgconn.FieldDescription, category, typeName string) (column data.RowColumn, text textOf) {
	column.Name = field.Name
	switch oid := field.DataTypeOID; {
	case oid == pgtype.TimestamptzOID:
		column.Zone = placeOf(s.tx.conn.ParameterStatus("TimeZone"))
	case oid == pgtype.NumericOID:
		text = withoutTrailingZeros
	case oid == pgtype.BPCharOID:
		column.Text, text = true, func(padded []byte) []byte { return bytes.TrimRight(padded, " ") }
	case category == "B":
		yes, no := []byte("true"), []byte("false")
		text = func(letter []byte) []byte {
			if letter[0] == 't' {
				return yes
			}
			return no
		}
	case slices.Contains([]string{"A", "C", "G", "P", "R", "T"}, category): // arrays, records, shapes, ranges and intervals
		column.Unknown, text = typeName, func([]byte) []byte { return nil }
	case category != "N" && category != "D":
		column.Text = true
	}
	return column, text
}

// placeOf returns a session's time zone if it is a place, whose offsets are known for the future too.
func placeOf(zone string) string {
	if _, err := time.LoadLocation(zone); err != nil || zone == "UTC" || zone == "Etc/UTC" || zone == "localtime" {
		return ""
	}
	return zone
}

// withoutTrailingZeros writes whole numbers without a fraction, since they may be ids or parts of a date.
func withoutTrailingZeros(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// rows holds the current row of a result as text.
type rows struct {
	result *pgconn.ResultReader
	texts  []textOf
	cells  []string
}

func (r *rows) next() bool {
	if !r.result.NextRow() {
		return false
	}
	for i, value := range r.result.Values() {
		if r.texts[i] != nil && value != nil {
			value = r.texts[i](value)
		}
		// The connection's buffer lasts until the next row, which is all that data.Rows asks.
		r.cells[i] = unsafe.String(unsafe.SliceData(value), len(value))
	}
	return true
}
