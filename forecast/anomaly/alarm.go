package anomaly

import (
	"cmp"
	"math"
	"sort"
)

const (
	// On streams without incidents, surprisals above s raise DefaultSensitivity·(usualBar/s)^steepness
	// alarms in 1,000 rows.
	usualBar, steepness = 8.05, 7

	// Statistics that move together, or tails that fit badly, change how often chance comes near the
	// bar. So the bar moves by the log of the near misses that a series has had over those expected.
	nearMiss = 6.5

	// A row this many times as surprising as all of the open incident starts another in its place.
	escalation = 1.4
	// An incident leaves remains, for which the bar is so much higher at first, and back after so many rows.
	aftermath, aftermathRows = 3, 200
	// settleRows, or a season if that is longer, is how long a change lasts before it is the new normal.
	settleRows = 48
)

// An expectation is the forecast of one step.
type expectation struct{ mean, lo, hi float64 }

// An alarm turns the statistics of one series into scores and incidents.
type alarm struct {
	*signals
	bar float64 // the surprisal that starts an incident

	near, nearExpected float64 // fading with the tails' memory
	nearest            float64 // the highest surprisal of the latest run of near misses
	sinceNear          int
	sinceEnd           int // of the last incident
	lastCode           int // its step

	firing  Reason  // of the open incident, if any
	started int     // its step
	highest float64 // its surprisal
	calm    int     // rows since it last showed
}

func newAlarm(sensitivity float64, season int) *alarm {
	return &alarm{
		signals: newSignals(season), bar: usualBar * math.Pow(DefaultSensitivity/sensitivity, 1.0/steepness),
		sinceEnd: aftermathRows, lastCode: math.MinInt32,
	}
}

// margin is what the series' past takes from each surprisal. Both counts of near misses start from 2.
func (a *alarm) margin() float64 {
	return math.Log((2+a.near)/(2+a.nearExpected)) + aftermath*max(1-float64(a.sinceEnd)/aftermathRows, 0)
}

// score is sensitivity / (sensitivity + the rate of false alarms as surprising).
func (a *alarm) score(surprisal float64) float64 {
	if surprisal < 1 {
		return 0
	}
	return 1 / (1 + math.Pow(a.bar/surprisal, steepness))
}

// judge returns a row's score, and the reasons of any incident that it ends and of any that it
// starts. A row of the warm-up only teaches.
func (a *alarm) judge(r reading, expected expectation, warmup bool) (score float64, ended, started Reason) {
	doubt := a.doubt()
	a.observe(r, expected, a.firing == "")
	a.sinceEnd++
	settle, margin := max(a.seasons.length, settleRows), a.margin()
	var highest, undoubted float64
	var shows, dead bool // the incident goes on; and not as a level that could become normal
	for _, side := range a.sides {
		if side.surprisal == 0 || side.muted {
			continue
		}
		surprisal := side.surprisal
		if undoubted = max(undoubted, surprisal); side.reason != NoData {
			surprisal -= doubt
		}
		if highest = max(highest, surprisal); surprisal-margin >= a.bar && !warmup {
			started = cmp.Or(started, side.reason)
		}
		run := side.surprisal > nearMiss && (side.reason == Stuck || side.reason == NoData)
		shows, dead = shows || run || side.involved && side.away, dead || run
	}
	echo := a.countNearMiss(undoubted)
	score = a.score(highest - margin)
	if r.code {
		if r.step-a.lastCode > settle && !warmup { // else it belongs with the codes before
			started, score, highest = NoData, 1, math.Inf(1)
		}
		a.lastCode = r.step
	}

	if started != "" && (a.firing == "" || highest > escalation*a.highest && r.step-a.started > fewRows) {
		ended, started = a.firing, explain(started, r, expected)
		a.fire(started, r.step, highest)
		return score, ended, started
	}
	if a.firing != "" || echo { // so that any threshold on the score counts an episode about once
		score *= threshold / 2
	}
	if a.firing != "" {
		if a.highest = max(a.highest, highest); a.goesOn(r, shows, dead || r.step-a.started <= settle) {
			return score, "", "" // without learning, so that a whole incident gives each tail one peak
		}
		ended = a.resolve()
	}
	for _, s := range a.all {
		s.learn()
	}
	return score, ended, ""
}

// goesOn counts the calm rows, and reports whether the open incident outlasts this one.
func (a *alarm) goesOn(r reading, shows, unsettled bool) bool {
	if shows {
		a.calm = 0
	} else if !math.IsNaN(r.value) {
		a.calm++
	}
	return a.calm <= fewRows && (unsettled || math.IsNaN(r.value))
}

// explain mends the reason of the statistic that raised an alarm by what the row itself shows.
func explain(reason Reason, r reading, expected expectation) Reason {
	switch {
	case r.repeated && reason != NoData:
		return Stuck
	case reason == Spike && r.value >= expected.lo && r.value <= expected.hi: // the forecast came along
		return Shift
	}
	return reason
}

var nearMissRate = DefaultSensitivity / 1000 * math.Pow(usualBar/nearMiss, steepness)

// countNearMiss counts a run of near misses once, and reports whether the row follows a higher one in its run.
func (a *alarm) countNearMiss(surprisal float64) (echo bool) {
	const fade = 1 - 1.0/memory
	a.near, a.nearExpected = a.near*fade, a.nearExpected*fade+nearMissRate
	if a.sinceNear++; a.sinceNear > blockRows {
		a.nearest = 0
	}
	if surprisal > nearMiss {
		if a.nearest == 0 && a.firing == "" {
			a.near++
		}
		a.sinceNear, a.nearest = 0, max(a.nearest, surprisal)
	}
	return surprisal < a.nearest
}

// wait opens an incident if a silence of at most so many steps after the given one is too long.
// It returns the shortest that is and its score, or zeros.
func (a *alarm) wait(step, missing int) (steps int, score float64) {
	if missing <= fewRows || a.firing != "" {
		return 0, 0
	}
	surprisal := func(steps int) float64 {
		return a.silence.sides[0].tail.surprisal(runLength(float64(steps))) - a.margin()
	}
	if steps = sort.Search(missing+1, func(steps int) bool { return surprisal(steps) >= a.bar }); steps > missing {
		return 0, 0
	}
	a.fire(NoData, step+steps, 0)
	return steps, a.score(surprisal(steps))
}

func (a *alarm) fire(reason Reason, step int, surprisal float64) {
	a.firing, a.started, a.calm, a.highest = reason, step, 0, surprisal
	if reason == NoData { // nothing is worse
		a.highest = math.Inf(1)
	}
	for _, side := range a.sides { // not those that follow later, since long means outlast an incident
		side.involved = side.surprisal > nearMiss
	}
}

// resolve closes the incident. What is still in its tail is the new normal, or the incident's remains.
func (a *alarm) resolve() (reason Reason) {
	reason, a.firing, a.sinceEnd = a.firing, "", 0
	for _, side := range a.sides {
		side.muted = side.surprisal > 0
	}
	return reason
}
