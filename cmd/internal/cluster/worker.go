package cluster

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/plume-forecast/plume/cmd/internal/console"
)

// A Worker takes steps from a task queue, one at a time.
type Worker struct {
	Queue   string
	Threads int              // 0 means all cores
	Console *console.Console // for what it is doing
	Errors  io.Writer
}

// Run works until ctx ends. A step that it leaves unfinished goes to another worker.
func (w Worker) Run(ctx context.Context) error {
	temporal, err := connect(ctx, slog.NewTextHandler(w.Errors, &slog.HandlerOptions{Level: slog.LevelWarn}))
	if err != nil {
		return err
	}
	defer temporal.Close()
	fatal := make(chan error, 2)
	options := worker.Options{
		MaxHeartbeatThrottleInterval: time.Second, // and so how soon a step hears that it is cancelled
		DisableEagerActivities:       true,
		WorkerStopTimeout:            200 * time.Millisecond, OnFatalError: func(err error) { fatal <- err },
	}
	control := worker.New(temporal.Client, w.Queue, options)
	registerWorkflows(control)
	register(control, cleaning, removeFolder)
	register(control, running, nightlyRunner{temporal, w.Console}.run)

	options.MaxConcurrentActivityExecutionSize, options.DisableWorkflowWorker = 1, true
	steps, r := worker.New(temporal.Client, stepQueue(w.Queue), options), &runner{threads: w.Threads, console: w.Console}
	register(steps, planning, r.planFit)
	register(steps, training, r.trainMember)
	register(steps, merging, r.mergeMembers)
	register(steps, predicting, r.predictShard)

	for _, part := range []worker.Worker{control, steps} {
		if err := part.Start(); err != nil {
			return fmt.Errorf("cannot work in namespace %s at %s: %w", temporal.namespace, temporal.host, err)
		}
		defer part.Stop()
	}
	w.Console.Notef("working on queue %s, in namespace %s at %s", w.Queue, temporal.namespace, temporal.host)
	select {
	case <-ctx.Done():
		return nil
	case err := <-fatal:
		return err
	}
}

func registerWorkflows(registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
},
) {
	registry.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: jobWorkflow})
	registry.RegisterWorkflowWithOptions(runNightly, workflow.RegisterOptions{Name: nightlyWorkflow})
}

func register(registry worker.ActivityRegistry, name stage, step any) {
	registry.RegisterActivityWithOptions(step, activity.RegisterOptions{Name: string(name)})
}
