package ledger

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// maxScaledError bounds one error, in units of its series' scale, so that a slip of the
// keyboard leaves no rounding error in the sums once it is corrected.
const maxScaledError = 1e6

// An Outcome is what a night's data brought.
type Outcome struct {
	Arrived int   // actuals that were not known before
	Revised int   // actuals that changed or were withdrawn
	Tally   Tally // of the actuals that arrived
	// Arrivals holds those that a forecast had covered, newest forecast first.
	Arrivals []Arrival
}

// An Arrival is a new actual beside the last forecast that was published for it.
type Arrival struct {
	Series, Step int     // its place in the panel
	Mean, Lo, Hi float64 // with the widest band
}

// news is how one series differs from last night's.
type news struct {
	account     *Account
	place       int // in the panel
	now, before []float64
	timeline    data.Timeline
	shift       int // step i of now is step i+shift of before
	first, last int // the steps that changed lie between these; none if first > last
	arrived     int
	starts      []int // the first steps of the forecasts scored so far
	start       int   // the earliest of them

	class  class
	scores float64   // of new actuals
	excess []float64 // [level], as in a lesson
}

func valueAt(values []float64, i int) float64 {
	if uint(i) < uint(len(values)) {
		return values[i]
	}
	return math.NaN()
}

func same(a, b float64) bool { return a == b || (math.IsNaN(a) && math.IsNaN(b)) }

// compare finds the steps that changed. Those before the start of either series are left
// out: a file that holds a rolling window withdraws nothing by moving on.
func (n *news) compare(out *Outcome) {
	n.first, n.last = math.MaxInt, -1
	for i := max(-n.shift, 0); i < max(len(n.now), len(n.before)-n.shift); i++ {
		if old := valueAt(n.before, i+n.shift); !same(old, valueAt(n.now, i)) {
			if n.first, n.last = min(n.first, i), i; math.IsNaN(old) {
				n.arrived++
			} else {
				out.Revised++
			}
		}
	}
	out.Arrived += n.arrived
}

// A scoring is one call of Score.
type scoring struct {
	*Ledger
	store   *store.Store
	out     Outcome
	series  []*news
	byID    map[string]*news
	places  []float64
	lessons [classes][]lesson // [class][level]

	published cell // scratch
	one       Tally
}

