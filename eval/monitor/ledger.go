// Package monitor watches forecasts that have been published. A [Ledger] scores them as their
// actuals arrive, adjusts the next bands by their misses, and notices drift.
//
// One invariant keeps anything from counting twice: the ledger holds the score of each open
// forecast against the latest known actuals. It compares new data with the last, takes back
// the score of each value that changed, and adds the new one. A first arrival, a late one, a
// revision and a withdrawal are all that one case.
//
// The types' fields are exported so that a program can store them in a format of its own.
package monitor

import (
	"math"
	"slices"

	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

const (
	patience   = 30  // nights for which a forecast waits for late actuals after its last step
	nightsKept = 120 // in Ledger.Nights
	fade       = 0.9 // weight left to a night's scores in Account.Recent after one more night
)

// A Ledger is the record of one job's forecasts, whose horizon and levels may change as it goes.
// A night is a delivery of data that reaches further than before. The zero value is empty.
type Ledger struct {
	Nights   []Night // oldest first
	Open     []Issue // oldest first
	Accounts []*Account

	// Widenings holds for each class an entry for every level that has been issued, rising.
	Widenings [Classes][]*calibrate.Adaptive
	// Usual is the number of scores that a series gets in a night.
	Usual float64
	// Reference is the level in whose half-widths [Tally.Surprise] is measured.
	Reference float64

	byID map[string]*Account
}

// A Night sums the scores of the actuals that fall after the night before and up to AsOf,
// whenever they arrived.
type Night struct {
	AsOf data.Time
	Tally
	Errors Errors
}

// An Issue is a run's forecasts that can still be scored.
type Issue struct {
	Run     int
	Source  Source
	Horizon int
	Levels  []float64
	Until   data.Time // its last step
	Waited  int       // nights since then
	Age     int       // nights since it was published
	// Rebased is how much of each level's widening later models have taken into their own bands.
	Rebased [Classes][]float64
}

// Levels lists the levels that have been issued, rising.
func (l *Ledger) Levels() (levels []float64) {
	for _, w := range l.Widenings[Measured] {
		levels = append(levels, w.Level)
	}
	return levels
}

// Account returns a series' account, or nil.
func (l *Ledger) Account(id string) *Account {
	if l.byID == nil {
		l.byID = make(map[string]*Account, len(l.Accounts))
		for _, a := range l.Accounts {
			l.byID[a.ID] = a
		}
	}
	return l.byID[id]
}

// Latest sums so many of the latest nights.
func (l *Ledger) Latest(nights int) (sum Tally) {
	for _, night := range l.Nights[max(len(l.Nights)-nights, 0):] {
		sum.add(night.Tally, 1)
	}
	return sum
}

// Scored reports whether any forecast has met an actual.
func (l *Ledger) Scored() bool {
	return slices.ContainsFunc(l.Accounts, func(a *Account) bool {
		return slices.ContainsFunc(a.Steps, func(e StepErrors) bool { return e.Scores > 0 })
	})
}

// advance starts a night if the data reaches further than ever.
func (l *Ledger) advance(end data.Time) bool {
	if n := len(l.Nights); n > 0 && end.Compare(l.Nights[n-1].AsOf) <= 0 {
		l.retreat(end)
		return false
	}
	l.Nights = append(l.Nights[max(len(l.Nights)+1-nightsKept, 0):], Night{AsOf: end})
	for i, issue := range l.Open {
		// A night is at least a step, so only a series dated far ahead outlasts a horizon of them.
		if l.Open[i].Age++; end.Compare(issue.Until) > 0 || issue.Age >= issue.Horizon {
			l.Open[i].Waited++
		}
	}
	for _, a := range l.Accounts {
		a.Recent.add(a.Recent, fade-1)
	}
	return true
}

// retreat folds the nights after end into one, as when a date far ahead has been corrected.
func (l *Ledger) retreat(end data.Time) {
	night := l.nightOf(end)
	for _, later := range l.Nights[night+1:] {
		l.Nights[night].add(later.Tally, 1)
		l.Nights[night].Errors.add(later.Errors, 1)
	}
	l.Nights[night].AsOf, l.Nights = end, l.Nights[:night+1]
}

// Record opens a run's forecasts for scoring. Runs count up from 1. The ledger keeps only the source,
// which may be the forecasts themselves. It closes the forecasts that have waited long enough, and
// the accounts that no open forecast bears on.
func (l *Ledger) Record(run int, issued *Issued, source Source) {
	l.admit(issued.Levels)
	issue := Issue{Run: run, Source: source, Horizon: issued.Horizon, Levels: issued.Levels}
	for c := range issue.Rebased {
		issue.Rebased[c] = make([]float64, len(issued.Levels))
	}
	for i, s := range issued.Series {
		a := l.Account(s.ID)
		if a == nil {
			a = &Account{ID: s.ID}
			l.byID[s.ID], l.Accounts = a, append(l.Accounts, a)
		}
		a.Issued = run
		a.admit(issued.Horizon, issued.Levels)
		if last := s.Timeline.At(issued.Horizon - 1); i == 0 || last.Compare(issue.Until) > 0 {
			issue.Until = last
		}
	}
	l.Open = append(slices.DeleteFunc(l.Open, func(old Issue) bool { return old.Waited >= patience }), issue)
	l.Accounts = slices.DeleteFunc(l.Accounts, func(a *Account) bool {
		a.OffCalendar = slices.DeleteFunc(a.OffCalendar, func(y Actual) bool { return y.Run < l.Open[0].Run })
		if a.Issued < l.Open[0].Run {
			delete(l.byID, a.ID)
		}
		return a.Issued < l.Open[0].Run
	})
}

// Withdraw stops scoring the forecasts issued so far for a series, as when it has been restated
// in other units. Its scores stay.
func (l *Ledger) Withdraw(id string) {
	if a := l.Account(id); a != nil {
		a.Withdrawn = a.Issued
	}
}

// admit gives each new level a widening, which starts as that of the nearest.
func (l *Ledger) admit(levels []float64) {
	if l.Reference == 0 {
		l.Reference = levels[len(levels)-1]
	}
	for c := range Classes {
		known := slices.Clone(l.Widenings[c])
		for _, level := range levels {
			i, found := l.find(c, level)
			if found {
				continue
			}
			w, distance := calibrate.NewAdaptive(level, c == Counted), math.Inf(1)
			for _, other := range known {
				if d := math.Abs(other.Level - level); d < distance {
					w.Log, w.Tilt, distance = other.Log, other.Tilt, d
				}
			}
			l.Widenings[c] = slices.Insert(l.Widenings[c], i, w)
		}
	}
}

// find returns the place of a level in Widenings.
func (l *Ledger) find(c Class, level float64) (int, bool) {
	i := 0
	for i < len(l.Widenings[c]) && l.Widenings[c][i].Level < level {
		i++
	}
	return i, i < len(l.Widenings[c]) && l.Widenings[c][i].Level == level
}

// widening returns that of a level which has been admitted.
func (l *Ledger) widening(c Class, level float64) *calibrate.Adaptive {
	i, _ := l.find(c, level)
	return l.Widenings[c][i]
}
