package nightly

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval/monitor"
)

// Repair makes a working store of whatever is whole, keeps the rest apart, and warns of what was lost.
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
	old, err := r.store.Index(ctx)
	switch {
	case errors.Is(err, store.ErrDamaged):
		old = found.guessIndex()
	case err != nil:
		return err
	case found.hasAll(slices.Collect(maps.Keys(old.Needs()))...):
		r.job.Console.Notef("the store %s is sound", name)
		return nil
	}
	m := &mending{inventory: found, store: r.store, lost: map[string][]int{}}
	index, err := m.mend(ctx, old)
	if err != nil {
		return err
	}
	needed := index.Needs()
	unused := slices.DeleteFunc(slices.Collect(maps.Keys(found.whole)), func(ref store.Ref) bool { return needed[ref] })
	if err := r.store.Salvage(ctx, unused); err != nil {
		return err
	}
	if err := r.store.Commit(ctx, index); err != nil {
		return err
	}
	for _, loss := range slices.Sorted(maps.Keys(m.lost)) {
		r.job.Console.Warnf("lost %s", strings.Replace(loss, "RUNS", someRuns(m.lost[loss]), 1))
	}
	if len(unused) > 0 {
		r.job.Console.Notef("the %d objects that it could not use are in its folder salvage/", len(unused))
	}
	if len(index.Runs) == 0 {
		r.job.Console.Warnf("the store %s has no run left; the next one starts it anew", name)
	} else {
		r.job.Console.Notef("repaired %s: it has %d runs, from %d to %d", name, len(index.Runs), index.Runs[0].Run, index.State.Run)
	}
	return nil
}

func someRuns(runs []int) string {
	if len(runs) == 1 {
		return fmt.Sprint("run ", runs[0])
	}
	return fmt.Sprintf("%d runs, from %d to %d", len(runs), runs[0], runs[len(runs)-1])
}

// A mending writes a store's records again without the names of what is damaged.
type mending struct {
	inventory
	store *store.Store
	lost  map[string][]int // by what was lost, the runs that RUNS stands for in it
}

// lacks reports whether any of some objects is not whole, and if so notes the loss.
func (m *mending) lacks(what string, run int, refs ...store.Ref) bool {
	refs = slices.DeleteFunc(refs, func(ref store.Ref) bool { return ref == "" }) // lost in an earlier repair
	if m.hasAll(refs...) {
		return false
	}
	m.lost[what] = append(m.lost[what], run)
	return true
}

func (m *mending) mend(ctx context.Context, old store.Index) (index store.Index, err error) {
	if old.State.Run == 0 {
		return index, nil
	}
	if n := len(old.Runs); n == 0 || old.Runs[n-1].Run != old.State.Run {
		old.Runs = append(old.Runs, store.Entry{Run: old.State.Run, Object: "unknown"})
	}
	last := record.Run{Summary: Summary{Bands: []record.Band{{Level: 95}}}}
	for _, entry := range old.Runs {
		run, gone := m.runs[entry.Object], m.lacks("the record of RUNS", entry.Run, entry.Object)
		if gone && entry.Run < old.State.Run {
			continue
		} else if gone {
			run = m.standIn(last, old.State)
		}
		if last = m.mendRun(run); gone || len(last.Needs()) < len(run.Needs()) {
			if entry.Object, err = record.Put(ctx, m.store, last); err != nil {
				return index, err
			}
		}
		index.Runs = append(index.Runs, store.Entry{Run: entry.Run, Object: entry.Object, Needs: last.Needs()})
	}
	index.State, err = m.mendState(ctx, old.State, last, index.Runs[len(index.Runs)-1].Object)
	return index, err
}

// standIn takes the place of the last run's record, from which the next run starts. It has the model of the run before.
func (m *mending) standIn(before record.Run, state store.Entry) record.Run {
	none, known := record.Figure(math.NaN()), m.states[state.Object]
	run := record.Run{Predictor: before.Predictor, Prediction: before.Prediction, Source: before.Source, Ledger: cmp.Or(known.Begun, before.Ledger)}
	run.Summary = Summary{
		Run: state.Run, AsOf: cmp.Or(known.File.End, before.AsOf), Changed: true, Model: before.Model, Rule: before.Rule, MASE: none,
		Concerns: []string{"The record of this run was lost when the store was damaged."}, Status: record.NeedsALook,
	}
	for _, band := range before.Bands {
		run.Bands = append(run.Bands, record.Band{Level: band.Level, Coverage: none, FixedCoverage: none, Widening: none})
	}
	return run
}

