package monitor

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

// Widen sets the factors of new forecasts to what the ledger has learned.
func (l *Ledger) Widen(f *Issued) {
	l.admit(f.Levels)
	for i, level := range f.Levels {
		for c := range Classes {
			f.Factors[c][i] = l.widening(c, level).Factors(f.Horizon)
		}
		for _, s := range f.Series {
			if b := l.accountBand(s.ID, level); b != nil {
				s.Factors[i] = math.Exp(b.Offset)
			}
		}
	}
}

func (l *Ledger) accountBand(id string, level float64) *AccountBand {
	if a := l.Account(id); a != nil {
		return a.band(level)
	}
	return nil
}

// Widening returns the typical factor on the bands at each level.
func (f *Issued) Widening() []float64 {
	factors := make([]float64, len(f.Levels))
	for level := range factors {
		var logs [Classes]float64
		for c := range logs {
			for _, factor := range f.Factors[c][level] {
				logs[c] += math.Log(factor) / float64(f.Horizon)
			}
		}
		sum := 0.0
		for _, s := range f.Series {
			sum += max(logs[s.Class]+math.Log(s.Factors[level]), s.support().LeastLog())
		}
		factors[level] = math.Exp(sum / float64(len(f.Series)))
	}
	return factors
}

// Rebase takes out of the widening what a new model has put into its own bands, so that the two do
// not add up. It is given the old and the new model's forecasts of the same series, steps and levels.
func (l *Ledger) Rebase(old, fresh *Issued) {
	l.admit(fresh.Levels)
	for band, level := range fresh.Levels {
		var sums, counts, common [Classes]float64
		growth := make([]float64, len(fresh.Series))
		for i, s := range fresh.Series {
			if g := math.Log(fresh.width(i, band) / old.width(i, band)); !math.IsNaN(g) && !math.IsInf(g, 0) {
				growth[i], sums[s.Class], counts[s.Class] = g, sums[s.Class]+g, counts[s.Class]+1
			}
		}
		for c := range Classes {
			common[c] = sums[c] / max(counts[c], 1)
			l.rebaseOpen(c, level, l.widening(c, level).Rebase(common[c]))
		}
		for i, s := range fresh.Series {
			if b := l.accountBand(s.ID, level); b != nil {
				b.Offset -= calibrate.Overlap(b.Offset, growth[i]-common[s.Class])
			}
		}
	}
}

func (l *Ledger) rebaseOpen(c Class, level, by float64) {
	for _, issue := range l.Open {
		for i := range issue.Levels {
			if issue.Levels[i] == level {
				issue.Rebased[c][i] += by
			}
		}
	}
}

// width sums the widths of a series' own band over the horizon.
func (f *Issued) width(series, band int) (sum float64) {
	for step := range f.Horizon {
		sum += f.own(series, step).Width(band, f.Series[series].support())
	}
	return sum
}

// Forget undoes all widening, for a model that has nothing in common with the last.
func (l *Ledger) Forget() {
	for c := range Classes {
		for i, w := range l.Widenings[c] {
			l.rebaseOpen(c, w.Level, w.Log)
			l.Widenings[c][i] = calibrate.NewAdaptive(w.Level, c == Counted)
		}
	}
	for _, a := range l.Accounts {
		for i := range a.Bands {
			a.Bands[i].Offset = 0
		}
	}
}

// Restore goes back to the widening of earlier forecasts, for a return to their model.
func (l *Ledger) Restore(f *Issued) {
	l.admit(f.Levels)
	l.Forget()
	for i, level := range f.Levels {
		for c := range Classes {
			w := l.widening(c, level)
			w.SetFactors(f.Factors[c][i])
			l.rebaseOpen(c, level, -w.Log)
		}
		for _, s := range f.Series {
			if b := l.accountBand(s.ID, level); b != nil {
				b.Offset = math.Log(s.Factors[i])
			}
		}
	}
}

// FactorsAt returns the factors, by level, on the bands of the last forecasts whose first step was
// not after step 0 of a timeline, as [eval.Promotion] takes them. It is nil if there are none of that horizon and levels.
func (l *Ledger) FactorsAt(ctx context.Context, start data.Timeline, horizon int, levels []float64) (func(id string, step int) []float64, error) {
	for _, issue := range slices.Backward(l.Open) {
		if issue.Horizon != horizon || !slices.Equal(issue.Levels, levels) || issue.Until.Compare(start.At(horizon-1)) > 0 {
			continue
		}
		f, err := issue.Source.Open(ctx)
		if err != nil {
			return nil, err
		}
		places := make(map[string]int, len(f.Series))
		for i, s := range f.Series {
			places[s.ID] = i
		}
		return func(id string, step int) []float64 {
			factors := ones(len(levels))
			if i, found := places[id]; found {
				f.factorsOf(factors, i, step)
			}
			return factors
		}, nil
	}
	return nil, nil
}
