// Package smoothing blends exponential smoothings of one series, whose typical change should
// be about 1. Model format 1 depends on its results, so they never change.
package smoothing

import (
	"context"
	"math"

	"github.com/plume-forecast/plume/forecast/internal/arith"
)

const (
	// LeastScale keeps a flat stretch from dividing by zero. It is in typical changes.
	LeastScale = 0.1
	// No error counts for more than this many times the usual as an input, or half that in a pattern.
	maxErrors = 8
	// What errors have beyond this many times the usual adds up to a shock, which fades each step.
	ordinaryErrors = 3.5
	shockFade      = 0.9
	memory         = 6 // seasons or horizons over which a smoother's losses fade
	// A smoother's log weight falls by this, times its loss's excess over the least, times the
	// root of the horizons scored.
	sharpness = 5
)

// A Blend is the forecast from every cutoff of a series: a mean of exponential
// smoothings, each weighted by how well it had forecast the horizon until then.
type Blend struct {
	Season  int       // 1 where the series is too short to show one
	Start   int       // the step after its first season
	Level   []float32 // [step]
	Slope   []float32 // [step]
	Pattern []float32 // [season + step]
	Errors  []float32 // [step]; of the forecast one step ahead; 0 where the value is missing
	Far     []float32 // [step]; the recent size of errors over the whole horizon
	Shock   []float32 // [step]; the fading sum of what errors had beyond the ordinary
	Shifts  []int     // the first step of each new level
	Best    Gains     // at the last known step
}

// Ahead returns the forecast, made from the first known values, of the step so many after them.
func (t *Blend) Ahead(known, step int) float32 {
	return t.Level[known-1] + t.Slope[known-1]*float32(step+1) + t.Pattern[known+step%t.Season]
}

// candidates returns the smoothings of a blend. A trend is the mean slope of some 20 seasons.
func candidates(season int, counts bool) []Gains {
	trends, seasons := []float32{0, 0.05 / float32(max(season, 4))}, []float32{0, 0.05, 0.25, 0.8}
	if counts {
		trends = trends[:1]
	}
	if season == 1 {
		seasons = seasons[:1]
	}
	var all []Gains
	for _, seasonGain := range seasons {
		for _, trendGain := range trends {
			for _, levelGain := range []float32{0.02, 0.1, 0.25, 0.55, 1} {
				all = append(all, Gains{levelGain, trendGain, seasonGain})
			}
		}
	}
	return all
}

// A blender makes a Blend.
type blender struct {
	*Blend
	set     *Set
	horizon int
	counts  bool

	same    []float32 // one value, for every smoother
	losses  []float32 // [smoother]; older ones fade
	weights []float32 // [smoother]
	fade    float32
	scored  float32 // the faded number of losses

	due       []int     // [slot]; the step that each forecast in waiting is for
	forecasts []float32 // [slot][smoother]

	usual    float32 // the blend's errors one step ahead
	farError float32 // and over the horizon
	excess   float32 // the shock
	watch    shiftWatch
	recorded float64 // the sum of the last season of the blend's pattern
}

// New smooths a series. Its first known steps decide only whether it has a season.
func New(ctx context.Context, values []float32, known, season, horizon int, counts bool) (*Blend, error) {
	const stepsBetweenChecks = 1 << 14
	from, _ := FirstSeason(values, 1)
	if known-from < season+max(season/2, 4) {
		season = 1
	}
	steps, all := len(values), candidates(season, counts)
	block := make([]float32, 6*steps+season)
	part := func(i int) []float32 { return block[i*steps : (i+1)*steps] }
	t := &Blend{
		Season: season, Start: from + season,
		Level: part(0), Slope: part(1), Errors: part(2), Far: part(3), Shock: part(4), Pattern: block[5*steps:],
	}
	first := make([]float32, season*len(all))
	for i := range first {
		first[i] = values[from+i/len(all)]
	}
	b := blender{
		Blend: t, set: NewSet(all, first), horizon: horizon, counts: counts, usual: 1, farError: 1.5, watch: newShiftWatch(season),
		same: make([]float32, len(all)), losses: make([]float32, len(all)), weights: make([]float32, len(all)),
		fade: 1 - 1/(memory*float32(max(season, horizon, 8))),
		due:  make([]int, horizon), forecasts: make([]float32, horizon*len(all)),
	}
	b.weigh()
	for step := range t.Start {
		b.record(step, max(step-from, 0))
	}
	for step, phase := t.Start, 0; step < steps; step, phase = step+1, (phase+1)%season {
		if step%stepsBetweenChecks == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		b.issue(step, phase)
		b.observe(step, phase, values[step])
		b.record(step, phase)
		if step == known-1 {
			t.Best = all[argMax(b.weights)]
		}
	}
	return t, nil
}

