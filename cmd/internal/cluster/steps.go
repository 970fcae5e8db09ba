package cluster

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/eval"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/distributed"
)

const (
	beatEvery = 500 * time.Millisecond
	idleAfter = time.Minute // when a worker frees what it kept for the next step
)

// A runner does a worker's steps, one at a time. Each step writes one object whose bytes
// depend on the spec alone, so a step that runs twice does no harm.
type runner struct {
	threads int
	console *console.Console

	mu   sync.Mutex
	idle *time.Timer
	jobCache
}

// A meteredPlan counts the optimiser steps of all the members that it has trained here.
type meteredPlan struct {
	*forecast.Plan
	done, total atomic.Int64
}

// do runs a step, with what is cached of its job.
func (r *runner) do(ctx context.Context, s step, work func(*gauge) error) error {
	var progress gauge
	defer heartbeat(ctx, progress.read)()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle == nil {
		r.idle = time.AfterFunc(idleAfter, r.rest)
	}
	r.idle.Stop()
	defer r.idle.Reset(idleAfter)
	err := r.turnTo(ctx, s.Folder)
	if err == nil {
		err = work(&progress)
	}
	return verdict(ctx, err, s.Fit)
}

func (r *runner) turnTo(ctx context.Context, a address) error {
	if r.folder != nil && r.folder.address == a {
		return nil
	}
	r.clear()
	f, err := a.open(ctx)
	if err != nil {
		return err
	}
	if r.spec, err = readSpec(ctx, f); err != nil {
		return err
	}
	r.folder = f
	return nil
}

func (r *runner) rest() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.clear()
	debug.FreeOSMemory()
}

// planOf rebuilds a fit's plan, which is the same on every worker.
func (r *runner) planOf(ctx context.Context, fit int) (*meteredPlan, error) {
	return r.plan.get(fit, func() (*meteredPlan, error) {
		s := r.spec.Fits[fit]
		panel, err := r.panel.get(s.Train, func() (data.Panel, error) { return s.Train.readAll(ctx, r.folder) })
		if err != nil {
			return nil, err
		}
		model, err := s.recipe(ctx, r.folder)
		if err != nil {
			return nil, err
		}
		plan := new(meteredPlan)
		model.Threads, model.Progress = r.threads, func(p forecast.Progress) {
			plan.done.Store(int64(p.Done))
			plan.total.Store(int64(p.Total))
		}
		plan.Plan, err = model.Plan(ctx, panel)
		return plan, err
	})
}

// planFit checks a fit and counts its members. With none, it saves the predictor at once.
func (r *runner) planFit(ctx context.Context, s step) (members int, err error) {
	err = r.do(ctx, s, func(*gauge) error {
		plan, err := r.planOf(ctx, s.Fit)
		if err != nil {
			return err
		}
		if members = plan.Members(); members > 0 {
			return nil
		}
		return r.assemble(ctx, s.Fit)
	})
	return members, err
}

// trainMember trains one member, from its checkpoint if an earlier attempt left one.
func (r *runner) trainMember(ctx context.Context, s step) error {
	return r.do(ctx, s, func(progress *gauge) error {
		plan, err := r.planOf(ctx, s.Fit)
		if err != nil {
			return err
		}
		checkpoints, err := r.checkpoints(ctx, s)
		if err != nil {
			return err
		}
		before := plan.done.Load()
		progress.share.Store(new(func() float64 {
			return float64((plan.done.Load()-before)*int64(plan.Members())) / float64(max(plan.total.Load(), 1))
		}))
		member, err := plan.TrainMember(ctx, s.Part, checkpoints)
		if err != nil {
			r.console.Notef("stopped training member %d of fit %d of %s: %v", s.Part+1, s.Fit+1, s.Folder.Name, err)
			return err
		}
		return r.folder.write(ctx, memberKey(s.Fit, s.Part), member)
	})
}

func (r *runner) checkpoints(ctx context.Context, s step) (forecast.Checkpoints, error) {
	key := checkpointKey(s.Fit, s.Part)
	resume, err := r.folder.read(ctx, key)
	switch {
	case err == nil:
		r.console.Notef("resuming member %d of fit %d of %s from its checkpoint", s.Part+1, s.Fit+1, s.Folder.Name)
	case errors.Is(err, errAbsent):
		r.console.Notef("training member %d of fit %d of %s", s.Part+1, s.Fit+1, s.Folder.Name)
	default:
		return forecast.Checkpoints{}, err
	}
	return forecast.Checkpoints{Resume: resume, Every: s.Checkpoint, Save: func(checkpoint []byte) error {
		saving, cancel := context.WithTimeout(ctx, outage)
		defer cancel()
		// Training goes on through an outage: the checkpoint before this one still serves.
		if err := r.folder.writeOnce(saving, key, checkpoint); err != nil && ctx.Err() == nil {
			r.console.Notef("could not save a checkpoint: %v", err)
		}
		return nil
	}}, nil
}

// mergeMembers makes a fit's predictor from its members.
func (r *runner) mergeMembers(ctx context.Context, s step) error {
	return r.do(ctx, s, func(*gauge) error { return r.assemble(ctx, s.Fit) })
}

func (r *runner) assemble(ctx context.Context, fit int) error {
	plan, err := r.planOf(ctx, fit)
	if err != nil {
		return err
	}
	members := make([][]byte, plan.Members())
	err = each(ctx, len(members), func(ctx context.Context, i int) (err error) {
		members[i], err = r.folder.read(ctx, memberKey(fit, i))
		return err
	})
	if err != nil {
		return err
	}
	predictor, err := plan.Assemble(members)
	if err != nil {
		return err
	}
	file, err := encodePredictor(predictor)
	if err != nil {
		return err
	}
	return r.folder.write(ctx, predictorKey(fit), file)
}

// predictShard forecasts or reconstructs one shard, and holds no other series but leaders.
func (r *runner) predictShard(ctx context.Context, s step) error {
	return r.do(ctx, s, func(*gauge) error {
		r.panel.forget()
		r.plan.forget()
		predictor, err := r.predictor.get(s.Fit, func() (*forecast.Predictor, error) {
			predictor, err := readPredictor(ctx, r.folder, r.spec.predictorAt(s.Fit))
			if err != nil {
				return nil, err
			}
			return predictor.With(func(m *forecast.Model) { m.Threads, m.Explain = r.threads, r.spec.Fits[s.Fit].Model.Explain })
		})
		if err != nil {
			return err
		}
		shard, err := r.spec.Fits[s.Fit].Ask.readOne(ctx, r.folder, s.Part)
		if err != nil {
			return err
		}
		if predictor.Leaders() != nil {
			related, err := r.spec.Fits[s.Fit].Related.readAll(ctx, r.folder)
			if shard.Related = related.Series; err != nil {
				return err
			}
		}
		answers, err := eval.Answer(ctx, predictor, shard)
		if err != nil {
			return err
		}
		encoded, err := distributed.MarshalResults(answers)
		if err != nil {
			return err
		}
		return r.folder.write(ctx, answerKey(s.Fit, s.Part), encoded)
	})
}

// removeFolder is the last step of a job.
func removeFolder(ctx context.Context, a address) error {
	defer heartbeat(ctx, new(gauge).read)()
	f, err := a.open(ctx)
	if err == nil {
		err = f.remove(ctx)
	}
	return verdict(ctx, err, -1)
}
