// Package job holds the steps of each command, apart from its flags.
package job

import (
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/postgres"
	"github.com/plume-forecast/plume/data"
)

// A Job is one command's settings and surroundings.
type Job struct {
	Config     config.Config // with the flags and the DATA argument laid over it
	ConfigPath string
	AsOf       string   // hides later targets and past covariates
	Series     []string // narrows the output; nil means all
	Table      string   // the one to write, if the output is a database

	Stdin   io.Reader
	Stdout  io.Writer
	Console *console.Console // nil shows nothing
	Host    Host

	table *postgres.Table // once the outputs are checked; copies of the job share it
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
	narrow.Related = slices.Concat(panel.Series, panel.Related)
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
