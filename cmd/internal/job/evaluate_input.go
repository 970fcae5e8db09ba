package job

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
)

// Backtest returns the comparison of the models that the config describes, without
// incumbents and segments.
func (j *Job) Backtest(ctx context.Context) (eval.Backtest, error) {
	c := j.Config
	b := eval.Backtest{Folds: c.Evaluate.Folds, Split: c.Evaluate.Split, Series: j.Series, Threads: c.Train.Threads}
	var entries []config.Comparison
	for i, entry := range c.Evaluate.Compare {
		if entry.Path == "" {
			entries = append(entries, entry)
		} else if entry.SetsModel() {
			return b, c.Invalidf(entryKey(i), "an entry with a path is a file of past forecasts, and takes only a name; give the model an entry of its own")
		}
	}
	if len(entries) == 0 {
		entries = []config.Comparison{{}}
		for _, kind := range []forecast.Kind{forecast.Polynomial, forecast.SeasonalNaive} {
			if c.Model.Kind != kind && c.Model.Task != forecast.TaskReconstruct {
				entries = append(entries, config.Comparison{Model: config.Model{Kind: kind}})
			}
		}
	}
	for _, entry := range entries {
		own := c.With(entry)
		model, err := j.WithWeights(ctx, own.Recipe(), own)
		if err != nil {
			return b, err
		}
		b.Models = append(b.Models, eval.Candidate{Name: entry.Name, Model: model})
	}
	if m := b.Models[0].Model; m.Horizon == 0 && b.Split == 0 && m.Task != forecast.TaskReconstruct {
		return b, errNoHorizon()
	}
	return b, nil
}

func entryKey(i int) string { return fmt.Sprintf("evaluate.compare[%d]", i+1) }

// incumbents reads the past forecasts that evaluate.compare names.
func (j *Job) incumbents(ctx context.Context, like data.Reading) (all []eval.Candidate, err error) {
	for i, entry := range j.Config.Evaluate.Compare {
		if entry.Path == "" {
			continue
		}
		found, err := j.readIssued(ctx, entry.Path, like)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entryKey(i), err)
		}
		var names []string
		for _, c := range found {
			names = append(names, c.Name)
		}
		switch column := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, entry.Name) }); {
		case entry.Name == "":
			all = append(all, found...)
		case column >= 0 || len(found) == 1:
			all = append(all, eval.Candidate{Name: entry.Name, Issued: found[max(column, 0)].Issued})
		default:
			return nil, j.Config.Invalidf(entryKey(i), "the file has the forecasts of %s; give one of these as the name, or no name to score them all", strings.Join(names, ", "))
		}
	}
	return all, nil
}

func (j *Job) readIssued(ctx context.Context, path config.Path, like data.Reading) ([]eval.Candidate, error) {
	r, name, err := j.open(ctx, string(path))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return eval.ReadIssued(ctx, r, name, like.Options)
}

// groupings returns the segments of evaluate.by. Columns that the models do not use take
// a second reading, so that asking for a breakdown changes no forecast.
func (j *Job) groupings(ctx context.Context, panel data.Panel, reading data.Reading) ([]eval.Grouping, error) {
	opts := j.Options()
	opts.Static = slices.Clone(opts.Static)
	unused := false
	for _, column := range j.Config.Evaluate.By {
		if _, err := eval.ByColumn(panel, column); err != nil {
			opts.Static, unused = append(opts.Static, column), true
		}
	}
	if unused {
		opts.Hints = reading.Options.Hints
		quiet := *j
		quiet.Console = nil
		var err error
		if panel, _, err = quiet.ReadPanel(ctx, opts); err != nil {
			return nil, fmt.Errorf("evaluate.by: %w", err)
		}
	}
	var groupings []eval.Grouping
	for _, column := range j.Config.Evaluate.By {
		g, err := eval.ByColumn(panel, column)
		if err != nil {
			return nil, err
		}
		groupings = append(groupings, g)
	}
	return groupings, nil
}
