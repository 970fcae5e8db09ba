package anomaly

import (
	"cmp"
	"context"
	"math"
	"slices"

	data "github.com/plume-forecast/plume/data/timeseries"
	"github.com/plume-forecast/plume/forecast"
)

// A Stream scores the rows of one series as they arrive, exactly as [Detector.Detect] would score
// them all at once. Its memory is bounded. It is not safe for concurrent use, and once a call has
// failed, all later ones do.
type Stream struct {
	detector Detector
	panel    data.Panel // without series
	err      error

	rows     int
	timeline data.Timeline // of the rows themselves
	warmup   int           // 0 until the first rows have settled it
	early    data.Series   // the warm-up, until it is over

	grid     *grid
	follower *forecast.Follower
	known    int // the steps of the grid that the warm-up filled
	method   string
	latest   expectation
	level    float64
	evidence *evidence
	alarm    alarm
}

// An expectation is the forecast of one step.
type expectation struct{ mean, sd, lo, hi float64 }

// A Result is the verdict on one row. Its fields are as in [Detection].
type Result struct{ Expected, Lo, Hi, Score float64 }

// Anomaly reports whether the row starts an incident.
func (r Result) Anomaly() bool { return r.Score >= Threshold }

// Stream returns a stream for one series. The panel gives only the season and the names of the
// covariates, and may be the zero value.
func (d Detector) Stream(panel data.Panel) (*Stream, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	panel.Series, d.Model.Progress = nil, nil
	levels := d.Model.BandLevels()
	if d.From != nil {
		levels = d.From.Model().BandLevels()
	}
	return &Stream{
		detector: d, panel: panel, warmup: d.Warmup, level: levels[len(levels)-1],
		alarm: newAlarm(cmp.Or(d.Sensitivity, DefaultSensitivity)),
	}, nil
}

// Push scores the next row of a series without covariates. NaN is a missing value. A row that is
// earlier than one before it is taken to have come at that one's time.
func (s *Stream) Push(ctx context.Context, at data.Time, value float64) (Result, error) {
	d, err := s.PushRows(ctx, data.Series{Times: []data.Time{at}, Values: []float64{value}})
	if err != nil {
		return Result{}, err
	}
	return Result{d.Expected[0], d.Lo[0], d.Hi[0], d.Score[0]}, nil
}

// PushRows scores the next rows, with their covariates. Rows without Times go on along the
// timeline of the first. Many rows at once take less time than one by one.
func (s *Stream) PushRows(ctx context.Context, rows data.Series) (Detection, error) {
	return s.pushRows(ctx, rows, func(int) {})
}

// rowsAtOnce bounds the steps that are laid out at a time.
const rowsAtOnce = 4096

func (s *Stream) pushRows(ctx context.Context, rows data.Series, advance func(rows int)) (Detection, error) {
	if s.err != nil {
		return Detection{}, s.err
	}
	if err := s.check(rows); err != nil {
		return Detection{}, err
	}
	if s.rows == 0 {
		s.timeline, s.early = rows.Timeline, emptyLike(rows)
	}
	n := len(rows.Values)
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	d := Detection{Series: rows, Expected: blank(), Lo: blank(), Hi: blank(), Score: make([]float64, n), Level: s.level}
	d.Timeline = s.timeline.Shift(s.rows)
	for ; d.Warmup < n && (s.warmup == 0 || s.rows < s.warmup); d.Warmup++ {
		appendRow(&s.early, rows, d.Warmup)
		if s.rows++; s.warmup == 0 && s.rows == leastWarmup {
			s.warmup = s.detector.defaultWarmup(s.panel, s.early)
		}
	}
	advance(d.Warmup)
	for from := d.Warmup; from < n; from += rowsAtOnce {
		to := min(from+rowsAtOnce, n)
		if s.err = s.score(ctx, &d, from, to); s.err != nil {
			return Detection{}, s.err
		}
		s.rows += to - from
		advance(to - from)
	}
	d.Method = s.method
	return d, nil
}