// Score brings the ledger from the actuals that it last saw, before, to those of now, and
// adjusts the bands. A series that now lacks is left as it was, and the caller keeps its
// values for the next call as long as it has an account.
func (l *Ledger) Score(ctx context.Context, from *store.Store, before, now data.Panel) (Outcome, error) {
	levels := len(l.Levels)
	s := scoring{
		Ledger: l, store: from, out: Outcome{Tally: newTally(levels)}, places: positions(l.Horizon),
		published: make(cell, 1+2*levels), one: newTally(levels),
	}
	for c := range s.lessons {
		s.lessons[c] = make([]lesson, levels)
	}
	advanced := l.advance(now.End())
	earliest, changed := s.compare(before, now)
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

// compare gathers the news of each series with an account, and finds the earliest change.
func (s *scoring) compare(before, now data.Panel) (earliest data.Time, changed bool) {
	olds := make(map[string]*data.Series, len(before.Series))
	for i := range before.Series {
		olds[before.Series[i].ID] = &before.Series[i]
	}
	s.byID = make(map[string]*news, len(now.Series))
	for place, series := range now.Series {
		old, account := olds[series.ID], s.Account(series.ID)
		if old == nil || account == nil {
			continue
		}
		n := &news{
			account: account, place: place, now: series.Values, before: old.Values, timeline: series.Timeline,
			start: math.MaxInt, excess: make([]float64, len(s.Levels)),
		}
		n.shift, _ = old.Timeline.Index(series.Timeline.At(0))
		n.compare(&s.out)
		s.series, s.byID[series.ID] = append(s.series, n), n
		if n.first <= n.last && (!changed || series.Timeline.At(n.first).Compare(earliest) < 0) {
			earliest, changed = series.Timeline.At(n.first), true
		}
	}
	return earliest, changed
}

// scoreIssue scores one forecast, after all the later ones. Of several forecasts of a series
// from one cutoff, as a stale series or a second run gets, only the last counts.
func (s *scoring) scoreIssue(ctx context.Context, issue *Issue) error {
	sheet, err := getHeads(ctx, s.store, issue.Sheet)
	if err != nil {
		return err
	}
	replaced := true
	for i := range sheet.heads {
		h := &sheet.heads[i]
		n := s.byID[h.id]
		if n == nil {
			replaced = false
			continue
		}
		start, onGrid := n.timeline.Index(h.timeline.At(0))
		if !onGrid || (start >= n.start && slices.Contains(n.starts, start)) {
			continue
		}
		if n.start == math.MaxInt {
			n.class = h.class
		}
		replaced = false
		if err := s.scoreSeries(ctx, entry{issue: issue, sheet: sheet, series: i, news: n}, start); err != nil {
			return err
		}
		n.start, n.starts = min(n.start, start), append(n.starts, start)
	}
	if replaced {
		issue.Waited = patience
	}
	return nil
}

// An entry is one step of one stored forecast.
type entry struct {
	issue        *Issue
	sheet        *Sheet
	series, step int
	news         *news
}

func (s *scoring) scoreSeries(ctx context.Context, e entry, start int) error {
	n := e.news
	for i := max(start, n.first); i <= min(n.last, start+s.Horizon-1); i++ {
		old, actual := valueAt(n.before, i+n.shift), valueAt(n.now, i)
		if same(old, actual) {
			continue
		}
		e.step = i - start
		if err := e.sheet.load(ctx, s.store, e.step); err != nil {
			return err
		}
		e.sheet.widen(s.published, e.series, e.step)
		at, arrived := n.timeline.At(i), math.IsNaN(old)
		if !arrived {
			s.book(e, at, old, -1)
			s.teach(e, old, -1, false)
		}
		if !math.IsNaN(actual) {
			s.book(e, at, actual, 1)
			s.teach(e, actual, 1, arrived)
		}
		if arrived {
			s.out.Tally.Add(s.one, 1)
		}
		if lo, hi := s.published.band(len(s.Levels) - 1); arrived && i < n.start {
			s.out.Arrivals = append(s.out.Arrivals, Arrival{n.place, i, s.published.mean(), lo, hi})
		}
	}
	return nil
}

func missed(c cell, level int, y float64) float64 {
	if lo, hi := c.band(level); y < lo || y > hi {
		return 1
	}
	return 0
}

// book adds the score of y to the sums, or with sign -1 takes it back. It leaves the score in s.one.
func (s *scoring) book(e entry, at data.Time, y, sign float64) {
	h, own, one := &e.sheet.heads[e.series], e.sheet.cell(e.series, e.step), &s.one
	miss := y - own.mean()
	one.Scores, one.Scaled, one.ScaledError, one.Surprise = 1, 0, 0, 0
	if h.scale > 0 {
		miss = min(max(miss, -maxScaledError*h.scale), maxScaledError*h.scale)
		one.Scaled, one.ScaledError = 1, math.Abs(miss)/h.scale
	}
	if below, above := own.reach(len(s.Levels)-1, h.class); miss != 0 {
		one.Surprise = min(2*math.Abs(miss)/(below+above), maxSurprise)
	}
	account := e.news.account
	sums := account.cell(e.step)
	sums[cellScores] += sign
	sums[cellError] += sign * miss
	sums[cellAbsError] += sign * math.Abs(miss)
	for level := range s.Levels {
		one.Misses[level], one.FixedMisses[level] = missed(s.published, level, y), missed(own, level, y)
		sums[cellMisses+level] += sign * one.Misses[level]
	}
	night := s.nightOf(at)
	s.Nights[night].Add(*one, sign)
	account.Recent.Add(*one, sign*math.Pow(fade, float64(len(s.Nights)-1-night)))
}

// nightOf returns the first night that reached a time.
func (l *Ledger) nightOf(at data.Time) int {
	last := len(l.Nights) - 1
	if last == 0 || at.Compare(l.Nights[last-1].AsOf) > 0 {
		return last
	}
	return sort.Search(last, func(i int) bool { return l.Nights[i].AsOf.Compare(at) >= 0 })
}

// teach notes whether today's bands would have held y, or with sign -1 takes that back.
func (s *scoring) teach(e entry, y, sign float64, arrived bool) {
	h, own, n := &e.sheet.heads[e.series], e.sheet.cell(e.series, e.step), e.news
	for level, percent := range s.Levels {
		need, ok := h.need(own, level, y)
		if !ok {
			continue
		}
		band, taught := s.Bands[n.class][level], &s.lessons[n.class][level]
		need -= e.issue.Rebased[n.class][level]
		beyond := need - band.Tilt*s.places[e.step] - n.account.offsets[level]
		excess := percent/100 - 1
		if beyond > band.Log && need > n.class.narrowest() {
			excess++
		}
		taught.excess += sign * excess
		taught.tilted += sign * excess * s.places[e.step]
		n.excess[level] += sign * excess
		if arrived {
			taught.needs = append(taught.needs, min(max(beyond, -widest), widest))
		}
	}
	if arrived {
		n.scores++
	}
}

// adjust moves the bands by the night's lessons.
func (s *scoring) adjust(advanced bool) {
	var members [classes][]*news
	scored := 0.0
	for _, n := range s.series {
		members[n.class] = append(members[n.class], n)
		scored += min(n.scores, 1)
	}
	if advanced && scored > 0 {
		s.Usual = s.out.Tally.Scores / scored
	}
	for c, series := range members {
		for level := range s.Levels {
			if len(series) > 0 {
				s.learn(class(c), level, s.lessons[c][level], series, advanced)
			}
		}
	}
}
