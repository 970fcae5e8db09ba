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
	level    float64
	err      error

	rows     int
	timeline data.Timeline // of the rows themselves
	warmup   int           // 0 until the first rows have settled it
	early    data.Series   // the warm-up, until it is over

	grid     *grid
	sensor   sensor
	follower *forecast.Follower
	known    int // the most steps that a new follower is first fitted to
	method   string
	expected expectation // of the latest step
	alarm    *alarm

	heard     data.Time // the latest row that had a value
	heardStep int
}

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
	return &Stream{detector: d, panel: panel, warmup: d.Warmup, level: levels[len(levels)-1]}, nil
}

// Push scores the next row of a series without covariates. NaN is a missing value. A row that is
// earlier than one before it is taken to have come at that one's time.
func (s *Stream) Push(ctx context.Context, at data.Time, value float64) (Result, error) {
	d, err := s.PushRows(ctx, data.Series{Times: []data.Time{at}, Values: []float64{value}})
	if err != nil {
		return Result{}, err
	}
	r := Result{Expected: d.Expected[0], Lo: d.Lo[0], Hi: d.Hi[0], Score: d.Score[0]}
	for _, e := range d.Events {
		r.Reason, r.Resolved = e.Reason, e.Resolved
	}
	return r, nil
}

// PushRows scores the next rows, with their covariates. Rows without Times go on along the
// timeline of the first. Many rows at once take less time than one by one.
func (s *Stream) PushRows(ctx context.Context, rows data.Series) (Detection, error) {
	return s.pushRows(ctx, rows, func(int) {})
}

// Wait tells the stream that it is now, and that no more rows have come. If that starts an incident,
// it returns a detection of one empty row, at the time when the silence became too long.
// Otherwise next, unless it is nil, is when to ask again.
func (s *Stream) Wait(now data.Time) (silence *Detection, next *data.Time) {
	if s.grid == nil || !s.grid.timed || s.grid.gaps == data.GapsZero || !s.sensor.heard || s.alarm.firing != "" {
		return nil, nil
	}
	absent := s.sensor.stepsTo(s.grid.elapsed(now)) - 1
	event, score := s.wait(absent)
	if score == 0 {
		return nil, new(s.afterHeard(max(absent, fewRows) + 2))
	}
	d := s.newDetection(data.Series{ID: s.early.ID, Keys: s.early.Keys, Times: []data.Time{event.Time}, Values: []float64{math.NaN()}})
	d.Score[0], d.Events = score, []Event{event}
	return &d, nil
}

// wait starts an incident if so many steps without a row are too many. The score is 0 if they are not.
func (s *Stream) wait(absent int) (e Event, score float64) {
	if steps, score := s.alarm.wait(s.heardStep, absent); steps > 0 {
		return Event{Time: s.afterHeard(steps), Reason: NoData}, score
	}
	return e, 0
}

func (s *Stream) afterHeard(steps int) data.Time {
	if own, err := data.NewTimeline(s.heard, s.panel.Frequency); err == nil {
		return own.At(steps)
	}
	return s.grid.timeline.At(s.heardStep + s.grid.dropped + steps) // the row lay off the schedule
}

func (s *Stream) newDetection(rows data.Series) Detection {
	blank := func() []float64 { return slices.Repeat([]float64{math.NaN()}, len(rows.Values)) }
	return Detection{Series: rows, Expected: blank(), Lo: blank(), Hi: blank(), Score: make([]float64, len(rows.Values)), Level: s.level}
}

