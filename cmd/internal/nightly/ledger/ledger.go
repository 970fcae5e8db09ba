// Package ledger scores published forecasts against the actuals that arrive later, and
// adjusts the next bands by their misses.
//
// One invariant keeps anything from counting twice: the ledger holds the score of each open
// forecast against the latest known actuals. A night compares tonight's actuals with last
// night's, takes back the score of each value that changed, and adds the new one. A first
// arrival, a late one, a revision and a withdrawal are all that one case.
package ledger

import (
	"context"
	"math"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

const (
	patience   = 30  // nights for which a forecast waits for late actuals after its last step
	nightsKept = 120 // in Ledger.Nights
	fade       = 0.9 // weight left to a night's scores in Account.Recent after one more night
)

// A Ledger is the record of one job's forecasts. A night, here, is a run whose data reaches
// further than before.
type Ledger struct {
	Horizon int       `json:"horizon"`
	Levels  []float64 `json:"levels"`
	Nights  []Night   `json:"nights"` // oldest first
	Open    []Issue   `json:"open"`   // oldest first

	// Bands is how far each class of forecast is widened at each level.
	Bands [classes][]Band `json:"bands"`
	// Usual is the number of scores that a series gets in a night.
	Usual float64 `json:"usual"`

	Accounts []*Account `json:"-"`
	byID     map[string]*Account
}

// A Night sums the scores of the actuals that fall after the night before and up to AsOf,
// whenever they arrived.
type Night struct {
	AsOf data.Time `json:"as_of"`
	Tally
}

// An Issue is a published forecast that can still be scored.
type Issue struct {
	Run    int       `json:"run"`
	Sheet  SheetRef  `json:"sheet"`
	Until  data.Time `json:"until"`  // its last step
	Waited int       `json:"waited"` // nights since then
	Age    int       `json:"age"`    // nights since it was published
	// Rebased is how much of the widening later models have taken into their own bands.
	Rebased [classes][]float64 `json:"rebased"`
}

// An Account is the record of one series.
type Account struct {
	ID     string
	Issued int     // the last run that forecast it
	Scale  float64 // see [Scale]
	Recent Tally   // with weights that fade by the night

	offsets []float64 // [level], the log of its own widening, beyond its class's
	cells   []float64 // [step][cell field]
}

// The fields of a cell. The misses at each level follow.
const (
	cellScores = iota
	cellError
	cellAbsError
	cellMisses
)

// New returns an empty ledger for forecasts of a horizon, with bands at rising levels.
func New(horizon int, levels []float64) *Ledger {
	l := &Ledger{Horizon: horizon, Levels: levels, byID: map[string]*Account{}}
	for c := range l.Bands {
		l.Bands[c] = make([]Band, len(levels))
	}
	return l
}

// Takes reports whether the ledger can score forecasts of a horizon and levels.
func (l *Ledger) Takes(horizon int, levels []float64) bool {
	return l.Horizon == horizon && slices.Equal(l.Levels, levels)
}

// Account returns a series' account, or nil.
func (l *Ledger) Account(id string) *Account { return l.byID[id] }

func (l *Ledger) openAccount(id string) *Account {
	a := l.byID[id]
	if a == nil {
		a = &Account{
			ID: id, Recent: newTally(len(l.Levels)),
			offsets: make([]float64, len(l.Levels)), cells: make([]float64, l.Horizon*(cellMisses+len(l.Levels))),
		}
		l.byID[id], l.Accounts = a, append(l.Accounts, a)
	}
	return a
}

func (a *Account) cell(step int) []float64 {
	width := cellMisses + len(a.offsets)
	return a.cells[step*width:][:width]
}

// A Line is the record of one series at one step of the horizon. Errors are actual less mean.
type Line struct {
	Scores    int
	Bias, MAE float64   // NaN without scores
	Coverage  []float64 // [level], as a share
}

// Line returns the account's record at a step, counted from 0.
func (a *Account) Line(step int) Line {
	cell := a.cell(step)
	n := cell[cellScores]
	line := Line{Scores: int(n), Bias: ratio(cell[cellError], n), MAE: ratio(max(cell[cellAbsError], 0), n)}
	for _, misses := range cell[cellMisses:] {
		line.Coverage = append(line.Coverage, 1-ratio(misses, n))
	}
	return line
}

// ratio is NaN where nothing, or only rounding error, is left below the line.
func ratio(sum, weight float64) float64 {
	if weight < 1e-9 {
		return math.NaN()
	}
	return sum / weight
}

// advance starts a night if the data reaches further than ever.
func (l *Ledger) advance(end data.Time) bool {
	if n := len(l.Nights); n > 0 && end.Compare(l.Nights[n-1].AsOf) <= 0 {
		l.retreat(end)
		return false
	}
	l.Nights = append(l.Nights[max(len(l.Nights)+1-nightsKept, 0):], Night{end, newTally(len(l.Levels))})
	for i, issue := range l.Open {
		// A night is at least a step, so only a series dated far ahead outlasts Horizon of them.
		if l.Open[i].Age++; end.Compare(issue.Until) > 0 || issue.Age >= l.Horizon {
			l.Open[i].Waited++
		}
	}
	for _, a := range l.Accounts {
		a.Recent.scale(fade)
	}
	return true
}

// retreat folds the nights after end into one, as when a date far ahead has been corrected.
func (l *Ledger) retreat(end data.Time) {
	night := l.nightOf(end)
	for _, later := range l.Nights[night+1:] {
		l.Nights[night].Add(later.Tally, 1)
	}
	l.Nights[night].AsOf, l.Nights = end, l.Nights[:night+1]
}

// Record opens a run's stored sheet for scoring. It closes the forecasts that have waited
// long enough, and the accounts that no open forecast bears on.
func (l *Ledger) Record(run int, sheet *Sheet) {
	issue := Issue{Run: run, Sheet: sheet.Ref}
	for c := range issue.Rebased {
		issue.Rebased[c] = make([]float64, len(l.Levels))
	}
	for i, h := range sheet.heads {
		a := l.openAccount(h.id)
		a.Issued, a.Scale = run, h.scale
		if last := h.timeline.At(l.Horizon - 1); i == 0 || last.Compare(issue.Until) > 0 {
			issue.Until = last
		}
	}
	l.Open = append(slices.DeleteFunc(l.Open, func(old Issue) bool { return old.Waited >= patience }), issue)
	l.Accounts = slices.DeleteFunc(l.Accounts, func(a *Account) bool {
		if a.Issued < l.Open[0].Run {
			delete(l.byID, a.ID)
		}
		return a.Issued < l.Open[0].Run
	})
}

// Needs lists the objects of the open forecasts.
func (l *Ledger) Needs() (refs []store.Ref) {
	for _, issue := range l.Open {
		refs = append(refs, issue.Sheet.Needs()...)
	}
	return refs
}

// Put stores the ledger.
func (l *Ledger) Put(ctx context.Context, s *store.Store) (store.Ref, error) {
	return s.Encode(ctx, func(e *store.Encoder) {
		e.JSON(l)
		e.Int(len(l.Accounts))
		for _, a := range l.Accounts {
			e.Text(a.ID)
			e.Int(a.Issued)
			e.Floats(a.Scale)
			a.Recent.encode(e)
			e.Floats(a.offsets...)
			e.Floats(a.cells...)
		}
	})
}

// Get reads a stored ledger.
func Get(ctx context.Context, s *store.Store, ref store.Ref) (*Ledger, error) {
	l := New(0, nil)
	return l, s.Decode(ctx, ref, func(d *store.Decoder) {
		d.JSON(l)
		for range d.Count() {
			a := l.openAccount(d.Text())
			a.Issued, a.Scale = d.Int(), d.Float()
			a.Recent.decode(d)
			d.Floats(a.offsets)
			d.Floats(a.cells)
		}
	})
}
