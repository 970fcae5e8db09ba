package job

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/postgres"
	"github.com/plume-forecast/plume/data"
)

func isStdout(location string) bool { return location == "" || location == "-" }

// Write gives a location, whole or not at all, what write produces. The
// locations "" and "-" are standard output.
func (j *Job) Write(ctx context.Context, location string, write func(io.Writer) error) error {
	if isStdout(location) {
		return files.Stream(ctx, j.Stdout, write)
	} else if j.table != nil && files.IsDatabase(location) {
		return j.WriteTable(ctx, nil, write)
	}
	return files.Write(ctx, location, write)
}

// FormatOf returns the table format that a location's extension asks for.
func FormatOf(location string) data.Format {
	if files.IsDatabase(location) {
		return postgres.Format
	}
	return data.FormatOf(files.Name(location))
}

// CheckTable refuses a location whose format could not hold a table of so many
// rows, or whose extension promises a format that plume does not write.
func CheckTable(location string, rows int) error {
	if files.IsDatabase(location) {
		return nil
	}
	name := files.Name(location)
	switch extension := strings.ToLower(filepath.Ext(name)); extension {
	case ".tsv", ".xls", ".xlsm", ".ods", ".feather", ".arrow", ".zip", ".zst", ".bz2", ".xz",
		".html", ".pdf", ".png", ".svg", ".yaml", ".plume":
		return data.Invalidf("%s: a table cannot be written as %s; use .csv, .csv.gz, .json, .jsonl, .xlsx or .parquet", name, extension)
	}
	if FormatOf(location) == data.XLSX && rows >= excelize.TotalRows {
		return data.Invalidf("%s: %d rows are too many for a sheet; use .csv, .csv.gz or .parquet", name, rows)
	}
	return nil
}

// CheckOutputs refuses, before any long work, locations that cannot be written
// or that would replace an input or one another. Only the first may be a database.
func (j *Job) CheckOutputs(ctx context.Context, locations ...string) error {
	source := string(j.Config.Data.Path)
	if source == "-" {
		source = "/dev/stdin" // which may be a file, given with <
	}
	for i, location := range locations {
		if isStdout(location) {
			continue
		} else if i == 0 && files.IsDatabase(location) {
			if err := j.checkTable(ctx, location); err != nil {
				return err
			}
			continue
		}
		for _, input := range []struct{ what, location string }{
			{"the data", source},
			{"the future covariates", string(j.Config.Data.FuturePath)},
			{"the weights", string(j.Config.Model.Weights)},
			{"the config", j.ConfigPath},
		} {
			if err := Protect(input.what, input.location, location); err != nil {
				return err
			}
		}
		if err := Protect("the other output", location, locations[:i]...); err != nil {
			return err
		}
		if err := files.CheckWritable(ctx, location); err != nil {
			return err
		}
	}
	return nil
}

// Protect refuses outputs that would replace a location, which holds what.
func Protect(what, location string, outputs ...string) error {
	for _, output := range outputs {
		if !isStdout(location) && !isStdout(output) && files.Same(location, output) {
			return data.Invalidf("writing %s would replace %s; choose another name", files.Name(output), what)
		}
	}
	return nil
}

// NumberColumns returns a column of numbers for each name.
func NumberColumns(names ...string) []data.Column {
	columns := make([]data.Column, len(names))
	for i, name := range names {
		columns[i] = data.Column{Name: name, Kind: data.NumberColumn}
	}
	return columns
}
