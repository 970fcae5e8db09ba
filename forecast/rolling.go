package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/ensemble"
	"github.com/plume-forecast/plume/forecast/internal/family"
	"github.com/plume-forecast/plume/forecast/internal/support"
)

const (
	leastHistory      = 4096    // steps that a stage looks back on, where there are so many
	mostHistory       = 1 << 17 // however long the season
	leastRollingSteps = 24      // of the window network's training in a stage
)

// Roll forecasts each step of one series from the steps before it, as [Model.Follow] says.
func (m Model) Roll(ctx context.Context, panel data.Panel, s data.Series, known int) (Forecast, error) {
	f, err := m.Follow(panel, known)
	if err != nil {
		return Forecast{}, err
	}
	return f.Push(ctx, s)
}

// Roll forecasts each step of one series from the steps before it, as [Predictor.Follow] says.
func (p *Predictor) Roll(ctx context.Context, panel data.Panel, s data.Series, known int) (Forecast, error) {
	f, err := p.Follow(panel, known)
	if err != nil {
		return Forecast{}, err
	}
	return f.Push(ctx, s)
}

// Follow returns a follower of one series. The panel gives only the frequency, the season and
// the names of the covariates.
//
// The model is fitted to the first known steps, and again each time the history has doubled, or
// has grown by its limit of some thousand steps. Unless the model says otherwise, the analog
// network is used as it was pretrained, in one pass without dropout, so that fitting only finds
// the series' cycle and the effects of its covariates. Nothing after the known steps depends on a
// later value.
func (m Model) Follow(panel data.Panel, known int) (*Follower, error) {
	m = m.forRolling()
	if err := m.Validate(); err != nil {
		return nil, err
	}
	return newFollower(m.withDefaults(), panel, known, func(ctx context.Context, past data.Panel) (p *Predictor, err error) {
		if m.Task == TaskReconstruct && m.From != nil {
			return m.From, nil // an autoencoder cannot continue its training
		}
		recipe := m
		recipe.Progress = nil
		if m.Task != TaskReconstruct {
			recipe.Calibration = NoCalibration // the bands follow the misses instead
			if m.Steps == 0 && m.Epochs == 0 && m.network() == WindowNetwork {
				recipe.Steps = max(int(2*math.Sqrt(float64(len(past.Series[0].Values)))), leastRollingSteps)
			}
		}
		m.From, err = recipe.Fit(ctx, past)
		return m.From, err
	}), nil
}

// Follow is as [Model.Follow], but the networks stay as they are: the known steps, and then the
// growing history, set only the series' scale. An autoencoder gives for each step the last
// value of the window that ends there, without smoothing, which would look ahead.
func (p *Predictor) Follow(panel data.Panel, known int) (*Follower, error) {
	if p.model.Task == TaskForecast {
		if err := p.checkPanel(data.Panel{Frequency: panel.Frequency}); err != nil {
			return nil, err
		}
	}
	panel.Season = p.season
	return newFollower(p.model, panel, known, func(context.Context, data.Panel) (*Predictor, error) { return p, nil }), nil
}

// forRolling fills in the settings that differ from a forecast's.
func (m Model) forRolling() Model {
	m.Horizon, m.Smooth, m.stepwise = 1, 0, true
	switch {
	case !m.Kind.Network():
	case m.network() == WindowNetwork:
		m.Passes = new(valueOr(m.Passes, 8))
	default:
		m.Tune = new(valueOr(m.Tune, m.Steps > 0 || m.Epochs > 0 || m.Batch > 0 || m.LearningRate > 0))
		if !*m.Tune && m.Passes == nil && m.Dropout == nil {
			m.Passes, m.Dropout = new(0), []float64{0}
		}
	}
	return m
}

// A stageFitter returns the predictor for the steps that follow a history.
type stageFitter func(ctx context.Context, past data.Panel) (*Predictor, error)

// A Follower forecasts each step of one series from the steps before it, as they arrive. Its
// memory is bounded. It is not safe for concurrent use, and is of no more use after an error.
type Follower struct {
	model   Model
	panel   data.Panel // without series
	fit     stageFitter
	history int // the steps that a stage looks back on

	// Steps are counted from the start of recent, which drops what no stage will read again.
	recent   data.Series
	done     int
	known    int // the steps that the stage was fitted to
	end      int // of the stage
	settings family.Settings
	roller   family.Roller

	glitches glitchFilter
	bands    *rollingBands
}

