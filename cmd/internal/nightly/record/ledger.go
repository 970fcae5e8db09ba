package record

import (
	"context"
	"encoding/json"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast/calibrate"
)

// A ledger's object is a ledgerHead, then its nights and its accounts as PutLedger lays them out.
type ledgerHead struct {
	Format    int                 `json:"format"`
	Open      []issue             `json:"open"`
	Widenings [classes][]widening `json:"bands"`
	Usual     float64             `json:"usual"`
	Reference float64             `json:"reference"`
	Nights    []data.Time         `json:"night_ends"`
	// Errors is by night. Earlier releases kept none.
	Errors []errorSums `json:"night_errors,omitempty"`
	// OffCalendar is by series.
	OffCalendar map[string][]actual `json:"off_calendar,omitempty"`
}

type errorSums struct {
	Scores   float64 `json:"scores"`
	Error    float64 `json:"error"`
	Absolute float64 `json:"absolute"`
	Actual   float64 `json:"actual"`
}

type actual struct {
	At    data.Time `json:"at"`
	Value float64   `json:"value"`
	Run   int       `json:"run"`
}

type issue struct {
	Run       int                `json:"run"`
	Forecasts Forecasts          `json:"sheet"`
	Horizon   int                `json:"horizon"`
	Levels    []float64          `json:"levels"`
	Until     data.Time          `json:"until"`
	Waited    int                `json:"waited"`
	Age       int                `json:"age"`
	Rebased   [classes][]float64 `json:"rebased"`
}

type widening struct {
	Level   float64 `json:"level"`
	Log     float64 `json:"log"`
	Tilt    float64 `json:"tilt"`
	Scores  float64 `json:"scores"`
	Actuals float64 `json:"actuals"`
	Tails   []tail  `json:"tails"`
}

type tail struct {
	Scores  []float32 `json:"needs"`
	Weight  float64   `json:"weight"`
	Actuals float64   `json:"actuals"`
}

// ForecastsOf returns the objects of an open forecast that came from [Forecasts.In].
func ForecastsOf(open monitor.Issue) Forecasts { return open.Source.(source).Forecasts }

// OpenForecasts lists the objects of a ledger's open forecasts, all of which came from [Forecasts.In].
func OpenForecasts(l *monitor.Ledger) (refs []store.Ref) {
	for _, open := range l.Open {
		refs = append(refs, ForecastsOf(open).Needs()...)
	}
	return refs
}

// PutLedger stores a ledger.
func PutLedger(ctx context.Context, to *store.Store, l *monitor.Ledger) (store.Ref, error) {
	return to.Encode(ctx, func(e *store.Encoder) {
		e.JSON(headOf(l))
		for _, night := range l.Nights {
			encodeTally(e, night.Tally)
		}
		e.Int(len(l.Accounts))
		for _, a := range l.Accounts {
			encodeAccount(e, a)
		}
	})
}

// GetLedger reads a ledger of any format.
func GetLedger(ctx context.Context, from *store.Store, ref store.Ref) (l *monitor.Ledger, err error) {
	err = from.Decode(ctx, ref, func(d *store.Decoder) {
		var text json.RawMessage
		var head ledgerHead
		if d.JSON(&text); !d.Require(json.Unmarshal(text, &head) == nil) {
			return
		} else if head.Format == 0 {
			l = decodeLedger1(d, from, head, text)
			return
		}
		l = head.ledger(from)
		for _, end := range head.Nights {
			l.Nights = append(l.Nights, monitor.Night{AsOf: end, Tally: decodeTally(d)})
		}
		for i, sums := range head.Errors[:min(len(head.Errors), len(l.Nights))] {
			l.Nights[i].Errors = monitor.Errors(sums)
		}
		for range d.Count() {
			a := decodeAccount(d)
			for _, y := range head.OffCalendar[a.ID] {
				a.OffCalendar = append(a.OffCalendar, monitor.Actual(y))
			}
			l.Accounts = append(l.Accounts, a)
		}
	})
	return l, err
}

