package example

import (
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

// An analog is a past step.
type analog struct {
	step     int
	miss     float64 // the steps from it to the place that was sought
	distance float64 // from the target, where analogs are chosen by likeness
}

// analogs lists a view's analogs, the newest or the likest first.
type analogs struct {
	list  [mostRows]analog
	count int
}

func (a *analogs) full() bool { return a.count == len(a.list) }

// offer adds a step if the cutoff knows its value. The caller stops when b.found is full.
func (b *builder) offer(step int, miss float64) {
	if a := &b.found; step >= b.first && step <= b.now && b.observed[step] {
		a.list[a.count] = analog{step: step, miss: miss}
		a.count++
	}
}

// rank adds a known step in order of distance, unless enough are nearer.
func (a *analogs) rank(step int, distance float64) {
	if a.full() && !(distance < a.list[a.count-1].distance) {
		return
	}
	a.count = min(a.count+1, len(a.list))
	i := a.count - 1
	for ; i > 0 && distance < a.list[i-1].distance; i-- {
		a.list[i] = a.list[i-1]
	}
	a.list[i] = analog{step: step, distance: distance}
}

// mostTries bounds a view's search among gaps.
const mostTries = 4 * mostRows

// A search says how a view's analogs lie.
type search struct {
	period  float64 // about the steps between them
	nested  bool    // they are not one short season apart, so that season is corrected for
	strided bool
}

// periodic returns the search for analogs that come a period apart.
func (b *builder) periodic(period float64) search {
	return search{period: period, nested: period > 1.5*b.Seasons.Short}
}

func (b *builder) addStride() {
	stride := max(min(b.lead, (b.length()-b.lead-1)/(mostRows-1)), 1)
	for k := 0; k < mostTries && !b.found.full() && b.now-k*stride-b.lead >= b.first; k++ {
		b.offer(b.now-k*stride, 0)
	}
	b.addFound(search{period: float64(max(b.lead, 4)), nested: true, strided: true})
}

func (b *builder) addCycles() {
	b.addSeason(b.Seasons.Given)
	b.addSeason(b.cycle)
}

func (b *builder) addSeason(period float64) {
	if period < 2 {
		return
	}
	first := max(int(float64(b.lead)/period), 1)
	for k := first; k < first+mostTries && !b.found.full(); k++ {
		place := float64(b.target) - float64(k)*period
		if weeks := period / b.Seasons.Short; weeks == 52 { // the same weekday, nearest to the same date
			place = float64(b.target) - math.Round(float64(k)*arith.DaysPerYear/7)*b.Seasons.Short
		}
		if place < float64(b.first)-1 {
			break
		}
		b.offer(int(math.Round(place)), place-math.Round(place))
	}
	b.addFound(b.periodic(period))
}

// addLikeCutoffs compares recent means at three widths, both as they are and as a shape.
func (b *builder) addLikeCutoffs() {
	const leastCandidates, mostCandidates = 2 * mostRows, 200
	period := float64(max(b.lead/8, 1))
	if b.season > 0 {
		period = b.Seasons.Short
	}
	brief := max(b.lead/4, 3)
	wide := max(b.lead, b.season, 2*brief+2)
	first, last := int(math.Ceil(float64(b.lead)/period)), int(float64(b.length()-wide-1)/period)
	if last-first < leastCandidates {
		return
	}
	sums := func(end int) (last, recent, level float64) {
		return b.adjusted[end], (b.sums[end+1] - b.sums[end+1-brief]) / float64(brief), (b.sums[end+1] - b.sums[end+1-wide]) / float64(wide)
	}
	lastNow, recentNow, levelNow := sums(b.now)
	for k := first; k <= min(last, first+mostCandidates); k++ {
		shift := max(int(float64(k)*period+0.5), b.lead)
		if b.observed[b.target-shift] {
			last, recent, level := sums(b.now - shift)
			last, recent, level = last-lastNow, recent-recentNow, level-levelNow
			distance := math.Abs(last)/2 + math.Abs(recent) + math.Abs(level) + math.Abs(last-recent)/2 + math.Abs(recent-level)
			b.found.rank(b.target-shift, distance*b.perScale/2+float64(k-first)/mostCandidates/8)
		}
	}
	b.addFound(search{period: float64(max(b.season, b.lead, 4))})
}

// addLikeCovariates keeps to the target's place in a short season of 8 steps or more, such as its hour.
func (b *builder) addLikeCovariates() {
	if len(b.Strongest) == 0 {
		return
	}
	const mostCandidates, longSeason = 400, 8
	stride, inputs := 1, b.Effect.Inputs
	if b.season >= longSeason && b.length() >= 2*mostRows*b.season {
		stride = b.season
	}
	scale := b.effectScale()
	var buffer [mostPlaces]float64
	unlike := buffer[:1]
	if stride == 1 {
		unlike = b.unlikePlaces(&buffer)
	}
	step := b.target - (b.lead+stride-1)/stride*stride
	for k := 0; k < mostCandidates && step >= b.first; k, step = k+1, step-stride {
		if !b.observed[step] {
			continue
		}
		distance := math.Abs(b.effects[step]-b.effect)*scale + float64(k)/mostCandidates/2 + unlike[step%len(unlike)]
		for _, column := range b.Strongest {
			distance += math.Abs(inputs[column][step]-inputs[column][b.target]) / float64(len(b.Strongest))
		}
		b.found.rank(step, distance)
	}
	b.addFound(search{period: float64(max(b.season, 4)), nested: true})
}

const mostPlaces = 64

// unlikePlaces returns how far each place in the short season usually lies from the target's, in
// scales. Without it a price that was only ever that high on Saturdays would bring their peak along.
func (b *builder) unlikePlaces(buffer *[mostPlaces]float64) []float64 {
	const seasons = 8
	if b.season == 0 || b.season > mostPlaces || b.length() < seasons*b.season {
		return buffer[:1]
	}
	places := buffer[:b.season]
	for step := b.now; step > b.now-seasons*b.season; step-- {
		places[step%b.season] += (b.adjusted[step] - b.centre) / seasons
	}
	own := places[b.target%b.season]
	for i, usual := range places {
		places[i] = math.Abs(usual-own) * b.perScale
	}
	return places
}
