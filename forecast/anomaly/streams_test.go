package anomaly_test

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A labelled stream is generated values, and the incidents that were put into them.
type labelled struct {
	background string
	frequency  string
	season     int
	steps      []int // of the rows
	values     []float64
	incidents  []incident
}

// An incident counts as found by an alarm from its start to shortly after its end.
type incident struct {
	kind       string
	start, end int
}

type dice struct{ *rand.Rand }

func (d dice) between(lo, hi float64) float64 { return lo * math.Pow(hi/lo, d.Float64()) }
func (d dice) chance(p float64) bool          { return d.Float64() < p }
func (d dice) sign() float64                  { return float64(2*d.IntN(2) - 1) }

// noise returns an autoregression of variance 1.
func (d dice) noise(correlation float64) func() float64 {
	x := d.NormFloat64()
	return func() float64 {
		x = correlation*x + math.Sqrt(1-correlation*correlation)*d.NormFloat64()
		return x
	}
}

func (d dice) wander(rows float64) func() float64 { return d.noise(1 - 1/rows) }

// cycle returns a seasonal shape from about 0 to 1, which may be lower at weekends.
func (d dice) cycle(season int) func(step int) float64 {
	first, second, share, steep, weekend := d.Float64(), d.Float64(), 0.6*d.Float64(), d.between(1, 8), 1.0
	if season > 7 && d.chance(0.5) {
		weekend = d.between(0.2, 0.9)
	}
	return func(step int) float64 {
		at := float64(step) / float64(season)
		y := 1 / (1 + math.Exp(-steep*(math.Sin(2*math.Pi*(at+first))+share*math.Sin(4*math.Pi*(at+second)))))
		if int(at+first)%7 >= 5 {
			y *= weekend
		}
		return y
	}
}

var backgrounds = []string{"plain", "seasons", "drift", "bursts", "heavy", "idle", "levels", "counts", "jobs", "traffic", "crowds", "gauge"}

