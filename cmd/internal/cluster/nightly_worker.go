package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/workflow"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/nightly"
	"github.com/plume-forecast/plume/cmd/internal/store"
)

// jobSignal tells a nightly workflow the id of a job that its run is about to start.
const jobSignal = "job"

// A night is the argument of a nightly workflow and of its activity.
type night struct {
	settings
	Scheduled bool // no client waits, and the folder is the schedule's
}

// runNightly is the workflow of a nightly run. The run's jobs keep their results until
// it ends, so an attempt that follows a worker's death finds them done or under way.
func runNightly(ctx workflow.Context, n night) error {
	if err := (status{Folder: n.Folder, Stage: running}).publish(ctx); err != nil {
		return err
	}
	err := workflow.ExecuteActivity(n.activityOptions(ctx, ""), string(running), n).Get(ctx, nil)
	endJobs(ctx)
	if n.Scheduled {
		return err
	}
	if ctx.Err() == nil {
		err = cmp.Or(err, awaitClient(ctx, status{Folder: n.Folder, Failure: failureOf(err)}))
	}
	n.clean(ctx, err)
	return err
}

func endJobs(ctx workflow.Context) {
	ctx, _ = workflow.NewDisconnectedContext(ctx)
	var id string
	for jobs := workflow.GetSignalChannel(ctx, jobSignal); jobs.ReceiveAsync(&id); {
		_ = workflow.RequestCancelExternalWorkflow(ctx, id, "").Get(ctx, nil) // it may have ended, or never begun
	}
}

// A nightlyRunner does nightly runs on a worker.
type nightlyRunner struct {
	temporal *connection
	console  *console.Console
}

// run is safe to repeat because a nightly run is: it commits whole or not at all.
func (r nightlyRunner) run(ctx context.Context, n night) error {
	notes := new(notebook)
	defer heartbeat(ctx, notes.savedSize)()
	f, err := n.Folder.open(ctx)
	if err != nil {
		return verdict(ctx, err, -1)
	}
	err = r.runIn(ctx, f, n, notes)
	// The holder may be an earlier attempt, which has yet to hear that it was given up.
	if errors.Is(err, store.ErrBusy) && activity.GetInfo(ctx).Attempt > 1 {
		return err
	}
	return verdict(ctx, err, -1)
}

func (r nightlyRunner) runIn(ctx context.Context, f *folder, n night, notes *notebook) error {
	o, err := readJSON[order](ctx, f, orderKey)
	if err != nil {
		return err
	}
	if o.Format > specFormat {
		return fmt.Errorf("the run's order has format %d, newer than this worker's %d; upgrade the workers", o.Format, specFormat)
	}
	j := o.job()
	if location := nightly.StoreOf(j); !files.IsURL(location) {
		if _, err := os.Stat(location); err != nil {
			return j.Config.Invalidf("nightly.store", "a worker does not see %s; name an s3:// URL, or a folder that all workers see", location)
		}
	}
	if j.Console = r.console; !n.Scheduled {
		j.Console = console.New(notes)
		defer notes.share(ctx, f)()
	}
	c := &Client{temporal: r.temporal, owner: activity.GetInfo(ctx).WorkflowExecution.ID}
	if err := c.configure(j); err != nil {
		return err
	}
	summary, err := nightly.Tonight(ctx, j, c.Engine(j), o.Options)
	if err != nil {
		return err
	}
	text, err := json.Marshal(summary)
	if err != nil {
		return err
	}
	r.console.Notef("%s: %s", c.owner, text)
	return f.write(ctx, summaryKey, text)
}

// A notebook takes a run's notes to its client by way of the folder, since they name series.
type notebook struct {
	mu    sync.Mutex
	text  []byte
	saved int
}

func (n *notebook) Write(p []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.text = append(n.text, p...)
	return len(p), nil
}

func (n *notebook) savedSize() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.saved
}

// share continues an earlier attempt's notes, and saves new ones as they come until stop.
func (n *notebook) share(ctx context.Context, f *folder) (stop func()) {
	earlier, _ := f.read(ctx, notesKey) // a first attempt has none
	_, _ = n.Write(earlier)
	save := func() {
		n.mu.Lock()
		text, saved := slices.Clone(n.text), n.saved
		n.mu.Unlock()
		if len(text) > saved && f.writeOnce(ctx, notesKey, text) == nil {
			n.mu.Lock()
			n.saved = len(text)
			n.mu.Unlock()
		}
	}
	stopSaving := repeat(ctx, save)
	return func() {
		stopSaving()
		save()
	}
}
