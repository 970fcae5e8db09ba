package ledger

import "math"

// The bands follow adaptive conformal inference (Gibbs and Candès, 2021), in the form that
// tracks a quantile instead of a level and so has no widest band. The log θ of the factor
// on a band's half-widths moves each night by
//
//	θ ← θ + η·(share of the new actuals missed − share that should be)
//
// A miss is judged under today's θ, not the one that was published: a forecast 28 steps
// ahead is scored 28 nights late, and a control that acts on news so old swings.
// θ is the sum of a part for the class, one that grows along the horizon, and one for the series.
const (
	leastRate  = 0.2 // η at the 95% level, for one new actual a night
	mostRate   = 0.4 // and for sixteen or more
	seriesRate = 0.1
	widest     = 200 // θ; beyond it a bound could overflow
)

// A Band is the widening of one class of forecasts at one level.
type Band struct {
	Log  float64 `json:"log"`  // of the factor, midway along the horizon
	Tilt float64 `json:"tilt"` // added for each unit of positions
	// Scores and Actuals are how many a usual night brings.
	Scores  float64 `json:"scores"`
	Actuals float64 `json:"actuals"`
	// Tails holds the latest nights, newest first.
	Tails []Tail `json:"tails"`
}

// positions places each step along the horizon, on a log scale, with mean 0 and within ±2.
func positions(horizon int) []float64 {
	places, mean := make([]float64, horizon), 0.0
	for step := range places {
		places[step] = 2 * math.Log(float64(step+1)) / math.Log(float64(horizon+1))
		mean += places[step] / float64(horizon)
	}
	for step := range places {
		places[step] -= mean
	}
	return places
}

// Widen sets the factors of a new sheet to what the ledger has learned.
func (l *Ledger) Widen(s *Sheet) {
	places := positions(l.Horizon)
	for c, bands := range l.Bands {
		for level, band := range bands {
			for step, place := range places {
				s.Factors[c][level][step] = math.Exp(band.Log + band.Tilt*place)
			}
		}
	}
	for _, h := range s.heads {
		if a := l.byID[h.id]; a != nil {
			for level, offset := range a.offsets {
				h.factors[level] = math.Exp(offset)
			}
		}
	}
}

// Widening returns the typical factor on the sheet's bands at each level.
func (s *Sheet) Widening() []float64 {
	factors := make([]float64, len(s.Levels))
	for level := range factors {
		var logs [classes]float64
		for c := range logs {
			for _, factor := range s.Factors[c][level] {
				logs[c] += math.Log(factor) / float64(s.Horizon)
			}
		}
		sum := 0.0
		for _, h := range s.heads {
			sum += max(logs[h.class]+math.Log(h.factors[level]), h.class.narrowest())
		}
		factors[level] = math.Exp(sum / float64(len(s.heads)))
	}
	return factors
}

// A lesson gathers what a night's scores say about one band.
type lesson struct {
	excess, tilted float64   // misses beyond the level's share; the same, weighted by position
	needs          []float64 // of the new actuals, less the tilt and the series' offset
}

// learn moves the bands of one class at one level by a night's scores of its series.
func (l *Ledger) learn(c class, level int, from lesson, series []*news, advanced bool) {
	band, share := &l.Bands[c][level], 1-l.Levels[level]/100
	actuals := 0.0
	for _, n := range series {
		actuals += float64(n.arrived)
	}
	// A few late or revised values move the bands by their part of a night, not by a whole one.
	if advanced {
		band.Scores, band.Actuals = max(float64(len(from.needs)), fade*band.Scores), max(actuals, fade*band.Actuals)
	}
	scores := max(float64(len(from.needs)), band.Scores, 1)
	gain := min(math.Sqrt(0.05/share), 1) // a lower level's misses answer more steeply to θ
	rate := gain * min(max(leastRate*math.Pow(band.Actuals, 0.25), leastRate), mostRate)

	before := band.Log
	band.Log = min(max(band.Log+rate*unit(from.excess/scores), c.narrowest()), widest)
	band.Tilt = unit(band.Tilt + rate/2*unit(from.tilted/scores))
	answered := (band.Log - before) / rate
	band.calm(tailOf(from.needs, actuals, share), share, c.narrowest())
	if band.Log <= c.narrowest() {
		band.Tilt *= fade // no miss would ever pull it back
	}
	for _, n := range series {
		if n.scores > 0 || n.excess[level] != 0 {
			own := unit(n.excess[level]/max(n.scores, l.Usual, 1) - answered)
			offset := &n.account.offsets[level]
			*offset = min(max(*offset+gain*seriesRate*own, c.narrowest()-band.Log), widest)
		}
	}
}

