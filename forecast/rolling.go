package forecast

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/internal/window"
)

const (
	leastHistory      = 4096    // steps that a stage looks back on, where there are so many
	mostHistory       = 1 << 17 // however long the season
	leastRollingSteps = 24      // of a stage's training
	rollingReach      = 0.05    // how fast a band's reach follows its misses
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
			if m.Steps == 0 && m.Epochs == 0 {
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

// Frequency returns that of the data that the predictor was fitted to.
func (p *Predictor) Frequency() data.Frequency { return p.frequency }

// forRolling fills in the settings that differ from a forecast's.
func (m Model) forRolling() Model {
	m.Horizon, m.Smooth, m.stepwise = 1, 0, true
	m.Passes = new(valueOr(m.Passes, 8))
	if m.Task == TaskReconstruct {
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
	values, season := past.Series[0].Values, past.SeasonLength()
	if len(values) < 2*season {
		return data.FromValues("", values).SeasonLength()
	}
	if week := rollingWeek(past.Frequency); week > season && len(values) >= 2*week+season {
		recent := values[len(values)%week:]
		if changeOver(recent, week, week) < 0.8*changeOver(recent, season, week) {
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

// changeOver returns the mean absolute change over a lag, from the first step on.
func changeOver(values []float64, lag, first int) float64 {
	var sum, count float64
	for i := first; i < len(values); i++ {
		if change := math.Abs(values[i] - values[i-lag]); !math.IsNaN(change) {
			sum, count = sum+change, count+1
		}
	}
	return sum / count
}

// roll goes through the series in stages. Each gets its predictor from the steps before it.
func (m Model) roll(ctx context.Context, panel data.Panel, s data.Series, known int, fit func(past data.Panel) (*Predictor, error)) (Forecast, error) {
	if m.Kind == Polynomial {
		return Forecast{}, &SettingError{"model.kind", "a polynomial cannot follow a series step by step; use lstm, gru, naive or seasonal-naive"}
	}
	f := newForecast(s, len(s.Values), m.Levels)
	f.Timeline = s.Timeline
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
		t := traitsOf(panel.Series[0].Values, p.season)
		st := stage{Predictor: p, series: s.Between(first, end), traits: t, known: known - first, from: done - first, out: f.moments(first, end)}
		if f.Method, err = st.fill(ctx, panel); err != nil {
			return Forecast{}, err
		}
		bands.set(f, values[:end], done, m.minimum(t))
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

// A stage is the steps that one predictor forecasts, after the history that it reads.
type stage struct {
	*Predictor
	series      data.Series
	traits      traits // of the known steps
	known, from int    // the steps that it may learn from, and the first to forecast
	out         Forecast
}

// fill sets the moments of the stage's steps, and names the method.
func (st stage) fill(ctx context.Context, panel data.Panel) (method string, err error) {
	m, s := st.model, st.series
	method = st.fillNaive()
	switch {
	case m.Task == TaskReconstruct:
		span, ok := st.ranges[s.ID]
		if !ok {
			span = window.RangeOf(s.Values[:st.known])
		}
		err = st.fillLearned(ctx, window.Mirror{Values: s.Values, Window: m.Window, Range: span}, m.Window-1, m.Window)
	case len(st.networks) > 0 && st.traits.learnable():
		reader, err := st.layout.Reader(panel)
		if err != nil {
			return "", err
		}
		prepared, err := reader.Prepare(ctx, s, window.Treatment{Known: st.known, Counts: m.counts(st.traits), Causal: true})
		if err != nil {
			return "", err
		}
		first, _ := prepared.Cutoffs(len(s.Values))
		return string(m.Kind), st.fillLearned(ctx, prepared, first, 0)
	default:
		return method, ctx.Err()
	}
	return string(m.Kind), err
}

// fillLearned has the networks forecast every observed step from the first on. They rebuild
// a window of that size which ends with the step, or with 0 forecast the step from those before.
func (st stage) fillLearned(ctx context.Context, prepared subject, first, rebuilt int) error {
	var steps []int
	for step := st.from; step < len(st.series.Values); step++ {
		if step < min(first, st.known) {
			st.out.Mean[step] = math.NaN() // so that no other method's errors pass for the networks'
		} else if step >= first && !math.IsNaN(st.series.Values[step]) {
			steps = append(steps, step)
		}
	}
	size := max(rebuilt, 1)
	for batch := range slices.Chunk(steps, st.batchSize()) {
		all := newForecast(data.Series{}, len(batch)*size, nil)
		cuts, parts := make([]cut, len(batch)), make([]Forecast, len(batch))
		for i, step := range batch {
			cuts[i], parts[i] = cut{prepared, step + min(rebuilt, 1), uint64(step)}, all.moments(i*size, (i+1)*size)
		}
		if err := st.fillFromNetworks(ctx, cuts, parts); err != nil {
			return err
		}
		for i, step := range batch {
			if last := parts[i].moments(size-1, size); last.finite() {
				st.out.Mean[step], st.out.VarNoise[step] = last.Mean[0], last.VarNoise[0]
				st.out.VarDropout[step], st.out.VarMembers[step] = last.VarDropout[0], last.VarMembers[0]
			}
		}
	}
	return nil
}

// fillNaive forecasts each step by the last value at its place in the season, or by the last
// value of all, with the mean squared error so far as its variance.
func (st stage) fillNaive() (method string) {
	method, lag := st.simpleMethod(st.series.Values[:st.known], st.traits), 1
	if method == string(SeasonalNaive) {
		lag = st.season
	}
	last := slices.Repeat([]float64{math.NaN()}, lag)
	var variance, count float64
	for step, value := range st.series.Values {
		mean := last[step%lag]
		if math.IsNaN(value) {
			continue
		}
		last[step%lag] = value
		if step >= st.from {
			st.out.Mean[step], st.out.VarNoise[step] = mean, variance
		}
		if square := (value - mean) * (value - mean); square <= math.MaxFloat64 {
			count++
			variance += (square - variance) / count
		}
	}
	return method
}

// rollingBands holds, for each level, how many standard deviations its two sides reach.
// A miss widens a side and a hit narrows it, so that misses settle at the level's share:
// the quantile tracker of adaptive conformal inference.
type rollingBands struct {
	reach [][2]float64
	rate  float64
}

func newRollingBands(m Model) *rollingBands {
	b, stretch := &rollingBands{reach: make([][2]float64, len(m.Levels))}, gaussianStretch(m.Levels)
	for i := range b.reach {
		b.reach[i][0], b.reach[i][1] = stretch(i, 0)
	}
	if m.Calibration == Conformal {
		b.rate = rollingReach
	}
	return b
}

// set fills the bounds of the values from the first on. The minimum holds until one is below it.
func (b *rollingBands) set(f Forecast, values []float64, first int, minimum float64) {
	for step := first; step < len(values); step++ {
		f.Mean[step] = max(f.Mean[step], minimum)
		mean, sd, value := f.Mean[step], f.SD(step), values[step]
		var below, above float64
		for i, interval := range f.Intervals {
			below, above = max(below, b.reach[i][0]*sd), max(above, b.reach[i][1]*sd)
			interval.Lo[step], interval.Hi[step] = max(mean-below, minimum), mean+above
			if sd > 0 && !math.IsNaN(mean) {
				share := 1 - upperShare(interval.Level)
				b.follow(&b.reach[i][0], value < mean-b.reach[i][0]*sd, share)
				b.follow(&b.reach[i][1], value > mean+b.reach[i][1]*sd, share)
			}
		}
		if value < minimum {
			minimum = math.Inf(-1)
		}
	}
}

func (b *rollingBands) follow(reach *float64, missed bool, share float64) {
	if missed {
		share--
	}
	*reach = min(max(*reach*math.Exp(-b.rate*share), 0.05), 1e6)
}
