package job

import (
	"context"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

func isStdout(location string) bool { return location == "" || location == "-" }

// Write gives a location, whole or not at all, what write produces. The
// locations "" and "-" are standard output.
func (j *Job) Write(ctx context.Context, location string, write func(io.Writer) error) error {
	if isStdout(location) {
		return files.Stream(ctx, j.Stdout, write)
	}
	return files.Write(ctx, location, write)
}

// FormatOf returns the table format that a location's extension asks for.
func FormatOf(location string) data.Format { return data.FormatOf(files.Name(location)) }

// CheckOutputs refuses, before any long work, locations that cannot be written
// or that would replace an input or one another.
func (j *Job) CheckOutputs(ctx context.Context, locations ...string) error {
	for i, location := range locations {
		if isStdout(location) {
			continue
		}
		for _, input := range []struct{ what, location string }{
			{"the data", string(j.Config.Data.Path)},
			{"the future covariates", string(j.Config.Data.FuturePath)},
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
