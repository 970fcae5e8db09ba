package monitor

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/internal/indicator"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

// maxScaledError bounds one error, in units of its series' scale, so that a slip of the
// keyboard leaves no rounding error in the sums once it is corrected.
const maxScaledError = 1e6

// An update is how one series differs from what the ledger last saw.
type update struct {
	account     *Account
	place       int // in the panel
	now, before []float64
	toBefore    alignment
	returned    map[int]float64 // by step, the actuals that were off the calendar before
	first, last int             // the steps that changed lie between these; none if first > last
	arrived     int
	cutoffs     []data.Time // of the forecasts scored so far, the earliest last
	start       int         // the earliest of their first steps

	class  Class
	scores float64   // of new actuals
	excess []float64 // by place in Ledger.Widenings
}

// compare finds the steps that changed. Those before the start of either series are left
// out: a file that holds a rolling window withdraws nothing by moving on.
func (u *update) compare(out *Outcome) {
	u.first, u.last = math.MaxInt, -1
	for i := 0; ; i++ {
		j, _ := u.toBefore.step(i)
		if i >= len(u.now) && j >= len(u.before) {
			break
		}
		if old := u.was(i); j >= 0 && !same(old, valueAt(u.now, i)) {
			if u.first, u.last = min(u.first, i), i; math.IsNaN(old) {
				u.arrived++
			} else {
				out.Revised++
			}
		}
	}
	out.Arrived += u.arrived
}

// A scoring is one call of Score.
type scoring struct {
	*Ledger
	out     Outcome
	updates []*update
	ofID    map[string]*update
	batches [Classes][]calibrate.Batch // by place in Widenings
}

// Score brings the ledger from the actuals that it last saw, before, to those of now, and
// adjusts the bands. A series that now lacks is left as it was, and the caller keeps its
// values for the next call as long as it has an account.
func (l *Ledger) Score(ctx context.Context, before, now data.Panel) (Outcome, error) {
	s := scoring{Ledger: l}
	for c := range s.batches {
		s.batches[c] = make([]calibrate.Batch, len(l.Widenings[c]))
	}
	advanced := l.advance(now.End())
	s.gather(before, now)
	if err := s.followCalendars(ctx); err != nil {
		return Outcome{}, err
	}
	earliest, changed := s.compare()
	oldest := slices.IndexFunc(l.Open, func(issue Issue) bool { return issue.Until.Compare(earliest) >= 0 })
	if !changed || oldest < 0 {
		return s.out, nil
	}
	for i := len(l.Open) - 1; i >= oldest; i-- {
		if err := s.scoreIssue(ctx, &l.Open[i]); err != nil {
			return Outcome{}, err
		}
	}
	s.adjust(advanced)
	return s.out, nil
}

// gather begins the update of each series with an account.
func (s *scoring) gather(before, now data.Panel) {
	olds := before.ByID()
	s.ofID = make(map[string]*update, len(now.Series))
	for place, series := range now.Series {
		old, account := olds[series.ID], s.Account(series.ID)
		if old == nil || account == nil {
			continue
		}
		u := &update{
			account: account, place: place, now: series.Values, before: old.Values, toBefore: align(series.Timeline, old.Timeline),
			start: math.MaxInt, excess: make([]float64, len(s.Widenings[Measured])),
		}
		s.updates, s.ofID[series.ID] = append(s.updates, u), u
	}
}

// compare finds the earliest change in any series.
func (s *scoring) compare() (earliest data.Time, changed bool) {
	for _, u := range s.updates {
		u.compare(&s.out)
		if now := u.toBefore.from; u.first <= u.last && (!changed || now.At(u.first).Compare(earliest) < 0) {
			earliest, changed = now.At(u.first), true
		}
	}
	return earliest, changed
}

// An entry is one step of one issued forecast, with what all of its run's have in common.
type entry struct {
	stretcher
	issue     *Issue
	positions []float64
	slots     []int   // [level], its place in Ledger.Widenings
	toUnits   float64 // from half-widths of the widest band to those of Ledger.Reference
	score     Tally   // the last one booked

	series, step int
	update       *update
}

// scoreIssue scores one run's forecasts, after all the later ones. Of several forecasts of a
// series from one cutoff, as a stale series or a second run gets, only the last counts.
func (s *scoring) scoreIssue(ctx context.Context, issue *Issue) error {
	issued, err := issue.Source.Open(ctx)
	if err != nil {
		return err
	}
	reach := func(level float64) float64 { return distuv.UnitNormal.Quantile(0.5 + level/200) }
	e := &entry{
		stretcher: issued.stretcher(), issue: issue, positions: calibrate.Positions(issued.Horizon),
		toUnits: reach(issued.Levels[len(issued.Levels)-1]) / reach(s.Reference),
	}
	for _, level := range issued.Levels {
		slot, _ := s.find(Measured, level)
		e.slots, e.score.Bands = append(e.slots, slot), append(e.score.Bands, BandTally{Level: level, Scores: 1})
	}
	replaced := true
	for i := range issued.Series {
		own := &issued.Series[i]
		u := s.ofID[own.ID]
		if u == nil {
			replaced = false
			continue
		}
		toNow := align(own.Timeline, u.toBefore.from)
		start, onGrid := toNow.to.Index(own.Timeline.At(0))
		if !onGrid {
			start++
		}
		// By its time, since two cutoffs may be followed by the same step of another calendar.
		later, repeated := slices.BinarySearchFunc(u.cutoffs, own.Timeline.At(-1), func(a, b data.Time) int { return b.Compare(a) })
		if issue.Run <= u.account.Withdrawn || (toNow.sameStep && !onGrid) || repeated {
			continue
		}
		if u.start == math.MaxInt {
			u.class = own.Class
		}
		replaced, e.series, e.update = false, i, u
		if err := s.scoreSeries(ctx, e, toNow); err != nil {
			return err
		}
		u.start, u.cutoffs = min(u.start, start), slices.Insert(u.cutoffs, later, own.Timeline.At(-1))
	}
	if replaced {
		issue.Waited = patience
	}
	return nil
}

