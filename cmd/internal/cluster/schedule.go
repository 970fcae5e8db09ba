package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly"
	"github.com/plume-forecast/plume/data"
)

// catchUp is how late a run still starts, after Temporal was down at its time.
const catchUp = 12 * time.Hour

// Schedule makes or replaces the Temporal Schedule of a nightly job, and prints its id.
func (c *Client) Schedule(ctx context.Context, j *job.Job) error {
	o, f, err := c.scheduleFolder(ctx, j)
	if err != nil {
		return err
	}
	run := night{settings: c.settings, Scheduled: true}
	run.Folder = f.address
	zoneName := cmp.Or(j.Config.Cluster.Timezone, j.Config.Data.Timezone, "UTC")
	zone, err := time.LoadLocation(zoneName)
	if err != nil {
		return j.Config.Invalidf("cluster.timezone", "%q is not a zone; write it like Asia/Tokyo", zoneName)
	}
	refuse := func(problem any) error {
		return j.Config.Invalidf("cluster.cron", "%v; write it like \"0 2 * * *\"", problem)
	}
	when, err := specOf(cmp.Or(j.Config.Cluster.Cron, "0 2 * * *"), zone, time.Now())
	if err != nil {
		return refuse(err)
	}
	action := &client.ScheduleWorkflowAction{ID: f.Name, Workflow: nightlyWorkflow, Args: []any{run}, TaskQueue: c.queue}
	// The order is written last, so that a refused time changes nothing. A run that starts
	// in between takes the old one, or for a new schedule fails.
	err = c.putSchedule(ctx, f.Name, when, action)
	if refusal, ok := errors.AsType[*serviceerror.InvalidArgument](err); ok {
		return refuse(refusal.Message)
	} else if err != nil {
		return err
	}
	if err := o.send(ctx, f); err != nil {
		return err
	}
	if described, err := c.temporal.ScheduleClient().GetHandle(ctx, f.Name).Describe(ctx); err == nil && len(described.Info.NextActionTimes) > 0 {
		j.Console.Notef("the next run is at %s", described.Info.NextActionTimes[0].In(zone).Format("2006-01-02 15:04:05 MST"))
	}
	_, err = fmt.Fprintln(j.Stdout, f.Name)
	return err
}

func (c *Client) putSchedule(ctx context.Context, id string, when client.ScheduleSpec, action client.ScheduleAction) error {
	schedules := c.temporal.ScheduleClient()
	_, err := schedules.Create(ctx, client.ScheduleOptions{
		ID: id, Spec: when, Action: action, Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: catchUp,
	})
	if !errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		return err
	}
	return schedules.GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(old client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			schedule := old.Description.Schedule // a pause stays
			schedule.Spec, schedule.Action = &when, action
			return &client.ScheduleUpdate{Schedule: &schedule}, nil
		},
	})
}

// Unschedule removes the schedule of a nightly job. Its store stays as it is.
func (c *Client) Unschedule(ctx context.Context, j *job.Job) error {
	_, f, err := c.scheduleFolder(ctx, j)
	if err != nil {
		return err
	}
	err = c.temporal.ScheduleClient().GetHandle(ctx, f.Name).Delete(ctx)
	if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
		return data.Invalidf("the store %s has no schedule", files.Name(nightly.StoreOf(j)))
	} else if err != nil {
		return err
	}
	j.Console.Notef("removed the schedule %s", f.Name)
	return f.remove(ctx)
}

// scheduleFolder checks a nightly job and opens its schedule's folder, whose name is also
// the schedule's id. It follows from the nightly store, so a store has one schedule.
func (c *Client) scheduleFolder(ctx context.Context, j *job.Job) (order, *folder, error) {
	o, err := newOrder(j, nightly.Options{})
	if err == nil {
		err = c.prepare(ctx, j)
	}
	if err != nil {
		return o, nil, err
	}
	store := strings.TrimSuffix(files.Name(nightly.StoreOf(o.job())), "/")
	f, err := address{c.Folder.Store, fmt.Sprintf("%snightly-%.6x", folderPrefix, sha256.Sum256([]byte(store)))}.open(ctx)
	return o, f, err
}
