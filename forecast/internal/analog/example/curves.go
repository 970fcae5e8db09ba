package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	curvePoints  = 6    // the block means that a curve is fitted to
	curveWindows = 8    // at most
	narrowing    = 0.58 // of each window, beside the one before
)

// A fit is the curves through one window that ends at the cutoff. Time counts steps from the cutoff.
type fit struct {
	width                       int
	seasonal                    bool // its blocks are whole seasons
	positive                    bool // all block means are above 0, so it has curves in their logarithms and inverses
	fitted                      bool
	noise                       float64
	line, growth                line
	bending, gompertz, logistic bendingFit
}

// curves holds the fits at one cutoff, the widest first. They serve every lead.
type curves struct {
	of   *History
	now  int
	fits []fit
}

// A line has its value at the cutoff. Its misfit is the root mean square of its residuals.
type line struct{ end, slope, misfit float64 }

func (l line) at(t float64) float64 { return l.end + l.slope*t }

// points are equally spaced block means.
type points struct {
	values        [curvePoints]float64
	last, spacing float64 // the time of the last, and the steps between two
}

func (p *points) time(i float64) float64 { return p.last - (curvePoints-1-i)*p.spacing }

func (p *points) mapped(f func(float64) float64) points {
	other := *p
	for i, y := range p.values {
		other.values[i] = f(y)
	}
	return other
}

func (p *points) misfit(at func(t float64) float64, parameters int) float64 {
	squares := 0.0
	for i, y := range p.values {
		miss := y - at(p.time(float64(i)))
		squares += miss * miss
	}
	return math.Sqrt(squares / float64(curvePoints-parameters))
}

func (p *points) line() (l line) {
	const middle, squares = (curvePoints - 1) / 2.0, curvePoints * (curvePoints*curvePoints - 1) / 12.0
	mean := 0.0
	for i, y := range p.values {
		mean, l.slope = mean+y/curvePoints, l.slope+(float64(i)-middle)*(y-p.values[0])
	}
	l.slope /= squares * p.spacing
	l.end = mean - l.slope*p.time(middle)
	l.misfit = p.misfit(l.at, 2)
	return l
}

// A bendingFit is a curve whose slope changes by a constant factor: the modified exponential.
type bendingFit struct {
	value, from float64 // a point on it, and that point's time
	rise, rate  float64 // it lies rise·(exp(rate·steps) − 1) above that point
	misfit      float64
}

func (s bendingFit) at(t float64) float64 {
	const steepest = 4 // in the logarithm of the slope
	return s.value + s.rise*(math.Exp(min(s.rate*(t-s.from), steepest))-1)
}

// bendingFit passes through the means of the points' last two thirds, and of the first too unless its
// slope would then change by more than the given factor from one third to the next.
func (p *points) bendingFit(most float64) (s bendingFit) {
	const least, straight = 0.03, 1e-4
	v := &p.values
	first, second, third := (v[0]+v[1])/2, (v[2]+v[3])/2, (v[4]+v[5])/2
	factor := least
	if (third-second)*(second-first) > 0 {
		factor = clamp((third-second)/(second-first), least, most)
	}
	if math.Abs(factor-1) < straight {
		factor = 1 - straight
	}
	s = bendingFit{value: third, from: p.time(4.5), rise: (third - second) * factor / (factor - 1), rate: math.Log(factor) / (2 * p.spacing)}
	s.misfit = p.misfit(s.at, 3)
	return s
}

// curveWindowsAtCutoff returns the windows, which are fitted when first used.
func (b *builder) curveWindowsAtCutoff() []fit {
	c := &b.curves[arith.OneIf[int](b.withoutWaves == nil)]
	if c.of != b.History || c.now != b.now {
		c.of, c.now, c.fits = b.History, b.now, c.fits[:0]
		for width := float64(b.length()); width >= curvePoints && len(c.fits) < curveWindows; width *= narrowing {
			c.fits = append(c.fits, fit{width: int(width)})
		}
	}
	return c.fits
}

