package window

import (
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast/internal/arith"
	"github.com/plume-forecast/plume/forecast/internal/covariate"
	"github.com/plume-forecast/plume/forecast/internal/smoothing"
)

// A Reader prepares the series of one panel. It is safe for concurrent use.
type Reader struct {
	layout               *Layout
	past, future, static []covariate.Source
	holidays             *data.HolidayCalendar
}

// Reader matches the layout's covariates with the panel's, by name.
func (l *Layout) Reader(panel data.Panel) (*Reader, error) {
	r := &Reader{layout: l}
	var err error
	if r.past, err = covariate.Past.Sources(l.Past, panel); err != nil {
		return nil, err
	}
	if r.future, err = covariate.Future.Sources(l.Future, panel); err != nil {
		return nil, err
	}
	if r.static, err = covariate.Static.Sources(l.Static, panel); err != nil {
		return nil, err
	}
	if l.Holidays != "" {
		r.holidays, err = data.Holidays(l.Holidays)
	}
	return r, err
}

// Treatment says how a series is prepared.
type Treatment struct {
	Known  int  // only this many steps decide its scale, its gains and its effects
	Counts bool // its distribution is a negative binomial
	// Causal keeps spikes, whose masking looks ahead, so that a window after the known
	// steps depends on no later value, and on future covariates only at its first step.
	Causal bool
}

// A Series is ready to have windows cut from it.
type Series struct {
	layout    *Layout
	timeline  data.Timeline
	counts    bool
	launch    int     // the first count above zero
	sign      float32 // -1 where windows are shown upside down
	transform transform

	values  []float32 // transformed, without the effects; a missing one is its own forecast
	missing []bool    // nil where nothing is
	effects []float32 // over the history and the horizon; nil where there are none
	blend   *smoothing.Blend

	past, ahead, static []column
	strides             []complex128 // how far each cycle turns in a patch
	reach               int          // steps after a cutoff at which a window reads what is known ahead
}

// Prepare readies a series, which must have an observed value among its known steps.
// It fails only when ctx is done.
func (r *Reader) Prepare(ctx context.Context, source data.Series, how Treatment) (*Series, error) {
	l := r.layout
	s := &Series{layout: l, timeline: source.Timeline, counts: how.Counts, sign: 1, reach: l.Horizon}
	if how.Causal {
		s.reach = 1
	}
	regressors := r.readCovariates(s, source, how.Known)

	values := slices.Clone(source.Values)
	if !how.Causal {
		maskSpikes(values, l.Season, year.steps(source.Timeline.Frequency()), s.explained)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.transform = fitTransform(values, how.Known, l.Season, how.Counts)
	s.values = make([]float32, len(values))
	for i, value := range values {
		s.values[i] = float32(min(max(value, -maxValue), maxValue))
	}

	if how.Counts {
		s.launch = slices.IndexFunc(source.Values, func(count float64) bool { return count > 0 })
	}
	season := l.Season
	if how.Counts && events(source.Values[:how.Known]) < leastEvents*season {
		season = 1
	}
	var err error
	if s.blend, err = smoothing.New(ctx, s.values, how.Known, season, l.Horizon, how.Counts); err != nil {
		return nil, err
	}
	regressors.addDates(source.Timeline, s.blend.Errors[:how.Known])
	if len(regressors.list) > 0 {
		s.effects = regressors.effects(s.values[:how.Known], s.blend)
		for i := range s.values {
			s.values[i] -= s.effects[i]
		}
		if s.blend, err = smoothing.New(ctx, s.values, how.Known, season, l.Horizon, how.Counts); err != nil {
			return nil, err
		}
	}
	s.fillGaps()
	return s, nil
}

// maxValue, in typical changes, keeps sums of squares within float32.
const maxValue = 1e9

// leastEvents is how many values above zero each point of a season needs, on average, before
// counts can show a pattern of their own.
const leastEvents = 6

func events(values []float64) (count int) {
	for _, value := range values {
		if value > 0 {
			count++
		}
	}
	return count
}

// readCovariates gives the series its columns, and returns the regressors of its effects.
func (r *Reader) readCovariates(s *Series, source data.Series, known int) *terms {
	frequency := source.Timeline.Frequency()
	regressors := &terms{steps: len(source.Values) + r.layout.Horizon}
	for _, src := range r.past {
		s.past = append(s.past, readColumn(src, source, known, len(source.Values)))
	}
	for _, src := range r.static {
		s.static = append(s.static, readColumn(src, source, 0, 1))
	}
	for _, src := range r.future {
		s.ahead = append(s.ahead, readColumn(src, source, known, regressors.steps))
		regressors.addCovariate(s.ahead[len(s.ahead)-1])
	}
	if r.holidays != nil {
		codes := holidayCodes(r.holidays, source.Timeline, regressors.steps)
		regressors.addHolidays(codes, len(r.holidays.Names()), max(int(day.steps(frequency)), 1))
		for step, code := range codes {
			codes[step] = 4 * arith.OneIf[float32](code >= 0)
		}
		s.ahead = append(s.ahead, column{width: 1, values: codes})
	}
	if period := year.steps(frequency); showsYear(period, r.layout.Season, known) {
		regressors.addYear(source.Timeline)
	}
	for _, cycle := range r.layout.Cycles {
		s.strides = append(s.strides, turn(float64(r.layout.Patch)/cycle.steps(frequency)))
	}
	return regressors
}

// explained reports whether a holiday, or a rare value of a future covariate, falls on a step.
func (s *Series) explained(step int) bool {
	return slices.ContainsFunc(s.ahead, func(c column) bool {
		if c.coded {
			return step > 0 && c.values[step] != c.values[step-1]
		}
		return arith.Abs(c.values[step]) > 3
	})
}

// fillGaps replaces each missing value by its forecast, and records that it was missing.
func (s *Series) fillGaps() {
	for i, value := range s.values {
		if !math.IsNaN(float64(value)) {
			continue
		}
		if s.missing == nil {
			s.missing = make([]bool, len(s.values))
		}
		s.missing[i], s.values[i] = true, s.blend.Level[i]+s.blend.Pattern[i]
	}
}

// Cutoffs returns the range of known steps whose windows can train on the first limit steps.
// The base needs a whole season before it says anything of the future. Windows before an
// item's first sale would teach that zeros are followed by sales, and are never forecast from.
func (s *Series) Cutoffs(limit int) (first, last int) {
	return max(s.blend.Start, s.launch) + 1, limit - 1
}

// UpsideDown returns the series with every window and target turned over, or as it is where that
// would teach something false: for counts, and with covariates.
func (s *Series) UpsideDown() *Series {
	if s.counts || len(s.past)+len(s.ahead) > 0 {
		return s
	}
	turned := *s
	turned.sign = -1
	return &turned
}

// Counts reports whether the series' distribution is a negative binomial.
func (s *Series) Counts() bool { return s.counts }

// Structure returns, from 0 to 1, the share of the last window's swing that the base
// already foresees one step ahead by its seasonal pattern. A short pattern has less to teach,
// and counts for less.
func (s *Series) Structure() float64 {
	const richSeason = 24
	if s.blend.Season == 1 {
		return 0
	}
	f := s.measure(len(s.values))
	return float64(max(1-f.unit/f.swing, 0)) * min(float64(s.blend.Season)/richSeason, 1)
}