func newFollower(m Model, panel data.Panel, known int, fit stageFitter) *Follower {
	season := panel.Season
	if season == 0 && panel.Frequency.Season() > 0 {
		season = max(panel.Frequency.Season(), panel.Frequency.StepsPerWeek())
	}
	panel.Series = nil
	return &Follower{
		model: m, panel: panel, fit: fit, known: max(known, 1), bands: newRollingBands(m),
		history: min(max(4*season, leastHistory), mostHistory),
	}
}

// Push takes the series' next steps, and returns their forecasts. The first call must bring all
// the known steps, and sets the timeline. How the rest are divided among calls changes nothing.
//
// A forecast is NaN at a missing value and where too little came before. Its bands widen and
// narrow to hold their level of the earlier steps.
func (f *Follower) Push(ctx context.Context, s data.Series) (Forecast, error) {
	if err := checkCovariates(f.panel, s); err != nil {
		return Forecast{}, err
	}
	if f.roller == nil {
		f.recent = data.Series{
			ID: s.ID, Keys: s.Keys, Timeline: s.Timeline, Static: s.Static,
			Past: make([][]float64, len(f.panel.Past)), Future: make([][]float64, len(f.panel.Future)),
		}
	}
	all := ensemble.NewMoments(len(s.Values))
	out := Forecast{
		ID: f.recent.ID, Keys: f.recent.Keys, Timeline: f.recent.Timeline.Shift(f.done), Minimum: math.Inf(-1),
		Intervals: newIntervals(f.model.Levels, len(s.Values)),
		Mean:      all.Mean, VarDropout: all.VarDropout, VarMembers: all.VarMembers, VarNoise: all.VarNoise,
	}
	for step := range out.Mean {
		out.Mean[step] = math.NaN()
	}
	f.take(s)
	progress := newMeter(f.model.Progress, len(s.Values))
	for from := 0; from < len(s.Values); {
		if f.done == f.end {
			if err := f.nextStage(ctx); err != nil {
				return Forecast{}, err
			}
		}
		steps := min(f.end-f.done, len(s.Values)-from)
		stage := family.Stage{
			Panel: f.panel, Series: f.recent.Between(0, f.done+steps), Known: f.known, From: f.done, End: f.end,
			Out: all.Slice(from, from+steps),
		}
		var err error
		if out.Method, err = f.roller.Roll(ctx, f.settings, stage); err != nil {
			return Forecast{}, err
		}
		f.bands.set(out, s.Values[:from+steps], from)
		progress.add(steps)
		f.done, from = f.done+steps, from+steps
	}
	return out, nil
}

// take appends steps to the recent ones.
func (f *Follower) take(s data.Series) {
	r, steps := &f.recent, len(s.Values)
	r.Values = slices.Grow(r.Values, steps)
	for _, value := range s.Values {
		r.Values = append(r.Values, f.glitches.hold(value))
	}
	for i := range r.Past {
		r.Past[i] = append(r.Past[i], s.Past[i][:steps]...)
	}
	for i := range r.Future {
		given := min(len(s.Future[i]), steps)
		r.Future[i] = append(append(r.Future[i], s.Future[i][:given]...), slices.Repeat([]float64{math.NaN()}, steps-given)...)
	}
}

// nextStage fits the model to the steps so far, for about as many more.
func (f *Follower) nextStage(ctx context.Context) error {
	f.known = cmp.Or(f.done, min(f.known, len(f.recent.Values)))
	stale := max(min(f.known-f.history, f.done), 0)
	f.recent, f.known, f.done = f.recent.Between(stale, len(f.recent.Values)), f.known-stale, f.done-stale
	f.end = f.known + min(f.known, f.history)

	past := f.panel
	past.Series = []data.Series{f.recent.Between(0, f.known)}
	p, err := f.fit(ctx, past)
	if err != nil {
		return err
	}
	follower, ok := p.fitted.(family.Follower)
	if !ok {
		return data.Invalidf("the %s network cannot follow a series step by step", p.family)
	}
	f.settings, f.roller = p.settings(), follower.Follow()
	f.bands.minimum = f.settings.Floor(support.TraitsOf(past.Series[0].Values))
	return nil
}

// A glitchFilter holds each value to within some ranges of those before it, so that one
// wild reading cannot set the scale. A true jump gets through in a few steps.
type glitchFilter struct {
	least, most float64
	seen        int
}

func (g *glitchFilter) hold(value float64) float64 {
	const leastSeen, ranges = 16, 10
	switch reach := ranges * (g.most - g.least); {
	case math.IsNaN(value):
		return value
	case g.seen == 0:
		g.least, g.most = value, value
	case g.seen >= leastSeen && reach > 0:
		value = min(max(value, g.least-reach), g.most+reach)
	}
	g.least, g.most, g.seen = min(g.least, value), max(g.most, value), g.seen+1
	return value
}