// fitWindow fits the curves, the first time that a lead has a use for them.
func (b *builder) fitWindow(f *fit) {
	block := f.width / curvePoints
	if f.seasonal = b.season > 0 && f.width >= max(3*b.season/2, b.season+curvePoints); f.seasonal {
		block = max(block/b.season, 1) * b.season
	}
	spacing := (f.width - block) / (curvePoints - 1)
	p := points{last: -float64(block-1) / 2, spacing: float64(spacing)}
	f.fitted, f.positive = true, true
	for i := range p.values {
		p.values[i] = b.mean(b.now-(curvePoints-1-i)*spacing, block)
		f.positive = f.positive && p.values[i] > 0
	}
	f.noise = b.noise(f.width)/math.Sqrt(float64(block)) + 1e-3*b.typicalChange() + math.SmallestNonzeroFloat32
	f.line, f.bending = p.line(), p.bendingFit(2.5)
	if !f.positive {
		return
	}
	logs, inverses := p.mapped(math.Log), p.mapped(func(y float64) float64 { return 1 / y })
	f.growth, f.gompertz, f.logistic = logs.line(), logs.bendingFit(1), inverses.bendingFit(1)
	// The mean of a block of steady growth lies above its middle.
	over := f.growth.slope * float64(block)
	f.growth.end -= math.Log1p(over * over / 24)
	// Misfits are compared in the series' own unit.
	level := math.Exp((logs.values[2] + logs.values[5]) / 2)
	f.growth.misfit, f.gompertz.misfit = f.growth.misfit*level, f.gompertz.misfit*level
}

// seasonalIndex returns the additive and the multiplicative index of the target's place in the short
// season. The second is NaN where a ratio has no meaning.
func (b *builder) seasonalIndex() (shift, factor float64) {
	const seasons = 10
	if b.season == 0 || b.length() <= b.season {
		return 0, 1
	}
	lag := min(b.season, b.length()-b.season)
	var values, levels, n float64
	for k := math.Ceil(float64(b.lead) / b.Seasons.Short); n < seasons; k++ {
		at := min(b.target-int(k*b.Seasons.Short+0.5), b.now)
		if at < b.first {
			break
		}
		// Near either end of the history the season around it is not whole, so the nearest is carried along its slope.
		end := min(max(at+b.season/2, b.first+b.season-1), b.now)
		from := max(end-lag, b.first+b.season-1)
		slope := (b.mean(from+lag, b.season) - b.mean(from, b.season)) / float64(lag)
		values, levels, n = values+b.adjusted[at], levels+b.mean(end, b.season)+slope*(float64(at-end)+float64(b.season-1)/2), n+1
	}
	if n == 0 {
		return 0, 1
	}
	if factor = math.NaN(); values >= 0 && levels > 0 {
		factor = clamp(values/levels, 0, 2*float64(b.season))
	}
	return (values - levels) / n, factor
}

// addCurves adds a row for each window that is neither far wider nor far narrower than the lead.
func (b *builder) addCurves() {
	const widest, narrowest, mostWindows = 48, 10, 6
	fits := b.curveWindowsAtCutoff()
	for len(fits) > 0 && fits[0].width > widest*(b.lead+2) {
		fits = fits[1:]
	}
	for len(fits) > mostWindows || len(fits) > 3 && narrowest*fits[len(fits)-1].width < b.lead {
		fits = fits[:len(fits)-1]
	}
	if len(fits) == 0 || b.full() {
		return
	}
	v := b.newView(len(fits))
	shift, factor := b.seasonalIndex()
	for k := range fits {
		f := &fits[len(fits)-1-k]
		if !f.fitted {
			b.fitWindow(f)
		}
		if f.seasonal {
			b.addCurve(v, k, f, shift, factor)
		} else {
			b.addCurve(v, k, f, 0, 1)
		}
		b.drift += f.line.slope * float64(b.lead) / float64(len(fits))
	}
}