func (m *mending) mendRun(run record.Run) record.Run {
	if m.lacks("the model of RUNS, for replay and rollback; if it was in service, the next run trains another", run.Run, run.Predictor.Object) {
		run.Predictor.Object = ""
	}
	if m.lacks("the input of RUNS, for replay and rollback", run.Run, run.History.Needs()...) {
		run.History = store.History{}
	}
	if m.lacks("the forecasts of RUNS", run.Run, append(run.Forecasts.Needs(), run.Table)...) {
		run.Forecasts, run.Table = record.Forecasts{}, ""
	}
	return run
}

func (m *mending) mendState(ctx context.Context, entry store.Entry, last record.Run, lastRecord store.Ref) (_ store.Entry, err error) {
	state, whole := m.states[entry.Object]
	if !whole {
		m.lost["the state after RUNS, with any earlier ledgers and the scores of sums"] = []int{entry.Run}
		if state, err = m.stateAfter(ctx, last); err != nil {
			return entry, err
		}
	}
	losses, ledger := len(m.lost), m.ledgers[state.Ledger]
	if ledger == nil {
		ledger, m.lost["the ledger: scores and the widening of bands start anew"] = new(monitor.Ledger), []int{entry.Run}
	}
	ledger.Open = slices.DeleteFunc(ledger.Open, func(open monitor.Issue) bool {
		return m.lacks("the scores still to come for RUNS", open.Run, record.ForecastsOf(open).Needs()...)
	})
	if len(m.lost) > losses {
		if state.Ledger, err = record.PutLedger(ctx, m.store, ledger); err != nil {
			return entry, err
		}
	}
	if m.lacks("the last file: the next is compared with none, and its new actuals are not scored", entry.Run, state.History.Needs()...) {
		state.History, state.File.Series, state.File.Unread = store.History{}, 0, nil
	}
	state.Outputs.Open = slices.DeleteFunc(state.Outputs.Open, func(t record.OpenTable) bool {
		return m.lacks("some sums and quantiles that were still to be scored", entry.Run, t.Object)
	})
	state.Earlier = slices.DeleteFunc(state.Earlier, func(b record.Book) bool { return m.lacks("the ledger begun by RUNS", max(b.Begun, 1), b.Ledger) })
	for i, b := range state.Earlier {
		if b.Resumable() && m.lacks("the means to go on with the ledger begun by RUNS", max(b.Begun, 1), slices.Concat(b.Open, b.History.Needs())...) {
			state.Earlier[i].Open = nil
		}
	}
	if len(m.lost) > 0 {
		state.Record = lastRecord
		entry.Object, err = record.Put(ctx, m.store, state)
	}
	entry.Needs = state.Needs(record.OpenForecasts(ledger))
	return entry, err
}

// stateAfter rebuilds a state from a run's record, and from the ledger that has its forecasts or the nearest before them.
func (m *mending) stateAfter(ctx context.Context, run record.Run) (record.State, error) {
	state := record.State{Format: store.Format, Tried: run.Predictor.Through, TriedRecipe: run.Predictor.Recipe}
	state.Book = record.Book{Begun: run.Ledger, File: record.File{End: run.AsOf, Reached: run.Time, Subject: unknownSubject}}
	for _, ref := range slices.Sorted(maps.Keys(m.ledgers)) {
		if issued := m.lastIssued(ref); run.Ledger <= issued && issued <= run.Run && issued > m.lastIssued(state.Ledger) {
			state.Ledger = ref
		}
	}
	// After a rollback the ledger has seen later actuals than the run's, and would score them twice.
	if run.History.Base == "" || run.RolledBackTo > 0 {
		return state, nil
	}
	known, err := m.store.GetHistory(ctx, run.History)
	state.History, state.File.Series = run.History, min(run.Series+len(run.SetAside), len(known.Panel.Series))
	return state, err
}