// background returns a process without incidents.
func (d dice) background(name string, season int) func(step int) float64 {
	base, noise, cycle := d.between(5, 200), d.noise(max(1.4*d.Float64()-0.5, 0)), d.cycle(season)
	slow, wander := d.wander(d.between(30, 1000)), d.between(0.1, 2)
	switch name {
	case "seasons":
		height, relative := d.between(3, 60), float64(d.IntN(2))
		return func(step int) float64 {
			return base + height*cycle(step) + wander*slow() + noise()*(1+relative*(2*cycle(step)-0.7))
		}
	case "drift":
		level, pace, slope, height := 20*base, d.between(0.05, 3), float64(d.IntN(2))*d.between(0.002, 0.2), 5*d.Float64()
		return func(step int) float64 {
			level += slope + pace*d.NormFloat64()
			return level + height*cycle(step) + noise()
		}
	case "bursts":
		rate, height, spread, decay, burst := d.between(0.003, 0.05), d.between(5, 200), d.between(0.1, 0.8), 0.9*d.Float64(), 0.0
		return func(int) float64 {
			if burst *= decay; d.chance(rate) {
				burst += height * math.Exp(spread*d.NormFloat64())
			}
			return base + noise() + burst*math.Exp(0.2*d.NormFloat64())
		}
	case "heavy":
		draw := []distuv.Rander{
			distuv.StudentsT{Mu: base, Sigma: 1, Nu: d.between(2, 6), Src: d},
			distuv.LogNormal{Sigma: d.between(0.4, 1.3), Src: d},
			distuv.Pareto{Xm: 1, Alpha: d.between(1.5, 4), Src: d},
		}[d.IntN(3)]
		height := 2 * d.Float64()
		return func(step int) float64 { return draw.Rand() + height*cycle(step) }
	case "idle":
		floor, jitter, rate, height := float64(d.IntN(2))*base, float64(d.IntN(2))*d.between(0.2, 1), d.between(0.004, 0.2), d.between(2, 100)
		spread, every := d.between(0.05, 1), 6+d.IntN(60)
		timer, tick := d.chance(0.4), []float64{1, 0.002}[d.IntN(2)]
		return func(step int) float64 {
			y := floor + math.Abs(jitter*noise())
			if timer && step%every == 0 || d.chance(rate) {
				y += height * math.Exp(spread*d.NormFloat64())
			}
			return tick * math.Round(y)
		}
	case "levels":
		levels, stay, jitter := make([]float64, 2+d.IntN(3)), d.between(8, 250), float64(min(d.IntN(4), 1))
		for i := range levels {
			levels[i] = base + math.Round(d.between(4, 80))*float64(i)
		}
		level := levels[0]
		return func(int) float64 {
			if d.chance(1 / stay) {
				level = levels[d.IntN(len(levels))]
			}
			return level + jitter*noise()
		}
	case "counts":
		mean, height := d.between(0.05, 100), d.between(0.1, 5)
		return func(step int) float64 {
			return distuv.Poisson{Lambda: mean * (1 + height*cycle(step)), Src: d}.Rand()
		}
	case "jobs":
		from, length, height, late := d.IntN(season), int(d.between(1, max(float64(season)/4, 2))), d.between(8, 100), d.IntN(2)*min(season/24, 2)
		var delay int
		var today float64
		return func(step int) float64 {
			at := (step + from) % season
			if at == 0 {
				delay, today = d.IntN(late+1), height*(1+0.05*d.NormFloat64())
			}
			if at >= delay && at < delay+length {
				return base + today + 2*noise()
			}
			return base + noise()
		}
	case "traffic":
		unrest, spread, height := d.wander(d.between(5, 200)), d.between(0.05, 0.5), d.between(0.2, 5)
		return func(step int) float64 {
			return math.Round(base * (1 + height*cycle(step)) * math.Exp(spread*(0.5*wander*slow()+noise()*math.Exp(0.35*unrest()))))
		}
	case "crowds":
		mean, height, rate, power, decay, burst := d.between(0.5, 60), d.between(0.3, 4), d.between(0.005, 0.05), d.between(1.3, 3), 0.95*d.Float64(), 0.0
		return func(step int) float64 {
			if burst *= decay; d.chance(rate) {
				burst += 2 * (distuv.Pareto{Xm: 1, Alpha: power, Src: d}.Rand() - 1)
			}
			return distuv.Poisson{Lambda: mean * (1 + height*cycle(step)) * (1 + burst) * math.Exp(0.2*slow()+0.3*noise()), Src: d}.Rand()
		}
	case "gauge":
		brisk, inertia, height, level := d.wander(d.between(5, 60)), d.between(1, 20), 15*d.Float64(), base
		return func(step int) float64 {
			level += (base + 10*slow() + 3*wander*brisk() + height*cycle(step) - level) / inertia
			return level + noise()
		}
	}
	return func(int) float64 { return base + 0.3*wander*slow() + noise() }
}

// unsettle adds the harmless changes that real metrics have: the level and the scale move a little
// now and then, small blips come and go, and a reading is sometimes held for a few rows.
func (d dice) unsettle(values []float64) {
	sorted := slices.Sorted(slices.Values(values))
	median, width, whole := sorted[len(sorted)/2], sorted[len(sorted)*99/100]-sorted[len(sorted)/100], isWhole(values)
	stay, step, spread := d.between(100, 1500), width*d.between(0.01, 0.12), d.between(0.05, 0.35)
	blips, holds := float64(d.IntN(2))*d.between(0.001, 0.01), float64(d.IntN(4)/3)*d.between(0.002, 0.05)
	offset, gain, blip, held := 0.0, 1.0, 0.0, 0
	for i, y := range values {
		if d.chance(1 / stay) {
			offset, gain = step*d.NormFloat64(), math.Exp(spread*d.NormFloat64())
		}
		if blip *= 0.6; d.chance(blips) {
			blip = width * d.between(0.1, 0.7) * d.sign()
		}
		if d.chance(holds) {
			held = 1 + int(1.5*d.ExpFloat64())
		}
		if y = median + (y-median)*gain + offset + blip; sorted[0] >= 0 {
			y = max(y, 0)
		}
		if whole {
			y = math.Round(y)
		}
		if held--; held >= 0 && i > 0 {
			y = values[i-1]
		}
		values[i] = y
	}
}

func isWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(y float64) bool { return y != math.Round(y) })
}

