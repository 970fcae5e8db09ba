package job

import (
	"context"
	"errors"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/postgres"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

const futureQueryKey = "data.future_query"

// checkQueries refuses a query without a database, and a database without a query. It quotes no
// location, since one that is not a URL may be a connection string with a password.
func (j *Job) checkQueries(opts data.Options) error {
	const needsURL = "it needs a database; give the data as a URL, like postgres://user@host/database, or leave this out"
	c, d := j.Config, j.Config.Data
	switch database := files.IsDatabase(string(d.Path)); {
	case database && d.Query == "":
		return data.Invalidf("which rows of the database? Add --query 'select day, store, units from sales', or set data.query in the config")
	case !database && d.Query != "":
		return c.Invalidf("data.query", needsURL)
	case files.IsDatabase(string(d.FuturePath)):
		return c.Invalidf("data.future_path", "it takes a file; use %s to read them from the data's database", futureQueryKey)
	case d.FutureQuery == "":
		return nil
	case !database:
		return c.Invalidf(futureQueryKey, needsURL)
	case d.FuturePath != "":
		return c.Invalidf(futureQueryKey, "data.future_path is set too; keep one of them")
	case len(opts.Future) == 0 && opts.Available == "":
		return c.Invalidf(futureQueryKey, "data.future must name the columns to take from it")
	}
	return nil
}

// openQuery starts data.query, with options that run data.future_query in the same snapshot.
func (j *Job) openQuery(ctx context.Context, opts data.Options) (opened, error) {
	d := j.Config.Data
	snapshot, err := postgres.OpenSnapshot(ctx, string(d.Path), j.table)
	if err != nil {
		return opened{}, err
	}
	rows, err := snapshot.Query(ctx, "data.query", string(d.Query))
	if err != nil {
		return opened{}, errors.Join(err, snapshot.Close())
	}
	if d.FutureQuery != "" {
		opts.FuturePath = futureQueryKey
		opts.Open = func(ctx context.Context, name string) (io.ReadCloser, error) {
			return snapshot.Query(ctx, name, string(d.FutureQuery))
		}
	}
	return opened{rows, files.Name(string(d.Path)), opts, snapshot}, nil
}

// checkTable refuses a table that could not be written. Reading then refuses a query that reads it.
func (j *Job) checkTable(ctx context.Context, location string) (err error) {
	if j.Table == "" {
		return data.Invalidf("%s is a database; add --table NAME if the command has that flag, or else name a file", files.Name(location))
	}
	j.table, err = postgres.OpenTable(ctx, location, j.Table)
	return err
}

// WriteTable replaces the rows of the table that [Job.CheckOutputs] accepted, if the guard, which may be nil, agrees.
func (j *Job) WriteTable(ctx context.Context, guard files.Guard, write func(io.Writer) error) error {
	return j.table.Replace(ctx, guard, write)
}

// Identify tells the table to be written, if there is one, the ids of the series and of their sums by the groups.
func (j *Job) Identify(h *reconcile.Hierarchy, groups [][]string) {
	if j.table == nil || len(h.Panel.Series) == 0 {
		return
	}
	labels := labelsOf(h, groups)
	ids := postgres.IDs{Keys: make(map[string][]string, len(labels.IDs)), Time: h.Panel.Series[0].TimeAt(0)}
	for _, column := range labels.Columns {
		ids.Columns = append(ids.Columns, column.Name)
	}
	for i, id := range labels.IDs {
		keys := make([]string, len(labels.Columns))
		for c, column := range labels.Columns {
			if label := column.Labels[i]; label != nil {
				keys[c] = *label
			}
		}
		ids.Keys[id] = keys
	}
	if panel := h.Panel; panel.Rules.Wide && len(panel.IDColumns) > 0 {
		ids.Derived = panel.IDColumns[len(panel.IDColumns)-1]
	}
	j.table.IDs = ids
}
