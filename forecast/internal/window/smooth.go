package window

const (
	leastAlert = 0.01 // below any lane's own gain
	gapDamping = 0.98 // of the slope, at each missing value
	levelShare = 0.8  // of what the level takes from an error, which the pattern then leaves
)

// gains are how much of each error exponential smoothing adds to its level, its trend and
// the season's pattern. A gain of 0 means that there is no trend, or no pattern.
type gains struct{ level, trend, season float32 }

// A lane is one exponential smoothing on its way.
type lane struct {
	own          gains
	now          gains // larger at first, so that the state starts as a running mean
	level, slope float32
	drift        float32 // the mean of its pattern
	miss         float32 // of the last step's forecast
}

// A bank runs several smoothings in step.
type bank struct {
	lanes    []lane
	season   int
	patterns []float32 // [phase][lane]
	alert    float32   // the least level gain: 1 after a jump, then fading, since levels seldom settle at once
	seen     int       // values so far
	settled  bool      // every lane has reached its own gains
}

// newBank starts each lane from one season of its values, given as [phase][lane] with NaN
// where missing.
func newBank(all []gains, first []float32) *bank {
	b := &bank{lanes: make([]lane, len(all)), season: len(first) / len(all), patterns: first}
	b.seen = b.season
	for i, g := range all {
		var mean moments
		var last float32
		for at := i; at < len(first); at += len(all) {
			if mean.add(float64(first[at])) {
				last = first[at]
			}
		}
		level := float32(mean.mean)
		for at := i; at < len(first); at += len(all) {
			if first[at] -= level; g.season == 0 || isNaN(first[at]) {
				first[at] = 0
			}
		}
		if g.season == 0 {
			level += g.level * (last - level)
		}
		b.lanes[i] = lane{own: g, level: level}
	}
	return b
}

func (b *bank) pattern(phase int) []float32 {
	return b.patterns[phase*len(b.lanes):][:len(b.lanes)]
}

// learn moves each lane on by its value. No error counts for more than the limit in a trend
// or a pattern.
func (b *bank) learn(phase int, values []float32, limit float32) {
	if b.seen++; !b.settled {
		b.warmUp()
	}
	pattern, values, share := b.pattern(phase), values[:len(b.lanes)], 1/float32(b.season)
	for i := range b.lanes {
		l := &b.lanes[i]
		level := l.level + l.slope
		l.miss = values[i] - level - pattern[i]
		tame := clip(l.miss, limit)
		l.level = level + atLeast(l.now.level, b.alert)*l.miss
		l.slope += l.now.trend * tame
		pattern[i] += l.now.season * tame
		l.drift += l.now.season * tame * share
	}
	if b.alert *= shockFade; b.alert < leastAlert {
		b.alert = 0
	}
}

func (b *bank) warmUp() {
	share, round := 1/float32(b.seen), 1/float32((b.seen-1)/b.season+1)
	b.settled = true
	for i := range b.lanes {
		l := &b.lanes[i]
		final := gains{l.own.level, l.own.level * l.own.trend, l.own.season * (1 - levelShare*l.own.level)}
		l.now.level = atLeast(final.level, share)
		if l.own.trend > 0 {
			l.now.trend = l.now.level * atLeast(l.own.trend, share)
		}
		if l.own.season > 0 {
			l.now.season = atLeast(final.season, (1-l.now.level)*round)
		}
		b.settled = b.settled && l.now == final
	}
}

// skip moves each lane over a missing value. A long gap is not crossed on the last slope.
func (b *bank) skip() {
	for i := range b.lanes {
		l := &b.lanes[i]
		l.level, l.slope, l.miss = l.level+l.slope, gapDamping*l.slope, 0
	}
}

// jump puts each lane's level at a value.
func (b *bank) jump(phase int, value float32) {
	b.alert = 1
	for i, pattern := range b.pattern(phase) {
		b.lanes[i].level = value - pattern
	}
}

// firstSeason returns the span of the first season of values that starts with an observed one.
func firstSeason(values []float32, season int) (from, to int) {
	for from < len(values)-1 && isNaN(values[from]) {
		from++
	}
	return from, from + season
}
