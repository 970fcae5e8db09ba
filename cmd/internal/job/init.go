package job

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Init writes to location a commented config that fits the data, and keeps the job's own settings.
func (j *Job) Init(ctx context.Context, location string) error {
	if err := j.CheckOutputs(ctx, location); err != nil {
		return err
	}
	found, err := j.inspect(ctx)
	if err != nil {
		return err
	}
	c := j.Config.Over(config.FromRecipe(forecast.Model{Input: found.Suggested, Horizon: usualHorizon(found)}))
	c = c.MapPaths(func(path config.Path) config.Path {
		plain := config.Path(files.WithoutPassword(string(path)))
		if plain != path {
			j.Console.Warnf("the config leaves out the password of %s; set PGPASSWORD, or put it in ~/.pgpass", files.Name(string(path)))
		}
		return plain
	})
	if !isStdout(location) && !files.IsURL(location) {
		c = c.RelativeTo(filepath.Dir(location))
	}
	j.Console.Notef("%s", found.Reading.Summary())
	j.Console.Notes(found.Reading.Warnings, found.Reading.Warnings...)
	if found.Candidates != nil {
		j.Console.Warnf("the config has no target, since it could be any of %s; set data.target in it, or run init again with --target", someOf(found.Candidates))
	} else if len(found.Problems) > 0 && !isStdout(location) {
		j.Console.Warnf("some settings are guesses; the top of %s says which to check", files.Name(location))
	}
	return j.Write(ctx, location, func(w io.Writer) error {
		fmt.Fprintf(w, "## A config for plume. Lines with one # are options: remove the # to use one.\n## %s\n", oneLine(found.Reading.Summary()))
		for _, problem := range found.Problems {
			fmt.Fprintf(w, "## Check below: %s\n", oneLine(problem))
		}
		_, err := fmt.Fprintf(w, "\n%s", c.Commented(suggestions(found)))
		return err
	})
}

// usualHorizon is what people tend to plan for at the data's frequency, and at
// most a quarter of the longest series.
func usualHorizon(found data.Inspection) int {
	const day = 24 * time.Hour
	horizon := found.Season
	switch step := found.Reading.Frequency.Unscheduled().Duration(); {
	case step >= 300*day:
		horizon = 5
	case step >= 7*day && step < 28*day:
		horizon = 13
	case step >= day && step < 7*day:
		horizon = 4 * found.Season
	case horizon == 1:
		horizon = 10
	}
	longest := 0
	for _, s := range found.Panel.Series {
		longest = max(longest, len(s.Values))
	}
	return max(1, min(horizon, longest/4, 1000))
}

// suggestions are the options that a new user most often wants next.
func suggestions(found data.Inspection) map[string]string {
	options := map[string]string{
		"forecast.levels": "[80, 95]",
		"model.kind":      "lstm",
		"model.dropout":   "[0.05, 0.1]",
		"train.seed":      "1",
	}
	if step := found.Reading.Frequency.Unscheduled().Duration(); step > 0 && step < 7*24*time.Hour {
		options["data.holidays"] = "US"
	}
	if schedule := found.Reading.Frequency.Schedule(); !schedule.IsZero() {
		options["data.schedule"] = config.Inline(schedule.String())
	}
	if found.Candidates != nil {
		options["data.target"] = config.Inline(found.Candidates) + " # keep one"
	}
	var changing, fixed []string
	for _, column := range found.Reading.Columns {
		switch {
		case column.Role != data.RoleUnused:
		case column.Fixed:
			fixed = append(fixed, column.Name)
		default:
			changing = append(changing, column.Name)
		}
	}
	if changing != nil {
		options["data.past"], options["data.future"] = config.Inline(changing), config.Inline(changing)
	}
	if fixed != nil {
		options["data.static"] = config.Inline(fixed)
	}
	return options
}