// check refuses rows that do not go on as the stream began.
func (s *Stream) check(rows data.Series) error {
	timed := len(rows.Times) > 0
	switch p := s.panel; {
	case len(rows.Values) == 0:
	case timed && len(rows.Times) < len(rows.Values), s.rows > 0 && timed != (s.early.Times != nil):
		return data.Invalidf("some rows have a time and others have none; give each row one")
	case len(rows.Past) != len(p.Past) || len(rows.Future) != len(p.Future) || len(rows.Static) != len(p.Static):
		return data.Invalidf("the rows have %d past, %d future and %d static covariates, where their panel declares %d, %d and %d",
			len(rows.Past), len(rows.Future), len(rows.Static), len(p.Past), len(p.Future), len(p.Static))
	case slices.ContainsFunc(rows.Values, func(v float64) bool { return math.IsInf(v, 0) }):
		return data.Invalidf("a value is infinite; give NaN where there is none")
	}
	return nil
}

// score judges some of a detection's rows, which are past the warm-up.
func (s *Stream) score(ctx context.Context, d *Detection, from, to int) error {
	var early []int // the steps of the warm-up's rows, if these are the first rows after it
	if s.grid == nil {
		if err := s.start(); err != nil {
			return err
		}
		early = s.grid.place(s.early, 0, len(s.early.Values))
		s.known = s.grid.settled()
	}
	steps, first := s.grid.place(d.Series, from, to), s.grid.taken
	f, err := s.forecast(ctx)
	if err != nil {
		return err
	}
	weigh := func(step int, value float64) (surprise float64) {
		if at := step - first; at >= 0 { // else it shares the step of the row before
			band := f.Intervals[len(f.Intervals)-1]
			s.latest = expectation{f.Mean[at], f.SD(at), band.Lo[at], band.Hi[at]}
		}
		return s.evidence.weigh(step, value, s.latest.mean, s.latest.sd)
	}
	for row, step := range early {
		if value := s.early.Values[row]; !math.IsNaN(value) {
			weigh(step, value)
		}
	}
	if early != nil {
		s.early = emptyLike(s.early)
	}
	for i, step := range steps {
		if row := from + i; !math.IsNaN(d.Values[row]) {
			d.Score[row] = s.alarm.score(weigh(step, d.Values[row]))
			d.Expected[row], d.Lo[row], d.Hi[row] = s.latest.mean, s.latest.lo, s.latest.hi
		}
	}
	return nil
}

// start settles the grid by the warm-up.
func (s *Stream) start() error {
	frequency, err := s.detector.frequency(s.early)
	if err != nil {
		return err
	}
	s.grid = newGrid(s.early, frequency, s.panel.Season, s.detector.Gaps)
	s.panel.Frequency = s.grid.pending.Timeline.Frequency()
	s.evidence = newEvidence(s.detector.season(s.panel, &s.panel.Frequency))
	return nil
}

// forecast passes on the grid's settled steps.
func (s *Stream) forecast(ctx context.Context) (f forecast.Forecast, err error) {
	if s.follower == nil {
		if s.follower, err = s.detector.follow(s.panel, s.known); err != nil {
			return f, err
		}
	}
	if f, err = s.follower.Push(ctx, s.grid.take()); f.Method != "" {
		s.method = f.Method
	}
	return f, err
}

// emptyLike returns a series of no rows, with room for the columns of another.
func emptyLike(s data.Series) data.Series {
	empty := data.Series{
		ID: s.ID, Keys: s.Keys, Timeline: s.Timeline, Static: slices.Clone(s.Static),
		Past: make([][]float64, len(s.Past)), Future: make([][]float64, len(s.Future)),
	}
	if len(s.Times) > 0 {
		empty.Times = []data.Time{}
	}
	return empty
}

func appendRow(to *data.Series, from data.Series, row int) {
	if to.Times != nil {
		to.Times = append(to.Times, from.Times[row])
	}
	appendBlank(to)
	fillStep(to, from, row)
}

func appendBlank(s *data.Series) {
	s.Values = append(s.Values, math.NaN())
	for _, columns := range [...][][]float64{s.Past, s.Future} {
		for i := range columns {
			columns[i] = append(columns[i], math.NaN())
		}
	}
}

// fillStep gives a series' last step what it lacks and a row of another has.
func fillStep(to *data.Series, from data.Series, row int) {
	fill := func(to, from []float64) {
		if last := &to[len(to)-1]; math.IsNaN(*last) && row < len(from) {
			*last = from[row]
		}
	}
	fill(to.Values, from.Values)
	for i := range to.Past {
		fill(to.Past[i], from.Past[i])
	}
	for i := range to.Future {
		fill(to.Future[i], from.Future[i])
	}
}
