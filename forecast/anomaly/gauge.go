package anomaly

const (
	bothWays     = 0.3 // log₁₀ 2: what two tails alike take from a surprise
	mostMirrored = 1.0 // so that a dip still shows in noise that only spikes
)

// A sample is one row's part in a moving mean.
type sample struct {
	value    float64
	usual    float64 // the value, held to the range of most peaks
	surprise float64 // of the row alone
}

// The terms are what the statistics of a row know of its series.
type terms struct {
	// resolution is 1 while all values are whole. Counts cannot change by less, however still they have been.
	resolution float64
	noise      float64 // as [clustering.noise] gives it
}

// A ladder judges a statistic row by row, and its means over longer and longer spans.
type ladder struct {
	up, down tail
	means    [3]gauge
}

func newLadder(ofErrors bool) ladder {
	return ladder{
		up: newTail(1, ofErrors), down: newTail(1, ofErrors),
		means: [...]gauge{newGauge(4, ofErrors), newGauge(16, ofErrors), newGauge(64, ofErrors)},
	}
}

// judge adds the surprises of x to the podium. The means get x held under a ceiling, as
// returned, so that one wild value does not echo through them.
func (l *ladder) judge(x float64, t terms, highest *podium) sample {
	s := sample{
		value:    within(x, -l.down.reach(ceilingScales), l.up.reach(ceilingScales)),
		usual:    within(x, -l.down.reach(usualScales), l.up.reach(usualScales)),
		surprise: max(eitherWay(&l.up, &l.down, x, t.noise), eitherWay(&l.down, &l.up, -x, t.noise)),
	}
	l.up.learn(x, t.resolution)
	l.down.learn(-x, t.resolution)
	highest.add(s.surprise)
	for i := range l.means {
		highest.add(l.means[i].judge(s, t))
	}
	return s
}

// eitherWay returns the surprise of x in its own tail. It is less in noise that goes as far the other way.
func eitherWay(own, other *tail, x, noise float64) float64 {
	surprise := own.surprise(x, noise)
	if surprise == 0 || noise == 0 {
		return surprise
	}
	mirrored := other.surprise(x-2*own.bulk.mean, noise)
	return max(surprise-noise*within(surprise-mirrored+bothWays, 0, mostMirrored), 0)
}

// level returns the longest mean.
func (l *ladder) level() float64 { return l.means[len(l.means)-1].mean }

// A gauge follows the exponential moving mean of a statistic, and judges it both ways.
type gauge struct {
	span, rows int
	mean       float64
	up, down   side
}

// A side is one direction of a mean.
type side struct {
	tail
	// The most that one row has pushed the mean this way by being unusual, and that row's own surprise.
	push, pusher float64
}

func newGauge(span int, ofErrors bool) gauge {
	return gauge{span: span, up: side{tail: newTail(span, ofErrors)}, down: side{tail: newTail(span, ofErrors)}}
}

// judge returns the surprise of the mean with a sample in it.
func (g *gauge) judge(s sample, t terms) float64 {
	g.rows++
	gain := 2 / float64(g.span+1)
	t.resolution *= gain
	gain = max(1/float64(g.rows), gain)
	g.mean += (s.value - g.mean) * gain
	g.up.follow(gain, s.value-s.usual, s.surprise)
	g.down.follow(gain, s.usual-s.value, s.surprise)
	if g.rows < g.span {
		return 0
	}
	return max(g.up.judge(g.mean, t), g.down.judge(-g.mean, t))
}

func (s *side) follow(gain, unusual, surprise float64) {
	if s.push *= 1 - gain; gain*unusual > s.push {
		s.push, s.pusher = gain*unusual, surprise
	}
}

// judge returns the surprise of a mean, and learns from it. In independent noise, a mean that
// one row has pushed far is no rarer than that row.
func (s *side) judge(mean float64, t terms) float64 {
	surprise := s.surprise(mean, 0)
	if surprise > s.pusher && s.push > 0 {
		surprise -= t.noise * max(surprise-max(s.surprise(mean-s.push, 0), s.pusher), 0)
	}
	s.learn(mean, t.resolution)
	return surprise
}
