package nightly

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/ledger"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

// Runs is a job with its store open.
type Runs struct {
	settings
	job   *job.Job
	store *store.Store
	index store.Index
	write func(ctx context.Context, location string, write func(io.Writer) error) error
}

// Open opens a job's store. It takes no lock, and creates nothing.
func Open(ctx context.Context, j *job.Job) (*Runs, error) {
	if err := checkNamed(j); err != nil {
		return nil, err
	}
	s := settingsOf(j)
	backend, err := store.OpenBackend(ctx, s.store)
	if err != nil {
		return nil, err
	}
	opened := store.New(backend, files.Name(s.store))
	return &Runs{settings: s, job: j, store: opened, write: opened.Publish}, nil
}

// Close lets go of the store.
func (r *Runs) Close() error { return r.store.Close() }

// lock makes this process the one that writes the store and the published files.
func (r *Runs) lock(ctx context.Context) (err error) {
	if err := r.store.Lock(ctx); err != nil {
		return err
	}
	outputs := []string{r.publish, r.report, r.metrics}
	for i, key := range []string{"nightly.publish", "nightly.report", "nightly.metrics"} {
		if outputs[i] == "-" {
			return r.job.Config.Invalidf(key, "standard output carries the summary; name a file")
		}
		files.Sweep(outputs[i])
	}
	return r.job.CheckOutputs(ctx, outputs...)
}

// standing is where a store stands after a run. The zero value is an empty store.
type standing struct {
	last   Run
	state  state
	ledger *ledger.Ledger
	known  store.Snapshot
}

func (r *Runs) getJSON(ctx context.Context, ref store.Ref, target any) error {
	return r.store.Decode(ctx, ref, func(d *store.Decoder) { d.JSON(target) })
}

func (r *Runs) putJSON(ctx context.Context, value any) (store.Ref, error) {
	return r.store.Encode(ctx, func(e *store.Encoder) { e.JSON(value) })
}

// load reads the pointer and what it leads to.
func (r *Runs) load(ctx context.Context) (s standing, err error) {
	if r.index, err = r.store.Index(ctx); err != nil || len(r.index.Runs) == 0 {
		return s, err
	}
	if s.last, err = r.get(ctx, 0); err != nil {
		return s, err
	}
	if err = r.getJSON(ctx, r.index.State.Object, &s.state); err != nil {
		return s, err
	}
	if s.ledger, err = ledger.Get(ctx, r.store, s.state.Ledger); err != nil {
		return s, err
	}
	s.known, err = r.store.GetHistory(ctx, s.state.History)
	return s, err
}

// loadSome is load for a store that must have runs.
func (r *Runs) loadSome(ctx context.Context) (standing, error) {
	if err := r.readIndex(ctx); err != nil {
		return standing{}, err
	}
	return r.load(ctx)
}

func (r *Runs) readIndex(ctx context.Context) (err error) {
	if r.index, err = r.store.Index(ctx); err == nil && len(r.index.Runs) == 0 {
		return data.Invalidf("the store %s has no runs yet; plume nightly makes the first", files.Name(r.settings.store))
	}
	return err
}

// get reads the record of a run in the index; 0 is the last.
func (r *Runs) get(ctx context.Context, number int) (run Run, err error) {
	kept := r.index.Runs
	i := len(kept) - 1
	if number != 0 {
		i = slices.IndexFunc(kept, func(e store.Entry) bool { return e.Run == number })
	}
	if i < 0 {
		return run, data.Invalidf("there is no run %d; the store keeps runs %d to %d", number, kept[0].Run, kept[len(kept)-1].Run)
	}
	return run, r.getJSON(ctx, kept[i].Object, &run)
}

func (r *Runs) loadModel(ctx context.Context, model Model, how prediction) (*forecast.Predictor, error) {
	file, err := r.store.Get(ctx, model.Object)
	if err != nil {
		return nil, err
	}
	predictor, err := forecast.Load(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the model of run %d: %w", model.Run, err)
	}
	return how.applyTo(predictor, r.job.Config.Train.Threads)
}

// commit stores a new last run and state, whose other objects are there, and moves the
// pointer. It leaves s.last as it will be read back.
func (r *Runs) commit(ctx context.Context, s *standing) error {
	record, err := r.putJSON(ctx, s.last)
	if err != nil {
		return err
	}
	state, err := r.putJSON(ctx, s.state)
	if err != nil {
		return err
	}
	earlier := r.index.Runs[max(len(r.index.Runs)+1-r.keep, 0):]
	index := store.Index{
		State: store.Entry{Run: s.last.Run, Object: state, Needs: slices.Concat(s.state.History.Needs(), s.ledger.Needs(), []store.Ref{s.state.Ledger})},
		Runs:  append(slices.Clip(earlier), store.Entry{Run: s.last.Run, Object: record, Needs: s.last.needs()}),
	}
	if err := r.store.Commit(ctx, index); err != nil {
		return err
	}
	r.index = index
	s.last, err = r.get(ctx, 0)
	return err
}
