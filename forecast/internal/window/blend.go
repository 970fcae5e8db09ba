package window

import (
	"context"
	"math"
)

const (
	// No error counts for more than this many times the usual as an input, or half that in a pattern.
	maxErrors = 8
	// What errors have beyond this many times the usual adds up to a shock, which fades each step.
	ordinaryErrors = 3.5
	shockFade      = 0.9
	memory         = 6 // seasons or horizons over which a lane's losses fade
	// A lane's log weight falls by this, times its loss's excess over the least, times the
	// root of the horizons scored.
	sharpness = 5
)

// A track is the base forecast from every cutoff of a series: a blend of exponential
// smoothings, each weighted by how well it had forecast the horizon until then.
type track struct {
	season  int       // 1 where the series is too short to show one
	start   int       // the step after its first season
	level   []float32 // [step]
	slope   []float32 // [step]
	pattern []float32 // [season + step]
	errors  []float32 // [step]; of the forecast one step ahead; 0 where the value is missing
	far     []float32 // [step]; the recent size of errors over the whole horizon
	shock   []float32 // [step]; the fading sum of what errors had beyond the ordinary
	shifts  []int     // the first step of each new level
	best    gains     // at the last known step
}

// ahead returns the forecast, made from the first known values, of the step so many after them.
func (t *track) ahead(known, step int) float32 {
	return t.level[known-1] + t.slope[known-1]*float32(step+1) + t.pattern[known+step%t.season]
}

// candidates returns the smoothings of a blend. A trend is the mean slope of some 20 seasons.
func candidates(season int, counts bool) []gains {
	trends, seasons := []float32{0, 0.05 / float32(max(season, 4))}, []float32{0, 0.05, 0.25, 0.8}
	if counts {
		trends = trends[:1]
	}
	if season == 1 {
		seasons = seasons[:1]
	}
	var all []gains
	for _, seasonGain := range seasons {
		for _, trendGain := range trends {
			for _, levelGain := range []float32{0.02, 0.1, 0.25, 0.55, 1} {
				all = append(all, gains{levelGain, trendGain, seasonGain})
			}
		}
	}
	return all
}

// A blender makes a track.
type blender struct {
	*track
	bank    *bank
	horizon int
	counts  bool

	same    []float32 // one value, for every lane
	losses  []float32 // [lane]; older ones fade
	weights []float32 // [lane]
	fade    float32
	scored  float32 // the faded number of losses

	due       []int     // [slot]; the step that each forecast in waiting is for
	forecasts []float32 // [slot][lane]

	usual    float32 // the blend's errors one step ahead
	farError float32 // and over the horizon
	excess   float32 // the shock
	watch    shiftWatch
	recorded float64 // the sum of the last season of the track's pattern
}

// newTrack smooths a series. Its first known steps decide only whether it has a season.
func newTrack(ctx context.Context, values []float32, known, season, horizon int, counts bool) (*track, error) {
	const stepsBetweenChecks = 1 << 14
	from, _ := firstSeason(values, 1)
	if known-from < season+max(season/2, 4) {
		season = 1
	}
	steps, all := len(values), candidates(season, counts)
	block := make([]float32, 6*steps+season)
	part := func(i int) []float32 { return block[i*steps : (i+1)*steps] }
	t := &track{
		season: season, start: from + season,
		level: part(0), slope: part(1), errors: part(2), far: part(3), shock: part(4), pattern: block[5*steps:],
	}
	first := make([]float32, season*len(all))
	for i := range first {
		first[i] = values[from+i/len(all)]
	}
	b := blender{
		track: t, bank: newBank(all, first), horizon: horizon, counts: counts, usual: 1, farError: 1.5, watch: newShiftWatch(season),
		same: make([]float32, len(all)), losses: make([]float32, len(all)), weights: make([]float32, len(all)),
		fade: 1 - 1/(memory*float32(max(season, horizon, 8))),
		due:  make([]int, horizon), forecasts: make([]float32, horizon*len(all)),
	}
	b.weigh()
	for step := range t.start {
		b.record(step, max(step-from, 0))
	}
	for step, phase := t.start, 0; step < steps; step, phase = step+1, (phase+1)%season {
		if step%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.issue(step, phase)
		b.observe(step, phase, values[step])
		b.record(step, phase)
		if step == known-1 {
			t.best = all[argMax(b.weights)]
		}
	}
	return t, nil
}