func (s *scoring) scoreSeries(ctx context.Context, e *entry, toNow alignment) error {
	u, from, to := e.update, 0, e.Horizon-1
	if u.first > u.last {
		return nil
	} else if toNow.sameStep {
		from, to = max(from, u.first-toNow.shift), min(to, u.last-toNow.shift)
	}
	for e.step = from; e.step <= to; e.step++ {
		i, ok := toNow.step(e.step)
		old, actual := u.was(i), valueAt(u.now, i)
		if !ok || i < u.first || i > u.last || same(old, actual) {
			continue
		}
		if err := e.fetch(ctx, e.step); err != nil {
			return err
		}
		published, at, arrived := e.published(e.series, e.step), toNow.to.At(i), math.IsNaN(old)
		if !arrived {
			s.book(e, published, at, old, -1)
			s.judge(e, old, -1, false)
		}
		if !math.IsNaN(actual) {
			s.book(e, published, at, actual, 1)
			s.judge(e, actual, 1, arrived)
		}
		if arrived {
			s.out.Tally.add(e.score, 1)
		}
		if lo, hi := published.Bounds(len(e.Levels) - 1); arrived && i < u.start {
			s.out.Arrivals = append(s.out.Arrivals, Arrival{u.place, i, actual, published.Mean(), lo, hi})
		}
	}
	return nil
}

// book adds the score of y to the sums, or with sign -1 takes it back.
func (s *scoring) book(e *entry, published calibrate.Bands, at data.Time, y, sign float64) {
	series, own, score, account := &e.Series[e.series], e.own(e.series, e.step), &e.score, e.update.account
	miss := y - own.Mean()
	*score = Tally{Scores: 1, Bands: score.Bands}
	if scale := series.Scale; scale > 0 {
		miss = min(max(miss, -maxScaledError*scale), maxScaledError*scale)
		score.Scaled, score.ScaledError = 1, math.Abs(miss)/scale
	}
	if miss != 0 {
		score.Surprise = min(e.toUnits*2*math.Abs(miss)/own.Width(len(e.Levels)-1, series.support()), maxSurprise)
	}
	account.admit(e.Horizon, e.Levels) // it may have been closed and opened again since
	sums := &account.Steps[e.step]
	sums.Scores += sign
	sums.Error += sign * miss
	sums.AbsoluteError += sign * math.Abs(miss)
	for i := range score.Bands {
		b := &score.Bands[i]
		b.Misses, b.FixedMisses = indicator.Of(published.Misses(i, y)), indicator.Of(own.Misses(i, y))
		counts := &account.band(b.Level).Steps[e.step]
		counts.Scores += sign
		counts.Misses += sign * b.Misses
	}
	night := s.nightOf(at)
	s.Nights[night].add(*score, sign)
	s.Nights[night].Errors.add(Errors{1, miss, math.Abs(miss), math.Abs(own.Mean() + miss)}, sign)
	account.Recent.add(*score, sign*math.Pow(fade, float64(len(s.Nights)-1-night)))
}

// nightOf returns the first night that reached a time.
func (l *Ledger) nightOf(at data.Time) int {
	last := len(l.Nights) - 1
	if last == 0 || at.Compare(l.Nights[last-1].AsOf) > 0 {
		return last
	}
	return sort.Search(last, func(i int) bool { return l.Nights[i].AsOf.Compare(at) >= 0 })
}

// judge notes whether today's bands would have held y, or with sign -1 takes that back.
func (s *scoring) judge(e *entry, y, sign float64, arrived bool) {
	own, support, u := e.own(e.series, e.step), e.Series[e.series].support(), e.update
	for i, slot := range e.slots {
		if score, ok := own.Score(i, y, support); ok {
			u.excess[slot] += s.Widenings[u.class][slot].Judge(&s.batches[u.class][slot], calibrate.Outcome{
				Score: score - e.issue.Rebased[u.class][i], Position: e.positions[e.step], Offset: u.account.band(e.Levels[i]).Offset,
				Weight: sign, New: arrived,
			})
		}
	}
	u.scores += indicator.Of(arrived)
}

// adjust moves the bands of the last issue's levels by the night's outcomes.
func (s *scoring) adjust(advanced bool) {
	var members [Classes][]*update
	var actuals [Classes]float64
	scored := 0.0
	for _, u := range s.updates {
		members[u.class], actuals[u.class] = append(members[u.class], u), actuals[u.class]+float64(u.arrived)
		scored += min(u.scores, 1)
	}
	if advanced && scored > 0 {
		s.Usual = s.out.Tally.Scores / scored
	}
	for c, updates := range members {
		for slot, w := range s.Widenings[c] {
			if len(updates) == 0 || !slices.Contains(s.Open[len(s.Open)-1].Levels, w.Level) {
				continue
			}
			answered := w.Learn(s.batches[c][slot], actuals[c], advanced)
			for _, u := range updates {
				if b := u.account.band(w.Level); b != nil && (u.scores > 0 || u.excess[slot] != 0) {
					b.Offset = w.LearnOffset(b.Offset, u.excess[slot]/max(u.scores, s.Usual, 1)-answered)
				}
			}
		}
	}
}
