package nightly

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// Repair rebuilds the pointer from the objects, if it is lost or leads to any that are. It deletes nothing.
func (r *Runs) Repair(ctx context.Context) error {
	if index, err := r.store.Index(ctx); !errors.Is(err, store.ErrDamaged) && len(index.Runs) == 0 {
		return cmp.Or(err, r.noRuns())
	}
	if err := r.store.Lock(ctx); err != nil {
		return err
	}
	found, err := r.takeInventory(ctx)
	if err != nil {
		return err
	}
	name := files.Name(r.settings.store)
	if index, err := r.store.Index(ctx); err == nil && found.hasAll(append(index.Runs, index.State)...) {
		r.job.Console.Notef("the store %s is sound", name)
		return nil
	}
	index, err := found.index(ctx, r.store)
	if err != nil {
		return err
	} else if len(index.Runs) == 0 {
		return data.Invalidf("the store %s has no whole ledger with its last run; restore it from a backup, or set nightly.store to a new place", name)
	}
	if err := r.store.Commit(ctx, index); err != nil {
		return err
	}
	r.job.Console.Notef("repaired %s: it has its ledger and %d runs, from %d to %d", name, len(index.Runs), index.Runs[0].Run, index.State.Run)
	return nil
}

// An inventory is the objects of a store that are intact.
type inventory struct {
	intact map[store.Ref]bool
	runs   map[store.Ref]record.Run
	states map[store.Ref]record.State
}

func (r *Runs) takeInventory(ctx context.Context) (inventory, error) {
	found := inventory{map[store.Ref]bool{}, map[store.Ref]record.Run{}, map[store.Ref]record.State{}}
	refs, err := r.store.Objects(ctx)
	if err != nil {
		return found, err
	}
	for _, ref := range refs {
		content, err := r.store.Get(ctx, ref)
		if errors.Is(err, store.ErrDamaged) {
			continue
		} else if err != nil {
			return found, err
		}
		found.intact[ref] = true
		// Objects have no labels, but only these two kinds start with JSON that has these keys.
		var run record.Run
		var state record.State
		if text := store.LeadingText(content); json.Unmarshal(text, &run) == nil && run.Predictor.Object != "" {
			found.runs[ref] = run
		} else if json.Unmarshal(text, &state) == nil && state.Ledger != "" {
			found.states[ref] = state
		}
		if err := r.store.CheckFormat(state.Format); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (v inventory) hasAll(entries ...store.Entry) bool {
	return !slices.ContainsFunc(entries, func(e store.Entry) bool {
		return !v.intact[e.Object] || slices.ContainsFunc(e.Needs, func(ref store.Ref) bool { return !v.intact[ref] })
	})
}

// index returns the newest whole state, with the whole runs up to its own. There may be several
// states, and runs beyond the last, since a run that dies leaves its objects.
func (v inventory) index(ctx context.Context, from *store.Store) (best store.Index, err error) {
	var runs []store.Entry
	for _, ref := range slices.Sorted(maps.Keys(v.runs)) {
		if entry := (store.Entry{Run: v.runs[ref].Run, Object: ref, Needs: v.runs[ref].Needs()}); v.hasAll(entry) {
			runs = append(runs, entry)
		}
	}
	slices.SortStableFunc(runs, func(a, b store.Entry) int { return a.Run - b.Run })
	for _, ref := range slices.Sorted(maps.Keys(v.states)) {
		state := v.states[ref]
		if !v.intact[state.Ledger] {
			continue
		}
		ledger, err := record.GetLedger(ctx, from, state.Ledger)
		if err != nil {
			return best, err
		}
		entry := store.Entry{Object: ref, Needs: state.Needs(record.OpenForecasts(ledger))}
		for i, run := range runs {
			// A state of format 1 does not name its run: the last one that it has open, or a rollback since.
			own := run.Object == state.Record
			if state.Record == "" {
				own = run.Run == ledger.Open[len(ledger.Open)-1].Run && v.runs[run.Object].History == state.History ||
					run.Run >= ledger.Open[len(ledger.Open)-1].Run && state.Held && v.runs[run.Object].RolledBackTo > 0
			}
			if entry.Run = run.Run; own && run.Run > best.State.Run && v.hasAll(entry) {
				earlier := slices.DeleteFunc(slices.Clone(runs[:i]), func(e store.Entry) bool { return e.Run == run.Run })
				earlier = slices.CompactFunc(earlier, func(a, b store.Entry) bool { return a.Run == b.Run })
				best = store.Index{State: entry, Runs: append(earlier, run)}
			}
		}
	}
	return best, nil
}
