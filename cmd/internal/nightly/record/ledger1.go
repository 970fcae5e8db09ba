package record

import (
	"encoding/json"

	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
)

// ledgerHead1 is what a ledger of format 1 has besides a ledgerHead's fields. It had one horizon and one list of levels.
type ledgerHead1 struct {
	Horizon int       `json:"horizon"`
	Levels  []float64 `json:"levels"`
	Nights  []struct {
		AsOf data.Time `json:"as_of"`
		tally1
	} `json:"nights"`
}

type tally1 struct {
	Scores      float64   `json:"scores"`
	Scaled      float64   `json:"scaled"`
	ScaledError float64   `json:"scaled_error"`
	Surprise    float64   `json:"surprise"`
	Misses      []float64 `json:"misses"`
	FixedMisses []float64 `json:"fixed_misses"`
}

func (t tally1) tally(levels []float64) monitor.Tally {
	tally := monitor.Tally{Scores: t.Scores, Scaled: t.Scaled, ScaledError: t.ScaledError, Surprise: t.Surprise}
	for i, level := range levels {
		tally.Bands = append(tally.Bands, monitor.BandTally{Level: level, Scores: t.Scores, Misses: t.Misses[i], FixedMisses: t.FixedMisses[i]})
	}
	return tally
}

func decodeLedger1(d *store.Decoder, from *store.Store, head ledgerHead, text []byte) *monitor.Ledger {
	var old ledgerHead1
	if !d.Require(json.Unmarshal(text, &old) == nil && len(old.Levels) > 0) {
		return nil
	}
	head.Reference = old.Levels[len(old.Levels)-1]
	for i := range head.Open {
		head.Open[i].Horizon, head.Open[i].Levels = old.Horizon, old.Levels
	}
	for _, widenings := range head.Widenings {
		for i := range widenings {
			widenings[i].Level = old.Levels[i]
		}
	}
	l := head.ledger(from)
	for _, night := range old.Nights {
		l.Nights = append(l.Nights, monitor.Night{AsOf: night.AsOf, Tally: night.tally(old.Levels)})
	}
	for range d.Count() {
		l.Accounts = append(l.Accounts, old.decodeAccount(d))
	}
	return l
}

func (old ledgerHead1) decodeAccount(d *store.Decoder) *monitor.Account {
	perLevel := func() []float64 { return d.Floats(make([]float64, len(old.Levels))) }
	a := &monitor.Account{ID: d.Text(), Issued: d.Int()}
	d.Float() // a scale, which nothing read
	a.Recent = tally1{d.Float(), d.Float(), d.Float(), d.Float(), perLevel(), perLevel()}.tally(old.Levels)
	for i, offset := range perLevel() {
		a.Bands = append(a.Bands, monitor.AccountBand{Level: old.Levels[i], Offset: offset})
	}
	for range old.Horizon {
		step := monitor.StepErrors{Scores: d.Float(), Error: d.Float(), AbsoluteError: d.Float()}
		a.Steps = append(a.Steps, step)
		for i := range a.Bands {
			a.Bands[i].Steps = append(a.Bands[i].Steps, monitor.StepMisses{Scores: step.Scores, Misses: d.Float()})
		}
	}
	return a
}