func unit(x float64) float64 { return min(max(x, -1), 1) }

// Rebase takes out of the widening what a new model has put into its own bands, so that the
// two do not add up. The sheets hold the old and the new model's forecasts of the same series.
func (l *Ledger) Rebase(old, fresh *Sheet) {
	for level := range l.Levels {
		var sums, counts [classes]float64
		growth := make([]float64, len(fresh.heads))
		for i, h := range fresh.heads {
			if g := math.Log(fresh.width(i, level) / old.width(i, level)); !math.IsNaN(g) && !math.IsInf(g, 0) {
				growth[i], sums[h.class], counts[h.class] = g, sums[h.class]+g, counts[h.class]+1
			}
		}
		var common [classes]float64
		for c := range l.Bands {
			band := &l.Bands[c][level]
			common[c] = sums[c] / max(counts[c], 1)
			taken := overlap(band.Log, common[c])
			band.Log -= taken
			// Past scores are judged as if they had had all of a wider model's width, but only
			// that much of a narrower one's, which may be narrower because it errs less.
			taken = max(taken, common[c])
			for _, tail := range band.Tails {
				for i := range tail.Needs {
					tail.Needs[i] -= float32(taken)
				}
			}
			for _, issue := range l.Open {
				issue.Rebased[c][level] += taken
			}
		}
		for i, h := range fresh.heads {
			if a := l.byID[h.id]; a != nil {
				a.offsets[level] -= overlap(a.offsets[level], growth[i]-common[h.class])
			}
		}
	}
}

// overlap returns the part that two changes have in common.
func overlap(a, b float64) float64 { return max(min(a, b), 0) + min(max(a, b), 0) }

// width sums the widths of a series' own band over the horizon.
func (s *Sheet) width(series, level int) (sum float64) {
	for step := range s.Horizon {
		below, above := s.cell(series, step).reach(level, s.heads[series].class)
		sum += below + above
	}
	return sum
}

// Forget undoes all widening, for a model that has nothing in common with the last.
func (l *Ledger) Forget() {
	for c, bands := range l.Bands {
		for level, band := range bands {
			for _, issue := range l.Open {
				issue.Rebased[c][level] += band.Log
			}
		}
		clear(bands)
	}
	for _, a := range l.Accounts {
		clear(a.offsets)
	}
}

// Restore goes back to the widening of an earlier sheet, for a return to its model.
// The sheet has the ledger's horizon and levels.
func (l *Ledger) Restore(s *Sheet) {
	l.Forget()
	places := positions(l.Horizon)
	for c, bands := range l.Bands {
		for level := range bands {
			band, factors := &bands[level], s.Factors[c][level]
			if last := l.Horizon - 1; last > 0 {
				band.Tilt = math.Log(factors[last]/factors[0]) / (places[last] - places[0])
			}
			band.Log = math.Log(factors[0]) - band.Tilt*places[0]
			for _, issue := range l.Open {
				issue.Rebased[c][level] -= band.Log
			}
		}
	}
	for _, h := range s.heads {
		if a := l.byID[h.id]; a != nil {
			for level, factor := range h.factors {
				a.offsets[level] = math.Log(factor)
			}
		}
	}
}
