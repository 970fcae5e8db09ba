package cluster

import (
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Running jobs and recorded histories hold these names.
const (
	jobWorkflow     = "plume.Job"
	nightlyWorkflow = "plume.Nightly"
	statusMemo      = "status"
)

const (
	// A run schedules batchSize steps at once, and continues as a new one rather than pass runSize.
	// A step makes at most 6 events. Temporal allows 2,000 pending activities, and warns at 10,240 events.
	batchSize = 500
	runSize   = 1200

	maxAttempts = 20
	longestStep = 7 * 24 * time.Hour // a dead worker is noticed by its heartbeat instead
	// keepResults is how long a finished job waits for a client that has gone away.
	keepResults = 24 * time.Hour
)

// A stage is a part of a job, and the name of its activity.
type stage string

const (
	planning   stage = "planning"
	training   stage = "training"
	merging    stage = "merging"
	predicting stage = "predicting"
	running    stage = "running" // all of a nightly run
	finished   stage = "finished"
	cleaning   stage = "cleaning"
)

// settings are what every workflow and step of a job knows.
type settings struct {
	Folder     address
	Heartbeat  time.Duration // of silence, after which a step goes to another worker
	Checkpoint time.Duration
}

// A state says how far a job has come. It is the workflow's argument, each time that it continues as new.
type state struct {
	settings
	Stage   stage
	Next    int   // the stage's first step that is not done
	Members []int // [fit], once planned
	Shards  []int // [fit]
}

// A step is an activity's argument.
type step struct {
	settings
	Fit  int
	Part int // the member or the shard
}

// A status is kept in the workflow's memo, where a client reads it without a worker's help.
type status struct {
	Folder           address
	Stage            stage
	Scheduled, Steps int      // of the stage
	Failure          *failure `json:",omitempty"`
}

func (s status) publish(ctx workflow.Context) error {
	return workflow.UpsertMemo(ctx, map[string]any{statusMemo: s})
}

// stepQueue names the queue of the steps that take a worker's cores. Workflows and
// clean-ups have their own, so as never to wait behind a training.
func stepQueue(queue string) string { return queue + "-steps" }

func (s settings) activityOptions(ctx workflow.Context, queue string) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: queue, StartToCloseTimeout: longestStep, HeartbeatTimeout: s.Heartbeat,
		WaitForCancellation: true, // nothing may be written after the clean-up
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 30 * time.Second, MaximumAttempts: maxAttempts},
	})
}

// runJob is the workflow of a job. A client that has collected the results cancels it,
// which by then only ends the wait.
func runJob(ctx workflow.Context, s state) error {
	err := s.advance(ctx)
	if workflow.IsContinueAsNewError(err) {
		return err
	}
	if err == nil {
		err = awaitClient(ctx, status{Folder: s.Folder})
	}
	s.clean(ctx, err)
	return err
}

func (s *state) advance(ctx workflow.Context) error {
	stages, taken := []stage{planning, training, merging, predicting}, 0
	for _, s.Stage = range stages[slices.Index(stages, s.Stage):] {
		for steps := s.steps(); s.Next < len(steps); {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			end := min(s.Next+batchSize, len(steps))
			if taken += end - s.Next; taken > runSize {
				return workflow.NewContinueAsNewError(ctx, jobWorkflow, *s)
			}
			if err := (status{Folder: s.Folder, Stage: s.Stage, Scheduled: end, Steps: len(steps)}).publish(ctx); err != nil {
				return err
			}
			if err := s.runBatch(ctx, steps[s.Next:end]); err != nil {
				return err
			}
			s.Next = end
		}
		s.Next = 0
	}
	return nil
}

// steps lists the steps of the present stage.
func (s *state) steps() (steps []step) {
	for fit, shards := range s.Shards {
		parts := 1
		switch s.Stage {
		case training:
			parts = s.Members[fit]
		case merging:
			parts = min(s.Members[fit], 1) // planning has saved a model that has no members
		case predicting:
			parts = shards
		}
		for part := range parts {
			steps = append(steps, step{s.settings, fit, part})
		}
	}
	return steps
}

// runBatch runs steps at once. If one fails it stops the others, and returns when they have.
func (s *state) runBatch(ctx workflow.Context, steps []step) (err error) {
	stepCtx, stop := workflow.WithCancel(s.activityOptions(ctx, stepQueue(workflow.GetInfo(ctx).TaskQueueName)))
	futures := make([]workflow.Future, len(steps))
	for i, step := range steps {
		futures[i] = workflow.ExecuteActivity(stepCtx, string(s.Stage), step)
	}
	collect := func(future workflow.Future, result any) {
		if stepErr := future.Get(ctx, result); stepErr != nil && err == nil {
			err = stepErr
			stop()
		}
	}
	if s.Stage == training { // long steps: a failure must not wait for those before it
		selector := workflow.NewSelector(ctx)
		for _, future := range futures {
			selector.AddFuture(future, func(f workflow.Future) { collect(f, nil) })
		}
		for range futures {
			selector.Select(ctx)
		}
		return err
	}
	// Taken in order, the error is about the first bad series, as on one machine.
	for i, future := range futures {
		if s.Stage == planning {
			collect(future, &s.Members[steps[i].Fit])
		} else {
			collect(future, nil)
		}
	}
	return err
}

func awaitClient(ctx workflow.Context, now status) error {
	now.Stage = finished
	if err := now.publish(ctx); err != nil {
		return err
	}
	_ = workflow.Sleep(ctx, keepResults) // cancelled, or the client never came
	return nil
}

// clean removes the job's folder, even if the job was cancelled. Failing to does not fail
// the job, and the client need not wait for it to learn how the job ended.
func (s settings) clean(ctx workflow.Context, outcome error) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	err := status{Folder: s.Folder, Stage: cleaning, Failure: failureOf(outcome)}.publish(ctx)
	if err == nil {
		err = workflow.ExecuteActivity(s.activityOptions(ctx, ""), string(cleaning), s.Folder).Get(ctx, nil)
	}
	if err != nil {
		workflow.GetLogger(ctx).Warn("could not remove a job's folder", "folder", s.Folder.Name, "error", err)
	}
}
