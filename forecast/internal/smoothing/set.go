package smoothing

import "github.com/plume-forecast/plume/forecast/internal/arith"

const (
	leastAlert = 0.01 // below any smoother's own gain
	gapDamping = 0.98 // of the slope, at each missing value
	levelShare = 0.8  // of what the level takes from an error, which the pattern then leaves
)

// Gains are how much of each error exponential smoothing adds to its level, its trend and
// the season's pattern. A gain of 0 means that there is no trend, or no pattern.
type Gains struct{ Level, Trend, Season float32 }

// A smoother is one exponential smoothing on its way.
type smoother struct {
	own          Gains
	now          Gains // larger at first, so that the state starts as a running mean
	level, slope float32
	drift        float32 // the mean of its pattern
	miss         float32 // of the last step's forecast
}

// A Set runs several smoothings in step.
type Set struct {
	smoothers []smoother
	season    int
	patterns  []float32 // [phase][smoother]
	alert     float32   // the least level gain: 1 after a jump, then fading, since levels seldom settle at once
	seen      int       // values so far
	settled   bool      // every smoother has reached its own gains
}

// NewSet starts each smoother from one season of its values, given as [phase][smoother] with NaN
// where missing.
func NewSet(all []Gains, first []float32) *Set {
	s := &Set{smoothers: make([]smoother, len(all)), season: len(first) / len(all), patterns: first}
	s.seen = s.season
	for i, g := range all {
		var mean arith.Moments
		var last float32
		for at := i; at < len(first); at += len(all) {
			if mean.Add(float64(first[at])) {
				last = first[at]
			}
		}
		level := float32(mean.Mean)
		for at := i; at < len(first); at += len(all) {
			if first[at] -= level; g.Season == 0 || arith.IsNaN(first[at]) {
				first[at] = 0
			}
		}
		if g.Season == 0 {
			level += g.Level * (last - level)
		}
		s.smoothers[i] = smoother{own: g, level: level}
	}
	return s
}

// Miss returns the error of a smoother's last forecast.
func (s *Set) Miss(smoother int) float32 { return s.smoothers[smoother].miss }

func (s *Set) pattern(phase int) []float32 {
	return s.patterns[phase*len(s.smoothers):][:len(s.smoothers)]
}

// Learn moves each smoother on by its value. No error counts for more than the limit in a trend
// or a pattern.
func (s *Set) Learn(phase int, values []float32, limit float32) {
	if s.seen++; !s.settled {
		s.warmUp()
	}
	pattern, values, share := s.pattern(phase), values[:len(s.smoothers)], 1/float32(s.season)
	for i := range s.smoothers {
		l := &s.smoothers[i]
		level := l.level + l.slope
		l.miss = values[i] - level - pattern[i]
		tame := arith.Clip(l.miss, limit)
		l.level = level + arith.AtLeast(l.now.Level, s.alert)*l.miss
		l.slope += l.now.Trend * tame
		pattern[i] += l.now.Season * tame
		l.drift += l.now.Season * tame * share
	}
	if s.alert *= shockFade; s.alert < leastAlert {
		s.alert = 0
	}
}

func (s *Set) warmUp() {
	share, round := 1/float32(s.seen), 1/float32((s.seen-1)/s.season+1)
	s.settled = true
	for i := range s.smoothers {
		l := &s.smoothers[i]
		final := Gains{l.own.Level, l.own.Level * l.own.Trend, l.own.Season * (1 - levelShare*l.own.Level)}
		l.now.Level = arith.AtLeast(final.Level, share)
		if l.own.Trend > 0 {
			l.now.Trend = l.now.Level * arith.AtLeast(l.own.Trend, share)
		}
		if l.own.Season > 0 {
			l.now.Season = arith.AtLeast(final.Season, (1-l.now.Level)*round)
		}
		s.settled = s.settled && l.now == final
	}
}

// Skip moves each smoother over a missing value. A long gap is not crossed on the last slope.
func (s *Set) Skip() {
	for i := range s.smoothers {
		l := &s.smoothers[i]
		l.level, l.slope, l.miss = l.level+l.slope, gapDamping*l.slope, 0
	}
}

// jump puts each smoother's level at a value.
func (s *Set) jump(phase int, value float32) {
	s.alert = 1
	for i, pattern := range s.pattern(phase) {
		s.smoothers[i].level = value - pattern
	}
}

// FirstSeason returns the span of the first season of values that starts with an observed one.
func FirstSeason(values []float32, season int) (from, to int) {
	for from < len(values)-1 && arith.IsNaN(values[from]) {
		from++
	}
	return from, from + season
}