// kinds lists the commoner ones more often.
var kinds = []string{
	"spike", "spike", "spike", "spike", "spike", "surge", "surge", "shift", "shift",
	"ramp", "wilder", "calmer", "stuck", "outage", "flat", "midway", "busier",
}

// steps returns those of so many rows. One stream in four misses some, in gaps of any length.
func (d dice) steps(rows int) []int {
	steps, rate, power := make([]int, rows), float64(d.IntN(4)/3)*d.between(0.001, 0.3), d.between(0.9, 2)
	for row := 1; row < rows; row++ {
		if steps[row] = steps[row-1] + 1; d.chance(rate) {
			steps[row] += int(min(distuv.Pareto{Xm: 1, Alpha: power, Src: d}.Rand(), 1000))
		}
	}
	return steps
}

// newLabelled draws a stream of 5-minute, hourly or daily steps, with up to four incidents.
func newLabelled(seed uint64) labelled {
	d := dice{rand.New(rand.NewPCG(seed, 31))}
	s, rows := labelled{background: backgrounds[seed%uint64(len(backgrounds))], frequency: "5min", season: 288}, d.between(2000, 12000)
	switch pick := d.Float64(); {
	case pick < 0.15:
		s.frequency, s.season, rows = "D", 7, d.between(400, 1500)
	case pick < 0.45:
		s.frequency, s.season, rows = "h", 24, d.between(1000, 3000)
	}
	next := d.background(s.background, s.season)
	s.steps = d.steps(int(rows))
	for _, step := range s.steps {
		s.values = append(s.values, next(step))
	}
	if d.chance(0.7) {
		d.unsettle(s.values)
	}
	clean, first := slices.Clone(s.values), max(2*s.season+50, int(rows)/6)
	count := min(d.IntN(5), (len(clean)-first)/300)
	for i := range count {
		room := (len(clean) - first) / count
		length := int(d.between(8, float64(min(room/3, 300))))
		s.put(d, clean, kinds[d.IntN(len(kinds))], first+i*room+d.IntN(room-length-100), length)
	}
	return s
}

// put adds an incident, whose size is drawn against the noise or against the whole range.
func (s *labelled) put(d dice, clean []float64, kind string, start, length int) {
	sorted, changes := slices.Sorted(slices.Values(clean)), make([]float64, len(clean)-1)
	for i := range changes {
		changes[i] = clean[i+1] - clean[i]
	}
	size := stat.StdDev(changes, nil) * d.between(2, 15)
	if d.chance(0.5) {
		size = (sorted[len(sorted)-2] - sorted[1]) * d.between(0.3, 3)
	}
	if sorted[0] > size || sorted[0] < 0 {
		size *= d.sign()
	}
	if kind == "spike" {
		length = 1 + d.IntN(3)
	}
	end, before, gain := start+length, slices.Clone(s.values), d.between(2, 8)
	whole := isWhole(clean)
	for step := start; step < end || kind == "shift" && step < len(clean); step++ {
		y, local := &s.values[step], stat.Mean(before[step-4:min(step+5, len(before))], nil)
		switch kind {
		case "spike":
			*y += size
		case "surge", "shift":
			*y += size / 2
		case "ramp":
			*y += size * float64(step-start+1) / float64(length)
		case "wilder":
			*y = local + (*y-local)*gain
		case "calmer":
			*y = local + (*y-local)/gain
		case "stuck":
			*y = before[start-1]
		case "outage":
			*y = 0
		case "midway": // a level inside the range
			*y = (sorted[len(sorted)/100]+sorted[len(sorted)*99/100])/2 + (*y-local)/2
		case "busier": // the usual peaks come far more often
			if d.chance(0.4) {
				*y = sorted[len(sorted)-2-d.IntN(len(sorted)/100)]
			}
		case "flat": // the load is gone, and the noise is not
			*y += sorted[len(sorted)/20] - clean[step] + (before[step]-local)/2
		}
		if sorted[0] >= 0 {
			*y = max(*y, 0)
		}
		if whole {
			*y = math.Round(*y)
		}
	}
	if !slices.Equal(before, s.values) {
		s.incidents = append(s.incidents, incident{kind, start, end})
	}
}
