package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/internal/parallel"
)

// DefaultSensitivity is that of a [Detector] whose own is 0.
const DefaultSensitivity = 0.7

const (
	leastSensitivity, mostSensitivity = 0.001, 10

	threshold = 0.5 // the score that starts an incident
)

// The default warm-up is two seasons, within these bounds. A season too long for them is
// learned on the way, after a short warm-up.
const (
	leastWarmup = 32
	shortWarmup = 200
	mostWarmup  = 1000
)

// A Detector is a recipe for finding anomalies. The zero value of each field is its default.
type Detector struct {
	// Sensitivity is the false alarms to expect in 1,000 rows of one series, from 0.001 to 10.
	Sensitivity float64
	// Warmup is the number of rows of each series that only teach. The default is two seasons.
	Warmup int

	// Model follows each series as [forecast.Model.Follow] says. Its Threads and its
	// Progress, which counts the rows of Detect, also apply with From. Its Cumulative says
	// whether the series are counters, which are judged by their rates; if it is nil, their earlier rows decide.
	Model forecast.Model
	// From, if set, is a fitted forecaster or autoencoder to use instead.
	From *forecast.Predictor

	// Frequency and Gaps are as in [data.Options], for series whose rows have times of their
	// own. The default frequency is the typical step of each series' warm-up.
	Frequency string
	Gaps      data.Gaps
}

// Validate returns an error that matches [data.ErrInvalid] for the first impossible setting.
func (d Detector) Validate() error {
	switch {
	case d.Sensitivity != 0 && !(d.Sensitivity >= leastSensitivity && d.Sensitivity <= mostSensitivity):
		return data.Invalidf("a sensitivity of %v is out of range; give the false alarms to expect in 1,000 rows, from %v to %v",
			d.Sensitivity, leastSensitivity, mostSensitivity)
	case d.Warmup < 0:
		return data.Invalidf("a warm-up of %d is out of range; give a number of rows", d.Warmup)
	}
	return cmp.Or(data.Options{Frequency: d.Frequency, Gaps: d.Gaps}.Validate(), d.Model.Validate())
}

// Detect scores every row of every series, in the panel's order.
func (d Detector) Detect(ctx context.Context, panel data.Panel) ([]Detection, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	all, progress := make([]Detection, len(panel.Series)), newMeter(d.Model.Progress, panel)
	err := parallel.Share(ctx, len(all), d.Model.Threads, func(ctx context.Context, i, threads int) error {
		own, s := d, panel.Series[i]
		own.Model.Threads = threads
		stream, err := own.Stream(panel)
		if err != nil {
			return err
		}
		if all[i], err = stream.pushRows(ctx, s, progress.add); err != nil && len(all) > 1 {
			return fmt.Errorf("series %q: %w", s.ID, err)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// season is 0 where neither the settings nor the frequency, which may be nil, give one.
func (d Detector) season(panel data.Panel, frequency *data.Frequency) int {
	switch {
	case d.From != nil:
		return d.From.Season()
	case panel.Season == 0 && frequency != nil:
		return frequency.Season()
	}
	return panel.Season
}

func (d Detector) defaultWarmup(panel data.Panel, s data.Series) int {
	frequency, _ := d.frequency(s) // an error comes again at the warm-up's end
	season := d.season(panel, frequency)
	if 2*season > mostWarmup {
		return shortWarmup
	}
	return max(2*season, leastWarmup)
}

// frequency returns the step of a series' grid, from its first rows. Nil makes each row a step.
func (d Detector) frequency(s data.Series) (*data.Frequency, error) {
	switch {
	case len(s.Times) == 0:
		return new(s.Timeline.Frequency()), nil
	case d.Frequency == data.NoFrequency:
		return nil, nil
	case d.Frequency != "":
		given, err := data.ParseFrequency(d.Frequency)
		return &given, err
	}
	typical, found := data.TypicalFrequency(s.Times)
	if d.From == nil || d.From.Model().Task == forecast.TaskReconstruct {
		if !found {
			return nil, nil
		}
		return &typical, nil
	}
	// A business day is 1.4 days, and uneven rows are a little off any step.
	trained := d.From.Frequency()
	step := trained.Unscheduled().Duration()
	if found && (2*typical.Duration() > 3*step || 2*step > 3*typical.Duration()) {
		return nil, data.Invalidf("the model was trained on data that is %s, but this is %s; train a model on it, or set data.frequency",
			trained.Describe(), typical.Describe())
	}
	return &trained, nil
}

func (d Detector) cumulative() *bool {
	if d.From != nil {
		return cmp.Or(d.Model.Cumulative, d.From.Model().Cumulative)
	}
	return d.Model.Cumulative
}

func (d Detector) follow(panel data.Panel, known int) (*forecast.Follower, error) {
	if d.From == nil {
		return d.Model.Follow(panel, known)
	}
	from, err := d.From.With(func(m *forecast.Model) { m.Threads, m.Progress = d.Model.Threads, nil })
	if err != nil {
		return nil, err
	}
	return from.Follow(panel, known)
}

// A meter adds up the rows done in series that advance side by side.
type meter struct {
	report func(forecast.Progress)
	mu     sync.Mutex
	now    forecast.Progress
}

func newMeter(report func(forecast.Progress), panel data.Panel) *meter {
	m := &meter{report: report}
	for _, s := range panel.Series {
		m.now.Total += len(s.Values)
	}
	return m
}

func (m *meter) add(rows int) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.now.Done += rows
	m.report(m.now)
}
