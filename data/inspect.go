package data

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/plume-forecast/plume/data/internal/findings"
	"github.com/plume-forecast/plume/data/internal/grid"
	"github.com/plume-forecast/plume/data/internal/records"
)

// An Inspection is what [Inspect] found.
type Inspection struct {
	Reading Reading
	Panel   Panel
	Season  int
	// Duplicates counts, by id, the rows beyond the first at their step.
	Duplicates map[string]int

	// Suggested names every choice that was made, and is what a config for the file should say.
	Suggested Options
	// Problems lists why Read would refuse the file under the options given. Suggested mends them, by guessing,
	// but it never guesses the target.
	Problems []string
	// Candidates lists the columns that could be the target, if that is not clear. Panel then holds the first.
	Candidates []string
}

// Inspect reads a file as [Read] does, but carries on past the faults that an
// option mends. Bad cells are still errors.
func Inspect(ctx context.Context, in io.Reader, name string, opts Options) (Inspection, error) {
	log := &findings.Log{Name: name, Lenient: true}
	read, err := readContent(ctx, in, opts, log)
	if err != nil {
		return Inspection{}, err
	}
	panel := read.panel
	found := Inspection{Reading: read.reading, Panel: panel, Season: panel.SeasonLength(), Problems: log.Problems}
	found.Suggested = suggest(read.rows, read.grid, opts, found.Season)
	if found.Candidates = read.rows.Sample.NamesOf(read.rows.Roles.Candidates); found.Candidates != nil {
		found.Suggested.Target = nil
		standIn := slices.IndexFunc(found.Reading.Columns, func(c ColumnReading) bool { return c.Role == RoleTarget })
		found.Reading.Columns[standIn].Role = RoleUnused
	}
	found.Duplicates = duplicatesByID(read.rows, read.grid)
	if read.grid.Numbered {
		found.Reading.Options.Frequency = found.Suggested.Frequency
	}
	return found, nil
}

// duplicatesByID counts each series' rows beyond the first at their step. Rows that are finer than the steps are not duplicates.
func duplicatesByID(r *records.Records, g *grid.Grid) map[string]int {
	counts := map[string]int{}
	for group, n := range r.Duplicates.Counts {
		for target := 0; n > 0 && target < len(r.Targets) && !g.Combines(); target++ {
			counts[r.IDOf(records.Key{Group: group, Target: target})] = n
		}
	}
	return counts
}

// suggest returns the options with every choice and guess written in. A detected
// schedule is left open, so that a job follows a change of opening hours.
func suggest(r *records.Records, g *grid.Grid, o Options, season int) Options {
	o.Hints, o.ID = Hints{}, r.IDOption()
	o.Duplicates, o.Gaps, o.Decimal = r.Duplicates.Way, g.Gaps, cmp.Or(r.Marks.Guessed, o.Decimal)
	if g.Frequency.Schedule().IsZero() {
		o.Season = season
	}
	if !slices.Equal(o.Target, []string{AllTargets}) {
		o.Target = r.Sample.NamesOf(r.Roles.Target)
	}
	if r.Times != nil {
		o.Time = r.Sample.Names[r.Roles.Time[0]]
	}
	switch {
	case g.Numbered && !o.EveryRow:
		o.Frequency = NoFrequency
	case g.Combines() && o.Frequency != "": // its name may hold the month in which a year starts
	case !g.Numbered && g.Frequency.Duration() > 0:
		o.Frequency = g.Frequency.Unscheduled().String()
	}
	if r.Axis.GuessedOrder {
		o.TimeFormat = r.Times.FormatOf(r.Axis.Order)
	}
	return o
}
