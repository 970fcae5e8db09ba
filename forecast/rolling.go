package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

const (
	leastHistory      = 4096    // steps that a stage looks back on, where there are so many
	mostHistory       = 1 << 17 // however long the season
	leastRollingSteps = 24      // of a stage's training
)

// Roll forecasts each step of one series from the steps before it. The panel gives only
// the frequency, the season and the names of the covariates.
//
// The model trains on the first known steps, and learns again each time the history has
// doubled, or has grown by its limit of some thousand steps. Its unset sizes are small,
// as suits one step of one series. Nothing after the known steps depends on a later value.
// The known steps themselves are forecast by the networks that trained on them.
//
// The result starts at the series' step 0, and is NaN at a missing value and where too
// little came before. Its bands widen and narrow to hold their level of the earlier steps.
func (m Model) Roll(ctx context.Context, panel data.Panel, s data.Series, known int) (Forecast, error) {
	m = m.forRolling()
	if err := m.checkFit(data.Panel{Series: []data.Series{s}, Frequency: panel.Frequency}); err != nil {
		return Forecast{}, err
	}
	return m.withDefaults().roll(ctx, panel, s, known, func(past data.Panel) (p *Predictor, err error) {
		past.Season = cmp.Or(past.Season, rollingSeason(past))
		if m.Task == TaskReconstruct && m.From != nil {
			return m.From, nil // an autoencoder cannot continue its training
		}
		recipe := m
		recipe.Progress = nil
		if m.Task != TaskReconstruct {
			recipe.Calibration = NoCalibration // the bands follow the misses instead
			if m.Steps == 0 && m.Epochs == 0 && m.Network != AnalogNetwork {
				recipe.Steps = max(int(2*math.Sqrt(float64(len(past.Series[0].Values)))), leastRollingSteps)
			}
		}
		m.From, err = recipe.Fit(ctx, past)
		return m.From, err
	})
}

// Roll is as [Model.Roll], but the networks stay as they are: the known steps, and then the
// growing history, set only the series' scale. An autoencoder gives for each step the last
// value of the window that ends there, without smoothing, which would look ahead.
func (p *Predictor) Roll(ctx context.Context, panel data.Panel, s data.Series, known int) (Forecast, error) {
	if p.model.Task == TaskForecast {
		if err := p.checkPanel(data.Panel{Frequency: panel.Frequency}); err != nil {
			return Forecast{}, err
		}
	}
	panel.Season = p.season
	return p.model.roll(ctx, panel, s, known, func(data.Panel) (*Predictor, error) { return p, nil })
}

// forRolling fills in the settings that differ from a forecast's.
func (m Model) forRolling() Model {
	m.Horizon, m.Smooth, m.stepwise = 1, 0, true
	m.Passes = new(valueOr(m.Passes, 8))
	if m.Task == TaskReconstruct || m.Network == AnalogNetwork || m.Tune != nil || m.Weights != nil {
		return m
	}
	m.Window, m.Dropout = cmp.Or(m.Window, max(32, m.Patch)), listOr(m.Dropout, 0.05, 0.1)
	m.LearningRate = cmp.Or(m.LearningRate, 0.01)
	m.Patch, m.Hidden, m.Batch = cmp.Or(m.Patch, min(8, m.Window)), listOr(m.Hidden, 16), cmp.Or(m.Batch, 32)
	return m
}

// rollingSeason returns the panel's season, or a week where that repeats clearly better,
// or what the values show where the season has not yet come round twice.
func rollingSeason(past data.Panel) int {
	const clearly = 0.8
	values, season := past.Series[0].Values, past.SeasonLength()
	if len(values) < 2*season {
		return data.FromValues("", values).SeasonLength()
	}
	if week := rollingWeek(past.Frequency); week > season && len(values) >= 2*week+season {
		recent := values[len(values)%week:]
		if window.MeanChange(recent, week) < clearly*window.MeanChange(recent[week-season:], season) {
			return week
		}
	}
	return season
}

// rollingWeek returns the steps in a week of data that is faster than daily, else 0.
func rollingWeek(f data.Frequency) int {
	if hours := f.Duration().Hours() * float64(f.Season()); math.Abs(hours-24) < 1e-6 {
		return 7 * f.Season()
	}
	return 0
}

// A stageFitter returns the predictor for the steps that follow a history.
type stageFitter func(past data.Panel) (*Predictor, error)

// roll goes through the series in stages. Each gets its predictor from the steps before it.
func (m Model) roll(ctx context.Context, panel data.Panel, s data.Series, known int, fit stageFitter) (Forecast, error) {
	if err := checkCovariates(panel, s); err != nil {
		return Forecast{}, err
	}
	all := ensemble.NewMoments(len(s.Values))
	f := Forecast{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline, Intervals: newIntervals(m.Levels, len(s.Values)), Minimum: math.Inf(-1),
		Mean: all.Mean, VarDropout: all.VarDropout, VarMembers: all.VarMembers, VarNoise: all.VarNoise,
	}
	for step := range f.Mean {
		f.Mean[step] = math.NaN()
	}
	seasons := max(cmp.Or(panel.Season, rollingWeek(panel.Frequency)), panel.Frequency.Season())
	history := min(max(4*seasons, leastHistory), mostHistory)
	bands, progress := newRollingBands(m), newMeter(m.Progress, len(s.Values))
	values := s.Values
	s.Values, known = withoutGlitches(values), min(max(known, 1), len(s.Values))
	for done := 0; done < len(s.Values); known = done {
		first, end := max(min(known-history, done), 0), min(known+min(known, history), len(s.Values))
		panel.Series = []data.Series{s.Between(first, known)}
		p, err := fit(panel)
		if err != nil {
			return Forecast{}, err
		}
		roller, ok := p.fitted.(family.Roller)
		if !ok {
			return Forecast{}, data.Invalidf("the %s network cannot follow a series step by step", p.family)
		}
		stage := family.Stage{Panel: panel, Series: s.Between(first, end), Known: known - first, From: done - first, Out: all.Slice(first, end)}
		if f.Method, err = roller.Roll(ctx, p.settings(), stage); err != nil {
			return Forecast{}, err
		}
		bands.set(f, values[:end], done, p.settings().Floor(family.TraitsOf(panel.Series[0].Values)))
		progress.add(end - done)
		done = end
	}
	return f, nil
}

// withoutGlitches holds each value to within some ranges of those before it, so that one
// wild reading cannot set the scale. A true jump gets through in a few steps.
func withoutGlitches(values []float64) []float64 {
	const leastSeen, ranges = 16, 10
	held, seen := slices.Clone(values), 0
	least, most := math.Inf(1), math.Inf(-1)
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if reach := ranges * (most - least); seen >= leastSeen && reach > 0 {
			held[i] = min(max(value, least-reach), most+reach)
		}
		least, most, seen = min(least, held[i]), max(most, held[i]), seen+1
	}
	return held
}