// issue keeps each smoother's forecast of one step of the horizon. The leads count down by two,
// which spreads them over the horizon and gives every step exactly one forecast.
func (b *blender) issue(step, phase int) {
	half := (b.horizon + 1) / 2
	lead := 2 * (half - 1 - step%half)
	slot := (step + lead) % b.horizon
	b.due[slot] = step + lead
	smoothers, far := b.set.smoothers, float32(lead+1)
	forecasts, pattern := b.forecasts[slot*len(smoothers):][:len(smoothers)], b.set.pattern((phase+lead)%b.Season)
	for i := range smoothers {
		forecasts[i] = smoothers[i].level + smoothers[i].slope*far + pattern[i]
	}
}

func (b *blender) observe(step, phase int, value float32) {
	if arith.IsNaN(value) {
		b.set.Skip()
		return
	}
	miss := value - b.Level[step-1] - b.Slope[step-1] - b.Pattern[step]
	if !b.counts && b.watch.shifted(miss) {
		b.set.jump(phase, value)
		b.excess = arith.Clip(b.excess+miss, max(arith.Abs(b.excess), arith.Abs(miss))) // the run sees one shift many times
		b.Shifts = append(b.Shifts, step+1-b.watch.needed)
		clear(b.due) // forecasts from before the shift say nothing of their smoothers
		return
	}
	b.excess += miss - arith.Clip(miss, ordinaryErrors*b.usual)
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
	b.set.Learn(phase, b.same, limit/2)
	b.Errors[step] = arith.Clip(miss, limit)
	b.usual += (arith.Abs(b.Errors[step]) - b.usual + 0.05) / 32
}

// score adds the smoothers' errors to their losses. Counts are judged by squared errors, since
// absolute ones would favour forecasting zero.
func (b *blender) score(forecasts []float32, value float32) {
	b.scored = b.fade*b.scored + 1
	var blended float32
	for i, forecast := range forecasts {
		blended += b.weights[i] * forecast
		miss := arith.Abs(value - forecast)
		if b.counts {
			miss *= miss
		}
		b.losses[i] = b.fade*b.losses[i] + miss
	}
	gain := arith.AtLeast(1/(b.scored+1), 1/(4*float32(max(b.horizon, 6)))) // a running mean, then one over four horizons
	b.farError += (arith.Clip(arith.Abs(value-blended), maxErrors*(b.farError+LeastScale)) - b.farError) * gain
}

// weigh gives each smoother a weight that falls with its loss, the faster the more has been scored.
func (b *blender) weigh() {
	least := b.losses[0]
	for _, loss := range b.losses {
		least = -arith.AtLeast(-loss, -least)
	}
	steepness := sharpness * float32(math.Sqrt(float64(b.scored/float32(b.horizon)))) / (least + 1e-6) / 8
	var sum float32
	for i, loss := range b.losses {
		weight := arith.AtLeast(1-steepness*(loss-least), 0) // to the power 8, about exp(−8x)
		weight *= weight
		weight *= weight
		b.weights[i] = weight * weight
		sum += weight * weight
	}
	for i := range b.weights {
		b.weights[i] *= 1 / sum
	}
}

// record stores the weighted mean of the smoothers' states. Forecasts are linear in the state,
// so theirs is the mean too. Patterns are centred, since a smoother may keep its level in them
// and the weights change within a season.
func (b *blender) record(step, phase int) {
	var level, slope, pattern float32
	smoothers, patterns := b.set.smoothers[:len(b.weights)], b.set.pattern(phase)[:len(b.weights)]
	for i, weight := range b.weights {
		level += weight * (smoothers[i].level + smoothers[i].drift)
		slope += weight * smoothers[i].slope
		pattern += weight * (patterns[i] - smoothers[i].drift)
	}
	b.Far[step], b.Shock[step] = b.farError, b.excess
	b.excess *= shockFade
	b.recorded += float64(pattern - b.Pattern[step])
	level -= float32(b.recorded) / float32(b.Season)
	b.Level[step], b.Slope[step], b.Pattern[step+b.Season] = level, slope, pattern
}

func argMax(values []float32) (best int) {
	for i, value := range values {
		if value > values[best] {
			best = i
		}
	}
	return best
}
