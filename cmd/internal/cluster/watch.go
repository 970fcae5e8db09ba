package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	common "go.temporal.io/api/common/v1"
	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/grpc/codes"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/forecast"
)

// unattendedAfter is how long a job may stand still before the user is told why.
const unattendedAfter = 5 * time.Second

var errGone = errors.New("Temporal no longer has the job") //nolint:staticcheck // a name

// A handle names one job, through all the runs that it continues as.
type handle struct{ id, firstRun string }

// A sighting is a workflow at one moment.
type sighting struct {
	handle
	status
	open, cancelled bool
	pending         []*workflowpb.PendingActivityInfo
}

// look describes a workflow, and waits out a restart of Temporal.
func (c *Client) look(ctx context.Context, id string) (sighting, error) {
	for noted := false; ; noted = true {
		description, err := c.temporal.DescribeWorkflow(ctx, id, "")
		if _, absent := errors.AsType[*serviceerror.NotFound](err); absent {
			return sighting{}, errGone
		}
		if err == nil {
			described := description.RawResponse
			info := described.GetWorkflowExecutionInfo()
			s := sighting{
				handle: handle{id, info.GetFirstRunId()}, pending: described.GetPendingActivities(),
				open:      info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW,
				cancelled: described.GetWorkflowExtendedInfo().GetCancelRequested(),
			}
			err := converter.GetDefaultDataConverter().FromPayload(info.GetMemo().GetFields()[statusMemo], &s.status)
			return s, err
		}
		if ctx.Err() != nil || !isRestart(err) {
			return sighting{}, err
		}
		if !noted {
			c.console.Notef("Temporal does not answer; waiting for it")
		}
		if err := sleep(ctx, time.Second); err != nil {
			return sighting{}, err
		}
	}
}

// isRestart reports whether an error is one that Temporal gives while it is down or starting.
func isRestart(err error) bool {
	var refusal serviceerror.ServiceError
	if !errors.As(err, &refusal) {
		return errors.Is(err, context.DeadlineExceeded)
	}
	passing := []codes.Code{codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.ResourceExhausted, codes.Internal}
	return slices.Contains(passing, refusal.Status().Code())
}

// watch shows each sighting of a workflow until its results are ready.
func (c *Client) watch(ctx context.Context, id string, show func(sighting)) (status, error) {
	start, remarks := time.Now(), remarks{client: c, moved: time.Now(), told: map[string]bool{}}
	for {
		seen, err := c.look(ctx, id)
		switch {
		case err != nil:
			return status{}, err
		case !seen.open:
			if err := c.temporal.GetWorkflow(ctx, id, "").Get(ctx, nil); err != nil {
				return status{}, failureOf(err)
			}
			return status{}, errGone
		case seen.Stage == finished:
			return seen.status, nil
		case seen.Failure != nil:
			return status{}, seen.Failure
		}
		show(seen)
		remarks.consider(ctx, seen)
		// Looking costs the server, so a long job is looked at less often.
		if err := sleep(ctx, min(max(time.Since(start)/100, 50*time.Millisecond), time.Second)); err != nil {
			return status{}, err
		}
	}
}

// remarks tell the user, once each, why a job is slow.
type remarks struct {
	client *Client
	moved  time.Time
	told   map[string]bool
}

func (r *remarks) consider(ctx context.Context, seen sighting) {
	c := r.client
	for _, activity := range seen.pending {
		if activity.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED {
			r.moved = time.Now()
		}
		if last := activity.GetLastFailure(); last.GetTimeoutFailureInfo() != nil {
			r.tell("a worker went silent; its step goes to another")
		} else if last != nil {
			r.tell("trying a step again: " + last.GetMessage())
		}
	}
	if time.Since(r.moved) > unattendedAfter {
		r.moved = time.Now()
		if queue, err := c.temporal.DescribeTaskQueue(ctx, stepQueue(c.queue), enums.TASK_QUEUE_TYPE_ACTIVITY); err == nil && len(queue.GetPollers()) == 0 {
			r.tell(fmt.Sprintf("waiting for a free worker; start one with: plume-cluster worker --queue %s", c.queue))
		}
	}
}

func (r *remarks) tell(remark string) {
	if !r.told[remark] {
		r.told[remark] = true
		r.client.console.Notef("%s", remark)
	}
}

// cancel stops a job that is under way, and lets a finished one clean up.
func (c *Client) cancel(ctx context.Context, h handle) error {
	_, err := c.temporal.WorkflowService().RequestCancelWorkflowExecution(ctx, &workflowservice.RequestCancelWorkflowExecutionRequest{
		Namespace: c.temporal.namespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: h.id}, FirstExecutionRunId: h.firstRun,
	})
	if _, closed := errors.AsType[*serviceerror.NotFound](err); closed {
		return nil
	}
	return err
}

// outlast returns when a job has ended, however it did, or when ctx has.
func (c *Client) outlast(ctx context.Context, h handle) {
	_ = c.temporal.GetWorkflow(ctx, h.id, h.firstRun).Get(ctx, nil)
}

// A progressBar shows each stage of a job as a piece of work.
type progressBar struct {
	console *console.Console
	stage   stage
	report  func(forecast.Progress)
	done    func()
}

func (b *progressBar) show(seen sighting) {
	if seen.Stage != b.stage || b.report == nil {
		b.close()
		b.stage = seen.Stage
		b.report, b.done = b.console.Progress(string(seen.Stage))
	}
	done := float64(seen.Scheduled - len(seen.pending))
	for _, activity := range seen.pending {
		done += detailsOf[float64](activity)
	}
	const parts = 1000 // of a step
	b.report(forecast.Progress{Done: int(done * parts), Total: seen.Steps * parts})
}

func (b *progressBar) close() {
	if b.done != nil {
		b.done()
	}
}

// detailsOf returns what an activity last sent with its heartbeat, or zero.
func detailsOf[T any](activity *workflowpb.PendingActivityInfo) (details T) {
	_ = converter.GetDefaultDataConverter().FromPayloads(activity.GetHeartbeatDetails(), &details)
	return details
}