// addCurve proposes a window's curves at the target. The shift or the factor puts the season back.
func (b *builder) addCurve(v *view, k int, f *fit, shift, factor float64) {
	const steepest = 6 // in the logarithm of growth
	p, lead, last := &b.proposed, float64(b.lead), b.adjusted[b.now]
	recent, behind := last, 0.0
	if f.seasonal {
		recent, behind = b.mean(b.now, b.season), float64(b.season-1)/2
	}
	straight, bending, anchored := f.line.at(lead), f.bending.at(lead), recent+f.line.slope*(lead+behind)
	grown, gompertz, logistic, recentGrown, lastGrown := straight, bending, bending, anchored, last+f.line.slope*lead
	if f.positive {
		growth := func(steps float64) float64 { return math.Exp(min(f.growth.slope*steps, steepest)) }
		ahead := growth(lead)
		grown, recentGrown, lastGrown = math.Exp(f.growth.end)*ahead, recent*growth(lead+behind), last*ahead
		gompertz = math.Exp(min(f.gompertz.at(lead), f.growth.end+steepest))
		if logistic = gompertz; f.logistic.at(lead)*grown > 0.5 {
			logistic = 1 / f.logistic.at(lead)
		}
	}
	memory := float64(f.width) / 2
	damped := recent + f.line.slope*(behind+lead*memory/(lead+memory))
	season := func(y float64) float64 {
		if f.positive && !math.IsNaN(factor) {
			return y * factor
		}
		return y + shift
	}
	p[lineCurve], p[growthCurve], p[bendingCurve], p[gompertzCurve], p[logisticCurve] = season(straight), season(grown), season(bending), season(gompertz), season(logistic)
	p[anchoredLine], p[anchoredGrowth], p[dampedLine], p[stoppedLine] = season(anchored), season(recentGrown), season(damped), season(f.line.end)
	p[lineAdded], p[anchoredAdded] = straight+shift, anchored+shift
	p[plainLine], p[plainGrowth], p[plainBending], p[lastOnLine], p[lastOnGrowth] = straight, grown, bending, last+f.line.slope*lead, lastGrown
	b.propose(v, k, -1)

	r, width := b.row(v, k), float64(f.width)
	misfit := func(size float64) float32 { return roughLog(size/f.noise+0.3) - 0.5 }
	r.set(height, b.inScales(f.line.end-b.centre))
	r.set(age, (roughLog(width)-b.logLead)/3)
	r.set(viewType, curvesType)
	r.set(lineMisfit, misfit(f.line.misfit))
	r.set(bendingMisfit, misfit(f.bending.misfit))
	r.set(slopeEvidence, float32(f.line.slope*width/(8*max(f.line.misfit, f.noise))))
	r.set(bend, float32(f.bending.rate*width/3))
	r.set(offLine, float32((recent-f.line.at(-behind))/(2*max(f.line.misfit, f.noise))))
	r.set(wholeSeasons, arith.OneIf[float32](f.seasonal)*float32(min(width/float64(curvePoints*max(b.season, 1)), 1)+1))
	r.set(curveNoise, roughLog(f.noise*b.perScale+1e-4)/3+1)
	if f.positive {
		r.set(growthMisfit, 2*(misfit(f.growth.misfit)-misfit(f.line.misfit)))
		r.set(gompertzMisfit, 2*(misfit(f.gompertz.misfit)-misfit(f.bending.misfit)))
		r.set(growthOverWindow, float32(2*f.growth.slope*width))
	}
}

// noise estimates the standard deviation of the last values' noise, apart from their trend and their season.
func (b *builder) noise(width int) float64 {
	plain, seasonal := b.noiseFromDifferences(width)
	if seasonal > 0 {
		return min(plain, seasonal)
	}
	return plain
}

// noiseFromDifferences returns that estimate from the last second differences, and from the differences of
// seasonal differences. Either is 0 if there are too few.
func (b *builder) noiseFromDifferences(width int) (plain, seasonal float64) {
	mean := func(sums []float64, lag int) float64 {
		from := max(b.now+1-width, b.first+lag+1)
		if from > b.now-min(lag-1, 3) {
			return 0
		}
		return (sums[b.now+1] - sums[from]) / float64(b.now+1-from)
	}
	if b.season > 0 {
		seasonal = mean(b.seasonalKinks, b.season) / 1.6 // the mean size of four standard normal terms
	}
	return mean(b.plainKinks, 1) / 1.95, seasonal
}
