package postgres

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

const (
	// mark starts the comment of every table that plume has made. Those tables outlive releases, so it never changes.
	mark    = "Made by plume"
	comment = mark + ", which replaces all its rows. Keep these words at the start of this comment."
	// maxName is the most bytes in a name. The server cuts a longer one short.
	maxName = 63
)

// A Table is one whose rows plume may replace. It need not exist yet.
type Table struct {
	// IDs says what the id columns hold. Without it, the table has only the columns that are written.
	IDs IDs

	url, name   string            // the name is quoted
	identity    []string          // its number, its name and its database's; nil if it is absent
	sourceTypes map[string]string // of the columns of the data, if that is a query
}

// IDs are the id columns of the data, and each series' values in them.
type IDs struct {
	Columns []string
	Derived string              // the one that names each series' target, and is not the data's column of that name
	Keys    map[string][]string // by unique_id; "" is NULL, as in a column that a sum adds up over
	Time    data.Time           // any of the data's, for the type of a column that has none
}

// OpenTable says early, and without changing anything, why a table could not be written.
// The name is NAME or SCHEMA.NAME, and is taken letter for letter.
func OpenTable(ctx context.Context, url, name string) (*Table, error) {
	parts := strings.SplitN(name, ".", 2)
	for i, part := range parts {
		if part == "" || len(part) > maxName || strings.ContainsRune(part, 0) {
			return nil, data.Invalidf("%q cannot be the name of a table; write NAME or SCHEMA.NAME, each of 1 to %d bytes", name, maxName)
		}
		parts[i] = quote(part)
	}
	t := &Table{url: url, name: strings.Join(parts, ".")}
	return t, t.within(ctx, func(tx *transaction) (err error) {
		if t.identity, err = t.find(ctx, tx); err != nil {
			return err
		}
		// Trying, and rolling back, finds a missing schema, a missing privilege and a server that only reads.
		trials := []string{"delete from " + t.name + " where false", "insert into " + t.name + " select where false"}
		if t.identity == nil {
			trials = []string{"create table if not exists " + t.name + " ()"}
		}
		return tx.runAll(ctx, trials...)
	})
}

// Replace gives the table the rows that write produces in [Format], in one transaction, if the guard,
// which may be nil, still agrees at its end.
//
// It deletes and does not truncate, which would make readers wait, and show an empty table to
// those whose snapshot is older.
func (t *Table) Replace(ctx context.Context, guard files.Guard, write func(io.Writer) error) error {
	return t.within(ctx, func(tx *transaction) error {
		if err := t.empty(ctx, tx); err != nil {
			return err
		}
		if err := write(destination{&copier{ctx: ctx, tx: tx, table: t}}); err != nil {
			return err
		}
		if guard != nil {
			if err := guard(ctx); err != nil {
				return err
			}
		}
		_, err := tx.run(ctx, "commit")
		if err != nil && tx.conn.IsClosed() {
			return fmt.Errorf("%w; this was during the commit, so the table has either all the old rows or all the new", err)
		}
		return err
	})
}

func (t *Table) within(ctx context.Context, work func(*transaction) error) error {
	tx, err := begin(ctx, t.url, "isolation level read committed")
	if err == nil {
		defer tx.close()
		err = work(tx)
	}
	if err != nil {
		return fmt.Errorf("cannot write the table %s in %s: %w", t.name, files.Name(t.url), err)
	}
	return nil
}

// find returns the table's identity, or nil if it is absent. It refuses one that is not plume's.
func (t *Table) find(ctx context.Context, tx *transaction) ([]string, error) {
	found, err := tx.run(ctx, `select oid, relname, current_database(), case when relkind in ('r', 'p') then obj_description(oid, 'pg_class') end
		from pg_class where oid = to_regclass($1)`, t.name)
	switch {
	case found == nil:
		return nil, err
	case !strings.HasPrefix(found[3], mark):
		return nil, data.Invalidf("plume did not make it, and would replace all its rows; choose another name")
	}
	return found[:3], nil
}

// empty makes the table or deletes its rows, once any other writer has finished. Readers do not wait.
func (t *Table) empty(ctx context.Context, tx *transaction) error {
	// A table that is absent cannot be locked, so writers take turns by its name, without any schema.
	if _, err := tx.run(ctx, "select pg_advisory_xact_lock(hashtext('plume'), hashtext(n[cardinality(n)])) from parse_ident($1) n", t.name); err != nil {
		return err
	}
	// Taking that lock does not refresh the session's cache of names, as taking a table's does.
	if _, err := tx.run(ctx, "select from pg_description limit 0"); err != nil {
		return err
	}
	found, err := t.find(ctx, tx)
	switch {
	case err != nil:
		return err
	case found == nil:
		return tx.runAll(ctx, "create table "+t.name+" ()", "comment on table "+t.name+" is '"+comment+"'")
	}
	return tx.runAll(ctx, "delete from "+t.name)
}

// A column is one of the table's.
type column struct {
	name, sqlType string
	// exact says that a column of another type would change the values, or no longer join to the data.
	exact bool
}

// fit adds the columns that the emptied table lacks, and changes the types that must change.
func (t *Table) fit(ctx context.Context, tx *transaction, columns []column) error {
	var changes []string
	for _, c := range columns {
		has, err := tx.run(ctx, "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = $1::regclass and attname = $2 and attnum > 0", t.name, c.name)
		switch {
		case err != nil:
			return err
		case has == nil:
			changes = append(changes, fmt.Sprintf("add %s %s", quote(c.name), c.sqlType))
		case c.exact && has[0] != c.sqlType:
			changes = append(changes, fmt.Sprintf("alter %s type %s using null", quote(c.name), c.sqlType))
		}
	}
	if changes == nil {
		return nil
	}
	return tx.runAll(ctx, "alter table "+t.name+" "+strings.Join(changes, ", "))
}

// idColumn returns an id column with the type that it has in the data, if that is known, and known to this database.
func (t *Table) idColumn(ctx context.Context, tx *transaction, name string) (column, error) {
	c := column{name: shorten(name), sqlType: "text"}
	source, known := t.sourceTypes[name]
	if !known || name == t.IDs.Derived {
		return c, nil
	}
	// What to_regtype accepts is a type's name and nothing else, so it may stand in a statement.
	found, err := tx.run(ctx, "select 1 where to_regtype($1) is not null", source)
	if c.exact = true; found != nil {
		c.sqlType = source
	}
	return c, err
}

func (tx *transaction) runAll(ctx context.Context, statements ...string) error {
	for _, sql := range statements {
		if _, err := tx.run(ctx, sql); err != nil {
			return err
		}
	}
	return nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// shorten cuts a column's name as the server would.
func shorten(name string) string { return strings.ToValidUTF8(name[:min(len(name), maxName)], "") }

func named(columns []column, name string) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.name == name })
}