func headOf(l *monitor.Ledger) ledgerHead {
	head := ledgerHead{Format: 2, Usual: l.Usual, Reference: l.Reference, OffCalendar: map[string][]actual{}}
	for _, a := range l.Accounts {
		for _, y := range a.OffCalendar {
			head.OffCalendar[a.ID] = append(head.OffCalendar[a.ID], actual(y))
		}
	}
	for _, night := range l.Nights {
		head.Nights, head.Errors = append(head.Nights, night.AsOf), append(head.Errors, errorSums(night.Errors))
	}
	for _, o := range l.Open {
		head.Open = append(head.Open, issue{o.Run, ForecastsOf(o), o.Horizon, o.Levels, o.Until, o.Waited, o.Age, o.Rebased})
	}
	for class, widenings := range l.Widenings {
		for _, w := range widenings {
			stored := widening{Level: w.Level, Log: w.Log, Tilt: w.Tilt, Scores: w.Scores, Actuals: w.Actuals}
			for _, t := range w.Tails {
				stored.Tails = append(stored.Tails, tail(t))
			}
			head.Widenings[class] = append(head.Widenings[class], stored)
		}
	}
	return head
}

// ledger returns all but the nights and the accounts.
func (head ledgerHead) ledger(from *store.Store) *monitor.Ledger {
	l := &monitor.Ledger{Usual: head.Usual, Reference: head.Reference}
	for _, o := range head.Open {
		l.Open = append(l.Open, monitor.Issue{
			Run: o.Run, Source: o.Forecasts.In(from), Horizon: o.Horizon, Levels: o.Levels, Until: o.Until, Waited: o.Waited, Age: o.Age, Rebased: o.Rebased,
		})
	}
	for class, widenings := range head.Widenings {
		for _, stored := range widenings {
			w := calibrate.NewAdaptive(stored.Level, monitor.Class(class) == monitor.Counted)
			w.Log, w.Tilt, w.Scores, w.Actuals = stored.Log, stored.Tilt, stored.Scores, stored.Actuals
			for _, t := range stored.Tails {
				w.Tails = append(w.Tails, calibrate.Tail(t))
			}
			l.Widenings[class] = append(l.Widenings[class], w)
		}
	}
	return l
}

func encodeTally(e *store.Encoder, t monitor.Tally) {
	e.Floats(t.Scores, t.Scaled, t.ScaledError, t.Surprise)
	e.Int(len(t.Bands))
	for _, b := range t.Bands {
		e.Floats(b.Level, b.Scores, b.Misses, b.FixedMisses)
	}
}

func decodeTally(d *store.Decoder) monitor.Tally {
	t := monitor.Tally{Scores: d.Float(), Scaled: d.Float(), ScaledError: d.Float(), Surprise: d.Float()}
	t.Bands = make([]monitor.BandTally, d.Count())
	for i := range t.Bands {
		t.Bands[i] = monitor.BandTally{Level: d.Float(), Scores: d.Float(), Misses: d.Float(), FixedMisses: d.Float()}
	}
	return t
}

func encodeAccount(e *store.Encoder, a *monitor.Account) {
	e.Text(a.ID)
	e.Int(a.Issued)
	e.Int(a.Withdrawn)
	encodeTally(e, a.Recent)
	e.Int(len(a.Steps))
	for _, step := range a.Steps {
		e.Floats(step.Scores, step.Error, step.AbsoluteError)
	}
	e.Int(len(a.Bands))
	for _, b := range a.Bands {
		e.Floats(b.Level, b.Offset)
		e.Int(len(b.Steps))
		for _, step := range b.Steps {
			e.Floats(step.Scores, step.Misses)
		}
	}
}

func decodeAccount(d *store.Decoder) *monitor.Account {
	a := &monitor.Account{ID: d.Text(), Issued: d.Int(), Withdrawn: d.Int(), Recent: decodeTally(d)}
	a.Steps = make([]monitor.StepErrors, d.Count())
	for i := range a.Steps {
		a.Steps[i] = monitor.StepErrors{Scores: d.Float(), Error: d.Float(), AbsoluteError: d.Float()}
	}
	a.Bands = make([]monitor.AccountBand, d.Count())
	for i := range a.Bands {
		b := monitor.AccountBand{Level: d.Float(), Offset: d.Float(), Steps: make([]monitor.StepMisses, d.Count())}
		for step := range b.Steps {
			b.Steps[step] = monitor.StepMisses{Scores: d.Float(), Misses: d.Float()}
		}
		a.Bands[i] = b
	}
	return a
}
