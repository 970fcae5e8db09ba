package nightly

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly/record"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval/monitor"
	"github.com/plume-forecast/plume/forecast"
)

// Runs is a job with its store open.
type Runs struct {
	settings
	job      *job.Job
	store    *store.Store
	index    store.Index
	write    func(ctx context.Context, location string, write func(io.Writer) error) error
	now      time.Time // when the command began
	salvaged bool      // the job has only the locations of a faulty config
}

func now() time.Time { return time.Now().Truncate(time.Second) }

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
	return &Runs{settings: s, job: j, store: opened, write: opened.Publish, now: now()}, nil
}

// Close lets go of the store.
func (r *Runs) Close() error { return r.store.Close() }

// lock makes this process the one that writes the store and the published files.
func (r *Runs) lock(ctx context.Context) (err error) {
	if err := r.store.Lock(ctx); err != nil {
		return err
	}
	if err := r.refuseSharing(ctx); err != nil {
		return err
	}
	if err := r.nameTable(); err != nil {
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
	last   record.Run
	state  record.State
	ledger *monitor.Ledger
	known  store.Snapshot
}

// lastPanel returns the series of the last file.
func (s standing) lastPanel() data.Panel {
	panel := s.known.Panel
	panel.Series = panel.Series[:s.state.File.Series]
	return panel
}

// load reads the pointer and what it leads to.
func (r *Runs) load(ctx context.Context) (s standing, err error) {
	if r.index, err = r.store.Index(ctx); err != nil || len(r.index.Runs) == 0 {
		return s, err
	}
	if s.last, err = r.get(ctx, 0); err != nil {
		return s, err
	}
	if s.state, err = record.Get[record.State](ctx, r.store, r.index.State.Object); err != nil {
		return s, err
	}
	err = s.loadBook(ctx, r.store)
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
		return r.noRuns()
	}
	return err
}

func (r *Runs) noRuns() error {
	return data.Invalidf("the store %s has no runs yet; plume nightly makes the first", files.Name(r.settings.store))
}

// get reads the record of a run in the index; 0 is the last.
func (r *Runs) get(ctx context.Context, number int) (run record.Run, err error) {
	kept := r.index.Runs
	i := len(kept) - 1
	if number != 0 {
		i = slices.IndexFunc(kept, func(e store.Entry) bool { return e.Run == number })
	}
	if i < 0 {
		return run, data.Invalidf("there is no run %d; the store keeps runs %d to %d", number, kept[0].Run, kept[len(kept)-1].Run)
	}
	return record.Get[record.Run](ctx, r.store, kept[i].Object)
}

func (r *Runs) loadModel(ctx context.Context, model record.Model, how record.Prediction) (*forecast.Predictor, error) {
	file, err := r.store.Get(ctx, model.Object)
	if err != nil {
		return nil, err
	}
	predictor, err := forecast.Load(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the model of run %d: %w", model.Run, err)
	}
	return applyPrediction(how, predictor, r.job.Config.Train.Threads)
}

// commit stores a new last run, ledger and state, whose other objects are there, and moves the
// pointer. It leaves s.last as it will be read back.
func (r *Runs) commit(ctx context.Context, s *standing) (err error) {
	s.state.Format = store.Format
	if s.state.Ledger, err = record.PutLedger(ctx, r.store, s.ledger); err != nil {
		return err
	}
	if s.state.Record, err = record.Put(ctx, r.store, s.last); err != nil {
		return err
	}
	state, err := record.Put(ctx, r.store, s.state)
	if err != nil {
		return err
	}
	earlier := r.index.Runs[max(len(r.index.Runs)+1-r.keep, 0):]
	index := store.Index{
		State: store.Entry{Run: s.last.Run, Object: state, Needs: s.state.Needs(record.OpenForecasts(s.ledger))},
		Runs:  append(slices.Clip(earlier), store.Entry{Run: s.last.Run, Object: s.state.Record, Needs: s.last.Needs()}),
	}
	if err := r.store.Commit(ctx, index); err != nil {
		return err
	}
	r.index = index
	s.last, err = r.get(ctx, 0)
	return err
}
