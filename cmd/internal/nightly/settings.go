package nightly

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// settings are a job's config as a nightly run sees it, with the defaults filled in.
type settings struct {
	dir                             string // of the config
	store, publish, report, metrics string
	table                           string // if publish is a database
	retrain, keep                   int
	fixedBands                      bool

	// config is all that can change a forecast. It names no location, so a job can move.
	config string
	// reading and recipe are digests of how the data is read, and of how models are trained.
	reading, recipe string
}

func settingsOf(j *job.Job) settings { return settingsWith(j, nil) }

// settingsWith knows the weights of model.weights by their content, not by their location.
func settingsWith(j *job.Job, weights *forecast.Weights) settings {
	c, n := j.Config, j.Config.Nightly
	beside := func(name string) config.Path { return config.Path(filepath.Join(filepath.Dir(j.ConfigPath), name)) }
	s := settings{
		dir:   filepath.Dir(j.ConfigPath),
		store: string(cmp.Or(n.Store, beside("runs"))), publish: string(cmp.Or(n.Publish, beside("forecast.csv"))), metrics: string(n.Metrics),
		retrain: cmp.Or(n.Retrain, 7), keep: cmp.Or(n.Keep, 60), fixedBands: n.Bands == "fixed",
	}
	s.report = cmp.Or(string(n.Report), reportBeside(s.publish))
	if s.table = string(n.Table); files.IsDatabase(s.publish) {
		s.report = string(cmp.Or(n.Report, beside("forecast.html")))
	}

	c.Data.Path, c.Data.FuturePath, c.Data.Query, c.Data.FutureQuery, c.Train.Threads = "", "", "", "", 0
	if c.Model.Weights = ""; weights != nil {
		c.Model.Weights = config.Path(weights.Digest())
	}
	s.config = config.Config{
		Data: c.Data, Forecast: c.Forecast, Model: c.Model, Train: c.Train,
		Nightly: config.Nightly{Retrain: n.Retrain, Bands: n.Bands, Wide: n.Wide, Sensitivity: n.Sensitivity},
	}.YAML()
	s.reading = digest(config.Config{Data: c.Data}.YAML())
	c.Model.Passes = nil
	s.recipe = digest(config.Config{Forecast: config.Forecast{Calibration: c.Forecast.Calibration}, Model: c.Model, Train: c.Train}.YAML())
	return s
}

// StoreOf returns the folder or the URL of a job's store, be it the default.
func StoreOf(j *job.Job) string { return settingsOf(j).store }

// Check refuses a job that no run could do, without opening anything.
func Check(j *job.Job) error {
	model, err := j.ForecastRecipe()
	return cmp.Or(err, j.Config.Locate(forecast.Table{Total: model.Outputs.Total}.Validate(model.Horizon)), checkNamed(j), checkWide(j.Config, model.Outputs))
}

func checkWide(c config.Config, o forecast.Outputs) error {
	switch {
	case c.Nightly.Wide && files.IsDatabase(string(c.Nightly.Publish)):
		return c.Invalidf("nightly.wide", "it would give the database's table new columns every night; leave it out, or publish a file")
	case c.Nightly.Wide && (len(o.Quantiles) > 0 || o.Above != nil || o.Reaches != nil || o.Total > 0 || o.TotalColumn != ""):
		return c.Invalidf("nightly.wide", "it has one column of means for each step, and no room for quantiles, above, reaches or total; ask for one at a time")
	}
	return nil
}

// checkNamed refuses a job whose store would be wherever the command happens to run.
func checkNamed(j *job.Job) error {
	if j.ConfigPath == "" && j.Config.Nightly.Store == "" {
		return data.Invalidf("which job? Name its config with -c FILE")
	}
	return nil
}

// reportBeside returns the location of a forecast with the ending .html.
func reportBeside(publish string) string {
	publish, query := files.SplitQuery(publish)
	publish = strings.TrimSuffix(publish, ".gz")
	return strings.TrimSuffix(publish, filepath.Ext(publish)) + ".html" + query
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// subjectOf is a digest of which quantities the series are. Scores of others mean nothing for them.
func subjectOf(reading data.Reading) string {
	return subjectAt(reading, reading.Frequency.Unscheduled())
}

func subjectAt(reading data.Reading, f data.Frequency) string {
	o := reading.Options
	if o.Target == nil {
		o.Target = o.Hints.Target
	}
	return digest(strings.ToLower(fmt.Sprintf("%q %q", o.Hints.ID, o.Target)), f.Describe())
}

// unknownSubject is what a repair puts in the place of one that was lost.
const unknownSubject = "unknown"

// sameSubject reports whether an earlier file had the same quantities. Business days are days on a schedule.
func (n *night) sameSubject(earlier record.File) bool {
	twin, err := data.ParseFrequency(map[string]string{"B": "D", "D": "B"}[n.reading.Frequency.Unscheduled().String()])
	return earlier.Subject == unknownSubject || earlier.Subject == subjectOf(n.reading) || err == nil && earlier.Subject == subjectAt(n.reading, twin)
}

// inputsOf is a digest of what a model reads and writes. One with other inputs cannot serve.
func inputsOf(model forecast.Model, panel data.Panel, reading data.Reading) string {
	parts := []string{subjectOf(reading), strconv.Itoa(model.Horizon), strconv.Itoa(panel.Season), model.Holidays}
	parts = append(parts, strconv.FormatBool(reading.Options.Gaps == data.GapsZero))
	if len(model.Signs) > 0 || model.Leaders == forecast.NoLeaders {
		parts = append(parts, fmt.Sprint(model.Signs, model.Leaders == forecast.NoLeaders))
	}
	if schedule := reading.Frequency.Schedule(); !schedule.IsZero() {
		parts = append(parts, schedule.String())
	}
	for role, covariates := range [][]data.Covariate{panel.Past, panel.Future, panel.Static} {
		for _, c := range covariates {
			parts = append(parts, fmt.Sprint(role, strings.ToLower(c.Name), c.Categories == nil))
		}
	}
	return digest(parts...)
}

func predictionOf(m forecast.Model, wide bool) record.Prediction {
	return record.Prediction{
		Levels: m.Levels, Passes: m.Passes, Minimum: forecast.FormatBound(m.Minimum), Maximum: forecast.FormatBound(m.Maximum),
		Cumulative: m.Cumulative, Outputs: record.Outputs(m.Outputs), Wide: wide,
	}
}

// applyPrediction lets the predictor extrapolate, since screening has chosen the series that it gets.
func applyPrediction(p record.Prediction, predictor *forecast.Predictor, threads int) (*forecast.Predictor, error) {
	var bounds forecast.Model
	if err := bounds.ParseBounds(p.Minimum, p.Maximum); err != nil {
		return nil, err
	}
	return predictor.With(func(m *forecast.Model) {
		m.Levels, m.Passes, m.Minimum, m.Maximum = p.Levels, p.Passes, bounds.Minimum, bounds.Maximum
		m.Cumulative, m.Extrapolate, m.Threads, m.Progress = p.Cumulative, true, threads, nil
	})
}
