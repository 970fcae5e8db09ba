// Package job holds the steps of each command, apart from its flags.
package job

import (
	"context"
	"io"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
)

// A Job is one command's settings and surroundings.
type Job struct {
	Config     config.Config // with the flags and the DATA argument laid over it
	ConfigPath string
	AsOf       string   // hides later targets and past covariates
	Series     []string // narrows the output; nil means all

	Stdin   io.Reader
	Stdout  io.Writer
	Console *console.Console // nil shows nothing
	Host    Host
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

// openData opens the job's data, and gives its name for messages.
func (j *Job) openData(ctx context.Context) (r io.ReadCloser, name string, err error) {
	if j.Config.Data.Path == "" {
		return nil, "", data.Invalidf("no data: name a file, or - for standard input, or set data.path in the config")
	}
	if location := string(j.Config.Data.Path); location != "-" {
		r, err = files.OpenTable(ctx, location)
		return r, files.Name(location), err
	}
	return j.open(ctx, "-")
}

func (j *Job) open(ctx context.Context, location string) (r io.ReadCloser, name string, err error) {
	if location == "-" {
		return io.NopCloser(j.Stdin), "standard input", nil
	}
	r, err = files.Open(ctx, location)
	return r, files.Name(location), err
}

func (j *Job) read(ctx context.Context, opts data.Options) (data.Panel, data.Reading, error) {
	r, name, err := j.openData(ctx)
	if err != nil {
		return data.Panel{}, data.Reading{}, err
	}
	defer r.Close()
	opts.Limits = j.Host.Limits
	panel, reading, err := data.Read(ctx, r, name, opts)
	if err != nil {
		return data.Panel{}, reading, j.Config.Locate(err)
	}
	return panel, reading, nil
}

// Narrow returns the series that --series names, or the whole panel without it.
func (j *Job) Narrow(panel data.Panel) (data.Panel, error) {
	if len(j.Series) == 0 {
		return panel, nil
	}
	narrow, err := panel.Select(j.Series...)
	if err != nil && len(panel.Series) > 0 {
		return data.Panel{}, data.Invalidf("--series: %w; the ids look like %q", err, panel.Series[0].ID)
	}
	return narrow, err
}

// shown returns a test of whether --series lets a series into the output.
func (j *Job) shown() func(id string) bool {
	named := map[string]bool{}
	for _, id := range j.Series {
		named[id] = true
	}
	return func(id string) bool { return len(named) == 0 || named[id] }
}