func (s *Stream) pushRows(ctx context.Context, rows data.Series, advance func(rows int)) (Detection, error) {
	if err := cmp.Or(s.err, s.check(rows)); err != nil {
		return Detection{}, err
	}
	if s.rows == 0 {
		s.timeline, s.early = rows.Timeline, emptyLike(rows)
	}
	d := s.newDetection(rows)
	d.Timeline = s.timeline.Shift(s.rows)
	for ; d.Warmup < len(rows.Values) && (s.warmup == 0 || s.rows < s.warmup); d.Warmup++ {
		appendRow(&s.early, rows, d.Warmup)
		if s.rows++; s.warmup == 0 && s.rows == leastWarmup {
			s.warmup = s.detector.defaultWarmup(s.panel, s.early)
		}
	}
	advance(d.Warmup)
	if s.grid == nil && d.Warmup < len(rows.Values) {
		s.err = s.start(ctx)
	}
	const rowsAtOnce = 4096 // bounds the steps that are laid out at a time
	for from := d.Warmup; from < len(rows.Values) && s.err == nil; {
		var done int
		done, s.err = s.score(ctx, &d, from, min(from+rowsAtOnce, len(rows.Values)))
		s.rows, from = s.rows+done, from+done
		advance(done)
	}
	if s.err != nil {
		return Detection{}, s.err
	}
	d.Method, d.Counter = s.method, s.sensor.counter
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

// start settles the grid and the meaning of the values by the warm-up, and learns from it.
func (s *Stream) start(ctx context.Context) error {
	frequency, err := s.detector.frequency(s.early)
	if err != nil {
		return err
	}
	s.grid = newGrid(s.early, frequency, s.panel.Season, s.detector.Gaps)
	s.panel.Frequency = s.grid.pending.Timeline.Frequency()
	s.sensor = newSensor(s.early.Values, s.detector.cumulative(), s.detector.Gaps)
	s.alarm = newAlarm(cmp.Or(s.detector.Sensitivity, DefaultSensitivity), s.detector.season(s.panel, &s.panel.Frequency))
	d := s.newDetection(s.early)
	d.Warmup, s.early, s.known = len(d.Values), emptyLike(s.early), math.MaxInt
	_, err = s.score(ctx, &d, 0, d.Warmup)
	return err
}

// score judges some of a detection's rows, and returns how many. It stops early where they show that
// the series is a counter or is none after all, since everything must then be learned again.
func (s *Stream) score(ctx context.Context, d *Detection, from, to int) (done int, err error) {
	readings, first, turns := make([]reading, 0, to-from), s.grid.taken, false
	for row := from; row < to && !turns; row++ {
		r := s.sensor.read(d.Values[row], s.grid.advance(d.Series, row))
		r.step = s.grid.step
		s.grid.fill(r.value, d.Series, row)
		readings, turns = append(readings, r), row >= d.Warmup && s.sensor.counter != s.sensor.showsCounter()
	}
	steps := s.grid.take()
	if s.follower == nil {
		if s.follower, err = s.detector.follow(s.panel, min(len(steps.Values), s.known)); err != nil {
			return 0, err
		}
	}
	f, err := s.follower.Push(ctx, steps)
	if err != nil {
		return 0, err
	}
	s.method = cmp.Or(f.Method, s.method)
	for i, r := range readings {
		if at := r.step - first; at >= 0 && at < len(f.Mean) { // else it shares the step of the row before, or has no value
			band := f.Intervals[len(f.Intervals)-1]
			s.expected = expectation{f.Mean[at], band.Lo[at], band.Hi[at]}
		}
		s.judge(d, from+i, r)
	}
	if turns {
		s.sensor.counter, s.follower, s.known = !s.sensor.counter, nil, 1
		s.alarm.signals = newSignals(s.alarm.seasons.length)
	}
	return len(readings), nil
}

// judge fills in one row of a detection.
func (s *Stream) judge(d *Detection, row int, r reading) {
	var silence float64 // the score of the absent rows before this one
	if row >= d.Warmup && s.grid.timed {
		var e Event
		if e, silence = s.wait(r.absent); silence > 0 {
			e.Row = row
			d.Events = append(d.Events, e)
		}
	}
	if !math.IsNaN(d.Values[row]) && !r.code {
		s.heard, s.heardStep = d.TimeAt(row), r.step
	}
	if !math.IsNaN(r.value) {
		d.Expected[row], d.Lo[row], d.Hi[row] = r.level(s.expected.mean), r.level(s.expected.lo), r.level(s.expected.hi)
	}
	score, ended, started := s.alarm.judge(r, s.expected, row < d.Warmup)
	d.Score[row] = max(silence, score)
	for i, reason := range [...]Reason{ended, started} {
		if reason != "" {
			d.Events = append(d.Events, Event{Row: row, Time: d.TimeAt(row), Reason: reason, Resolved: i == 0})
		}
	}
}
