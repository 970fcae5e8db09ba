package data

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/plume-forecast/plume/data/internal/assemble"
	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/load"
	"github.com/plume-forecast/plume/data/internal/records"
	"github.com/plume-forecast/plume/data/internal/table"
)

// Read reads a panel from CSV, JSON, xlsx or Parquet, plain or gzipped, or from a [Folder]. Errors begin with name.
func Read(ctx context.Context, in io.Reader, name string, opts Options) (Panel, Reading, error) {
	found, err := readContent(ctx, in, opts, &findings.Log{Name: name})
	return found.panel, found.reading, err
}

// ReadFile reads a panel from the file, or the folder of Parquet parts, at path, as [Read] does.
func ReadFile(ctx context.Context, path string, opts Options) (Panel, Reading, error) {
	file, err := openFile(ctx, path)
	if err != nil {
		return Panel{}, Reading{}, err
	}
	defer file.Close()
	return Read(ctx, file, path, opts)
}

// Folder returns what [Read] takes for a folder of Parquet parts, as Spark writes. Folders
// within it that are named like store=7 add a column. The paths are those of all its files, parted by slashes.
func Folder(paths []string, content func(path string) ([]byte, error)) io.ReadCloser {
	return table.Folder{Paths: paths, Content: content}
}

func openFolder(folder fs.FS) (io.ReadCloser, error) {
	var paths []string
	err := fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return Folder(paths, func(path string) ([]byte, error) { return fs.ReadFile(folder, path) }), err
}

func openFile(_ context.Context, path string) (io.ReadCloser, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openFolder(os.DirFS(path))
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, Invalidf("%w", err)
	}
	return file, err
}

// An outcome is a panel, and what the steps that read it found.
type outcome struct {
	panel   Panel
	reading Reading
	rows    *records.Records
	grid    *grid.Grid
}

func readContent(ctx context.Context, in io.Reader, opts Options, log *findings.Log) (outcome, error) {
	if err := opts.Validate(); err != nil {
		return outcome{}, err
	}
	columns, err := load.File(ctx, in, load.AsNamed(opts), opts, log)
	if err != nil {
		return outcome{}, err
	}
	return readColumns(ctx, columns, opts, log)
}

func readTable(ctx context.Context, t *table.Table, name string, opts Options) (outcome, error) {
	if err := opts.Validate(); err != nil {
		return outcome{}, err
	}
	log := &findings.Log{Name: name}
	columns, err := load.Table(ctx, t, load.AsNamed(opts), opts, log)
	if err != nil {
		return outcome{}, err
	}
	return readColumns(ctx, columns, opts, log)
}

// readColumns takes the steps from loaded columns to a panel.
func readColumns(ctx context.Context, columns *load.Columns, opts Options, log *findings.Log) (outcome, error) {
	rows, err := records.Sort(ctx, columns, opts, log)
	if err != nil {
		return outcome{}, err
	}
	steps, err := grid.Find(rows, opts)
	if err != nil {
		return outcome{}, err
	}
	draft, err := assemble.Fill(ctx, rows, steps, opts)
	if err != nil {
		return outcome{}, err
	}
	if err := joinPlan(ctx, draft, rows, steps, opts); err != nil {
		return outcome{}, err
	}
	if err := draft.FillAbsent(rows, steps); err != nil {
		return outcome{}, err
	}
	panel, err := draft.Cut(rows, steps)
	if err != nil {
		return outcome{}, err
	}
	noteUnusedPlan(draft.Panel, panel, rows, opts)
	reading := describe(panel, rows, steps, opts)
	reading.lines = draft.Lines
	return outcome{panel, reading, rows, steps}, nil
}

// joinPlan adds the second file, if there is one.
func joinPlan(ctx context.Context, draft *assemble.Draft, rows *records.Records, steps *grid.Grid, opts Options) error {
	if opts.FuturePath == "" {
		return nil
	}
	if steps.Numbered {
		return Invalidf("data.future_path needs times to join on, and with `frequency: none` there are none; put the future rows in %s", rows.Log.Name)
	}
	if opts.Open == nil {
		opts.Open = openFile
	}
	file, err := opts.Open(ctx, opts.FuturePath)
	if err != nil {
		return err
	}
	opts.Hints = hintsOf(rows, steps, opts)
	plan, err := assemble.ReadPlan(ctx, file, rows, opts)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return draft.Join(rows, steps, plan)
}
