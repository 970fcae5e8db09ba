package nightly

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval/monitor"
)

// An inventory is the objects of a store, and the content of those whole ones that lead to others.
type inventory struct {
	whole   map[store.Ref]bool // false for one that is there, and damaged
	runs    map[store.Ref]record.Run
	states  map[store.Ref]record.State
	ledgers map[store.Ref]*monitor.Ledger
}

func (r *Runs) takeInventory(ctx context.Context) (inventory, error) {
	v := inventory{map[store.Ref]bool{}, map[store.Ref]record.Run{}, map[store.Ref]record.State{}, map[store.Ref]*monitor.Ledger{}}
	refs, err := r.store.Objects(ctx)
	if err != nil {
		return v, err
	}
	for _, ref := range refs {
		content, err := r.store.Get(ctx, ref)
		if v.whole[ref] = err == nil; errors.Is(err, store.ErrDamaged) {
			continue
		} else if err != nil {
			return v, err
		}
		// Objects have no labels, but only these kinds start with JSON that has these keys.
		var keys struct{ Predictor, Tried, Usual json.RawMessage }
		_ = json.Unmarshal(store.LeadingText(content), &keys)
		switch {
		case keys.Predictor != nil:
			v.runs[ref], err = record.Get[record.Run](ctx, r.store, ref)
		case keys.Tried != nil:
			if v.states[ref], err = record.Get[record.State](ctx, r.store, ref); err == nil {
				err = r.store.CheckFormat(v.states[ref].Format)
			}
		case keys.Usual != nil:
			v.ledgers[ref], err = record.GetLedger(ctx, r.store, ref)
		}
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

func (v inventory) hasAll(refs ...store.Ref) bool {
	return !slices.ContainsFunc(refs, func(ref store.Ref) bool { return !v.whole[ref] })
}

// lastIssued returns the last run whose forecasts a ledger holds, or 0.
func (v inventory) lastIssued(ledger store.Ref) int {
	if l := v.ledgers[ledger]; l != nil && len(l.Open) > 0 {
		return l.Open[len(l.Open)-1].Run
	}
	return 0
}

// guessIndex stands in for a lost pointer: the newest state, and a record of each run up to its own.
// There may be several states, and records beyond the last, since a run that dies leaves its objects.
func (v inventory) guessIndex() (index store.Index) {
	records := map[int]store.Ref{}
	for _, ref := range slices.Sorted(maps.Keys(v.runs)) {
		if run := v.runs[ref]; records[run.Run] == "" || v.hasAll(run.Needs()...) {
			records[run.Run] = ref
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(v.states)) {
		state := v.states[ref]
		number := v.runs[state.Record].Run
		if number == 0 { // its record is lost, or it is of format 1 and does not name one
			for number = v.lastIssued(state.Ledger); state.Held && v.runs[records[number+1]].RolledBackTo > 0; {
				number++
			}
		} else {
			records[number] = state.Record
		}
		if number > index.State.Run {
			index.State = store.Entry{Run: number, Object: ref}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(records)) {
		if index.State.Object == "" {
			index.State.Run = number
		}
		if number <= index.State.Run {
			index.Runs = append(index.Runs, store.Entry{Run: number, Object: records[number]})
		}
	}
	return index
}
