package job

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/reconcile"
)

// ReadPanel reads the job's data under opts, which start from Options, and says what it read.
// The columns of forecast.total and forecast.groups are read as static ones, unless they are ids.
func (j *Job) ReadPanel(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	panel, reading, err := j.readLabelled(ctx, opts)
	if err != nil {
		return data.Panel{}, reading, err
	}
	j.Console.Notef("%s", reading.Summary())
	j.Console.Notes(reading.Notes, reading.Warnings...)
	j.tellReading(panel, reading)
	j.Identify(&reconcile.Hierarchy{Panel: panel, Series: len(panel.Series)}, nil)
	return panel, reading, nil
}

// withOutputColumns adds the columns of the total and the groups to the static ones. Where the ids
// are yet to be found, it returns those of the groups instead.
func (j *Job) withOutputColumns(opts data.Options) (_ data.Options, unplaced []string) {
	outputs := j.Config.Recipe().Outputs
	opts, columns := withStatic(opts, outputs.TotalColumn), slices.Concat(outputs.Groups...)
	if len(opts.ID)+len(opts.Hints.ID) == 0 {
		return opts, columns
	}
	return withStatic(opts, columns...), nil
}

func (j *Job) readLabelled(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	opts, columns := j.withOutputColumns(opts)
	if len(columns) == 0 {
		return j.read(ctx, opts)
	}
	// Only reading tells which columns are the ids, so the others may take a second one.
	first, second, seen := *j, *j, new(bytes.Buffer)
	if j.Config.Data.Path == "-" {
		first.Stdin, second.Stdin = io.TeeReader(j.Stdin, seen), io.MultiReader(seen, j.Stdin)
	}
	panel, reading, err := first.read(ctx, opts)
	lacking := slices.DeleteFunc(columns, func(column string) bool {
		_, ok := panel.Label(column)
		return ok
	})
	if len(lacking) == 0 || err != nil && !errors.Is(err, data.ErrInvalid) {
		return panel, reading, err
	}
	panel, reading, again := second.read(ctx, withStatic(opts, lacking...))
	if again != nil && err != nil {
		return panel, reading, err
	} else if again != nil {
		return panel, reading, j.Config.Invalidf("forecast.groups", "%v", again)
	}
	return panel, reading, nil
}

// withStatic adds to the static columns those that are not yet among them or the ids.
func withStatic(opts data.Options, columns ...string) data.Options {
	for _, column := range columns {
		same := func(name string) bool { return strings.EqualFold(name, column) }
		if column != "" && !slices.ContainsFunc(slices.Concat(opts.ID, opts.Hints.ID, opts.Static), same) {
			opts.Static = append(slices.Clip(opts.Static), column)
		}
	}
	return opts
}

// Options returns how to read the job's data.
func (j *Job) Options() data.Options {
	opts := j.Config.Options()
	// Messages and run records quote the path, so it is given without a URL's query.
	location := opts.FuturePath
	opts.AsOf, opts.FuturePath = j.AsOf, files.Name(location)
	opts.Open = func(ctx context.Context, _ string) (io.ReadCloser, error) { return files.OpenTable(ctx, location) }
	return opts
}

// An opened is the job's data, ready for a reader of package data.
type opened struct {
	content io.Reader
	name    string       // for messages
	opts    data.Options // to read it with
	io.Closer
}

// openData opens the job's data, to be read under opts.
func (j *Job) openData(ctx context.Context, opts data.Options) (opened, error) {
	location := string(j.Config.Data.Path)
	if location == "" {
		return opened{}, data.Invalidf("no data: name a file, or - for standard input, or set data.path in the config")
	}
	switch err := j.checkQueries(opts); {
	case err != nil:
		return opened{}, err
	case files.IsDatabase(location):
		return j.openQuery(ctx, opts)
	case location == "-":
		return opened{j.Stdin, cmp.Or(j.Host.Name, "standard input"), opts, io.NopCloser(nil)}, nil
	}
	r, err := files.OpenTable(ctx, location)
	if err != nil {
		return opened{}, err
	}
	return opened{r, files.Name(location), opts, r}, nil
}

func (j *Job) open(ctx context.Context, location string) (r io.ReadCloser, name string, err error) {
	if location == "-" {
		return io.NopCloser(j.Stdin), "standard input", nil
	}
	r, err = files.Open(ctx, location)
	return r, files.Name(location), err
}

func (j *Job) read(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	opts.Limits = j.Host.Limits
	in, err := j.openData(ctx, opts)
	if err != nil {
		return data.Panel{}, data.Reading{}, err
	}
	defer in.Close()
	panel, reading, err := data.Read(ctx, in.content, in.name, in.opts)
	if err != nil {
		return data.Panel{}, reading, j.Config.Locate(err)
	}
	// The collector sizes the heap by what it last found, which was the file's columns beside the panel.
	const manyRows = 1 << 20
	if reading.Rows >= manyRows {
		runtime.GC()
	}
	return panel, reading, nil
}