// issue keeps each lane's forecast of one step of the horizon. The leads count down by two,
// which spreads them over the horizon and gives every step exactly one forecast.
func (b *blender) issue(step, phase int) {
	half := (b.horizon + 1) / 2
	lead := 2 * (half - 1 - step%half)
	slot := (step + lead) % b.horizon
	b.due[slot] = step + lead
	lanes, far := b.bank.lanes, float32(lead+1)
	forecasts, pattern := b.forecasts[slot*len(lanes):][:len(lanes)], b.bank.pattern((phase+lead)%b.season)
	for i := range lanes {
		forecasts[i] = lanes[i].level + lanes[i].slope*far + pattern[i]
	}
}

func (b *blender) observe(step, phase int, value float32) {
	if isNaN(value) {
		b.bank.skip()
		return
	}
	miss := value - b.level[step-1] - b.slope[step-1] - b.pattern[step]
	if !b.counts && b.watch.shifted(miss) {
		b.bank.jump(phase, value)
		b.excess = clip(b.excess+miss, max(abs(b.excess), abs(miss))) // the run sees one shift many times
		b.shifts = append(b.shifts, step+1-b.watch.needed)
		clear(b.due) // forecasts from before the shift say nothing of their lanes
		return
	}
	b.excess += miss - clip(miss, ordinaryErrors*b.usual)
	if slot := step % b.horizon; b.due[slot] == step {
		b.score(b.forecasts[slot*len(b.losses):][:len(b.losses)], value)
		b.weigh()
	}
	limit := maxErrors * b.usual
	if b.counts {
		limit = math.MaxFloat32
	}
	for i := range b.same {
		b.same[i] = value
	}
	b.bank.learn(phase, b.same, limit/2)
	b.errors[step] = clip(miss, limit)
	b.usual += (abs(b.errors[step]) - b.usual + 0.05) / 32
}

// score adds the lanes' errors to their losses. Counts are judged by squared errors, since
// absolute ones would favour forecasting zero.
func (b *blender) score(forecasts []float32, value float32) {
	b.scored = b.fade*b.scored + 1
	var blended float32
	for i, forecast := range forecasts {
		blended += b.weights[i] * forecast
		miss := abs(value - forecast)
		if b.counts {
			miss *= miss
		}
		b.losses[i] = b.fade*b.losses[i] + miss
	}
	gain := atLeast(1/(b.scored+1), 1/(4*float32(max(b.horizon, 6)))) // a running mean, then one over four horizons
	b.farError += (clip(abs(value-blended), maxErrors*(b.farError+leastScale)) - b.farError) * gain
}

// weigh gives each lane a weight that falls with its loss, the faster the more has been scored.
func (b *blender) weigh() {
	least := b.losses[0]
	for _, loss := range b.losses {
		least = -atLeast(-loss, -least)
	}
	steepness := sharpness * float32(math.Sqrt(float64(b.scored/float32(b.horizon)))) / (least + 1e-6) / 8
	var sum float32
	for i, loss := range b.losses {
		weight := atLeast(1-steepness*(loss-least), 0) // to the power 8, about exp(−8x)
		weight *= weight
		weight *= weight
		b.weights[i] = weight * weight
		sum += weight * weight
	}
	for i := range b.weights {
		b.weights[i] *= 1 / sum
	}
}

// record stores the weighted mean of the lanes' states. Forecasts are linear in the state,
// so theirs is the mean too. Patterns are centred, since a lane may keep its level in them
// and the weights change within a season.
func (b *blender) record(step, phase int) {
	var level, slope, pattern float32
	lanes, patterns := b.bank.lanes[:len(b.weights)], b.bank.pattern(phase)[:len(b.weights)]
	for i, weight := range b.weights {
		level += weight * (lanes[i].level + lanes[i].drift)
		slope += weight * lanes[i].slope
		pattern += weight * (patterns[i] - lanes[i].drift)
	}
	b.far[step], b.shock[step] = b.farError, b.excess
	b.excess *= shockFade
	b.recorded += float64(pattern - b.pattern[step])
	level -= float32(b.recorded) / float32(b.season)
	b.level[step], b.slope[step], b.pattern[step+b.season] = level, slope, pattern
}

func argMax(values []float32) (best int) {
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}
