package window

import "math"

// gains are how much of each error exponential smoothing adds to its level and to the
// season's pattern. A season of 0 means that there is no pattern.
type gains struct{ level, season float32 }

var (
	levelGains  = [...]float32{0.02, 0.07, 0.2, 0.45, 0.75, 1}
	seasonGains = [...]float32{0, 0.04, 0.15, 0.4, 0.9}
)

const (
	// Two errors in a row, on one side and each this many times the usual, are a new level.
	shiftErrors = 4
	// No error counts for more than this many times the usual, in the pattern or as an input.
	maxErrors = 8
)

// A track is the state of exponential smoothing after each step, so it holds a forecast
// from every cutoff. A missing value changes no state.
type track struct {
	season  int       // 1 where there is no pattern
	level   []float32 // [step]
	pattern []float32 // [season + step]; the first season is the start
	errors  []float32 // [step]; of the forecast one step ahead; 0 where the value is missing
}

func newTrack(steps, season int) *track {
	block := make([]float32, 3*steps+season)
	return &track{level: block[:steps], errors: block[steps : 2*steps], pattern: block[2*steps:]}
}

// run smooths the values. If robust, it follows level shifts at once, and is then not linear.
func (t *track) run(values []float32, season int, g gains, robust bool) {
	if g.season == 0 {
		season = 1
	}
	t.season = season
	level, start := t.begin(values)
	var usual, last float32 = 1, 0
	count, rounds := float32(start), float32(1)
	patternGain := g.season * (1 - 0.8*g.level)
	for i, phase := start, 0; i < len(values); i, phase = i+1, phase+1 {
		if phase == season {
			phase, rounds = 0, rounds+1
		}
		pattern := t.pattern[i]
		miss := values[i] - level - pattern
		if isNaN(miss) {
			t.level[i], t.pattern[i+season], t.errors[i] = level, pattern, 0
			continue
		}
		gain, tame := g.level, miss
		if count++; count*gain < 1 { // a running mean until the gain takes over
			gain = 1 / count
		}
		if robust {
			if abs(miss) > shiftErrors*usual && abs(last) > shiftErrors*usual && miss*last > 0 {
				gain = 1
			}
			last, tame = miss, clip(miss, maxErrors*usual)
			usual += (abs(tame) - usual + 0.05) / 32
		}
		level += gain * miss
		if season > 1 {
			if early := (1 - gain) / (rounds + 1); early > patternGain {
				pattern += early * tame
			} else {
				pattern += patternGain * tame
			}
		}
		t.level[i], t.pattern[i+season], t.errors[i] = level, pattern, tame
	}
}

// begin sets the state from the first season that has a value, and returns the level and
// the step after that season.
func (t *track) begin(values []float32) (level float32, end int) {
	first := 0
	for first < len(values)-1 && isNaN(values[first]) {
		first++
	}
	end = min(first+t.season, len(values))
	var mean moments
	for _, value := range values[first:end] {
		mean.add(float64(value))
	}
	level = float32(mean.mean)
	clear(t.pattern[:end+t.season])
	for i, value := range values[:end] {
		t.level[i], t.errors[i] = level, 0
		if !isNaN(value) {
			t.pattern[i+t.season] = value - level
		}
	}
	return level, end
}

// ahead returns the forecast, made from the first known values, of the step so many after them.
func (t *track) ahead(known, step int) float32 {
	return t.level[known-1] + t.pattern[known+step%t.season]
}

// chooseGains returns the gains whose forecasts, over the horizon, missed the values by least.
// Counts are judged by squared errors, since absolute ones would favour forecasting zero.
func chooseGains(values []float32, season, horizon int, counts bool) gains {
	values = values[max(len(values)-max(600, 8*season), 0):]
	seasonal := season > 1 && len(values) >= season+max(season/2, 4)
	first := 1
	if seasonal {
		first = season
	}
	// Each cutoff is scored at one step of the horizon, in turn.
	targets := make([]int32, 0, len(values))
	for known := first; known < len(values); known++ {
		targets = append(targets, int32(known*stepStride%min(horizon, len(values)-known)))
	}
	t := newTrack(len(values), season)
	best, least := gains{level: levelGains[2]}, float32(math.Inf(1))
	for _, seasonGain := range seasonGains {
		if seasonGain > 0 && !seasonal {
			break
		}
		for _, levelGain := range levelGains {
			g := gains{levelGain, seasonGain}
			t.run(values, season, g, !counts)
			if loss := t.loss(values, first, targets, counts); loss < least {
				best, least = g, loss
			}
		}
	}
	return best
}

// stepStride is a prime, so that its multiples visit every step of any shorter horizon.
const stepStride = 10007

func (t *track) loss(values []float32, first int, steps []int32, squared bool) float32 {
	var sum float32
	for i, step := range steps {
		miss := abs(values[first+i+int(step)] - t.ahead(first+i, int(step)))
		if squared {
			miss *= miss
		}
		if !isNaN(miss) {
			sum += miss
		}
	}
	return sum
}
