package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
	"github.com/plume-forecast/plume/forecast/distributed"
)

// Grace is how long a client or a worker that is interrupted may take to tell Temporal.
const Grace = 8 * time.Second

// A Client starts jobs and waits for them. Its zero value is ready for one command.
type Client struct {
	temporal *connection
	console  *console.Console
	queue    string
	shard    int
	settings // without a folder's name

	owner string   // the nightly workflow that its jobs belong to, if any
	held  []handle // jobs to end on closing
}

// A result answers a request.
type result struct {
	predictor *forecast.Predictor
	answers   []forecast.Reconstruction
}

// configure takes the job's cluster settings.
func (c *Client) configure(j *job.Job) (err error) {
	given := j.Config.Cluster
	if given.Store == "" {
		return data.Invalidf("where should the work go? Set cluster.store to a bucket, such as s3://bucket/work, or to a folder that all workers see")
	}
	if c.Folder.Store, err = shareable(string(given.Store)); err != nil {
		return j.Config.Invalidf("cluster.store", "%v", err)
	}
	c.console, c.queue, c.shard = j.Console, cmp.Or(given.Queue, DefaultQueue), given.Shard
	c.Heartbeat, c.Checkpoint = seconds(cmp.Or(given.Heartbeat, 20)), seconds(cmp.Or(given.Checkpoint, 30))
	if c.Heartbeat < 4*beatEvery {
		return j.Config.Invalidf("cluster.heartbeat", "healthy workers would be taken for dead; give %v seconds or more", 4*beatEvery.Seconds())
	}
	return nil
}

// prepare takes the job's cluster settings, checks the store, and connects.
func (c *Client) prepare(ctx context.Context, j *job.Job) (err error) {
	if err := c.configure(j); err != nil {
		return err
	}
	if err := checkStore(ctx, c.Folder.Store); err != nil {
		return fmt.Errorf("cluster.store: %w", err)
	}
	c.temporal, err = connect(ctx, slog.DiscardHandler)
	return err
}

func seconds(n float64) time.Duration {
	return time.Duration(min(n, longestStep.Seconds()) * float64(time.Second))
}

// checkStore fails at once on a wrong address, which later would pass for an outage.
func checkStore(ctx context.Context, store string) error {
	if !files.IsURL(store) {
		if err := os.MkdirAll(store, 0o777); err != nil {
			return data.Invalidf("%w", err)
		}
		return nil
	}
	return files.CheckWritable(ctx, files.Join(store, folderPrefix+"job"))
}

// Close ends the client's jobs: it stops those under way, and lets finished ones remove
// their objects. A client that dies instead leaves them for the same command to pick up.
func (c *Client) Close(ctx context.Context) {
	if c.temporal == nil {
		return
	}
	defer c.temporal.Close()
	telling, stopTelling := context.WithTimeout(context.WithoutCancel(ctx), Grace/2)
	defer stopTelling()
	// A script may stop its workers next, so the clean-up gets a moment, unless the user is waiting.
	waiting, stopWaiting := context.WithTimeout(ctx, Grace/2)
	defer stopWaiting()
	for _, h := range c.held {
		if err := c.cancel(telling, h); err != nil {
			c.console.Notef("could not end the job; run: temporal workflow cancel --workflow-id %s", h.id)
		} else {
			c.outlast(waiting, h)
		}
	}
}

// run has the workers answer requests. The requests either all train or all bring a predictor.
func (c *Client) run(ctx context.Context, requests []request) ([]result, error) {
	p, err := pack(requests, c.shard)
	if err != nil {
		return nil, err
	}
	identity, err := json.Marshal([]any{p.spec, c.Folder.Store, c.queue, c.owner})
	if err != nil {
		return nil, err
	}
	id := fmt.Sprintf("plume-job-%.12x", sha256.Sum256(identity))
	if c.owner != "" {
		if err := c.temporal.SignalWorkflow(ctx, c.owner, "", jobSignal, id); err != nil {
			return nil, err
		}
	}
	for attempt := 1; ; attempt++ {
		results, err := c.attend(ctx, id, p)
		// Another client of the very same job can end it between our look and our reading.
		if !errors.Is(err, errGone) || attempt == 3 {
			return results, err
		}
	}
}

func (c *Client) attend(ctx context.Context, id string, p *parcel) ([]result, error) {
	if err := c.join(ctx, id, p); err != nil {
		return nil, err
	}
	bar := progressBar{console: c.console}
	final, err := c.watch(ctx, id, bar.show)
	bar.close()
	if err != nil {
		return nil, err
	}
	results, err := collect(ctx, final.Folder, p.spec)
	if errors.Is(err, errAbsent) {
		err = fmt.Errorf("%w: %w", errGone, err)
	}
	return results, err
}

// join starts a job, unless it is under way already.
func (c *Client) join(ctx context.Context, id string, p *parcel) error {
	seen, err := c.look(ctx, id)
	if err == nil && seen.open && seen.Stage != cleaning && !seen.cancelled {
		c.console.Notef("joining the job %s, which was started before", id)
		c.held = append(c.held, seen.handle)
		return nil
	}
	if err == nil && seen.open {
		c.outlast(ctx, seen.handle)
	} else if err != nil && !errors.Is(err, errGone) {
		return err
	}
	first := state{settings: c.fresh(), Stage: planning, Members: make([]int, len(p.Fits))}
	for _, fit := range p.Fits {
		if first.Shards = append(first.Shards, fit.Ask.Count); !fit.trains() {
			first.Stage = predicting
		}
	}
	return c.start(ctx, id, jobWorkflow, first.Folder, first, p.send)
}

// fresh returns the settings of a new job.
func (c *Client) fresh() settings {
	s := c.settings
	s.Folder.Name = folderPrefix + "job-" + strings.ToLower(rand.Text()[:16])
	return s
}

// start fills a folder and starts a workflow, which from then on answers for removing it.
func (c *Client) start(ctx context.Context, id, workflow string, a address, argument any, fill func(context.Context, *folder) error) error {
	f, err := a.open(ctx)
	if err != nil {
		return err
	}
	err = fill(ctx, f)
	// From here an interrupt waits, so that no workflow starts unknown to Close.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Grace)
	defer cancel()
	if err == nil {
		var run client.WorkflowRun
		run, err = c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
			ID: id, TaskQueue: c.queue, Memo: map[string]any{statusMemo: status{Folder: a}},
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_FAIL, WorkflowExecutionErrorWhenAlreadyStarted: true,
		}, workflow, argument)
		if err == nil {
			c.held = append(c.held, handle{id, run.GetRunID()})
			return nil
		}
		if isRestart(err) { // the workflow may have started, and need its folder
			return err
		}
	}
	_ = f.remove(ctx) // the first error is the cause
	if _, raced := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); raced {
		return errGone
	}
	return err
}

// collect reads a finished job's predictors, and joins each one's shards in order.
func collect(ctx context.Context, a address, s spec) ([]result, error) {
	f, err := a.open(ctx)
	if err != nil {
		return nil, err
	}
	results := make([]result, len(s.Fits))
	return results, each(ctx, len(results), func(ctx context.Context, fit int) error {
		predictor, err := readPredictor(ctx, f, s.predictorAt(fit))
		if err != nil {
			return err
		}
		parts := make([][]forecast.Reconstruction, s.Fits[fit].Ask.Count)
		err = each(ctx, len(parts), func(ctx context.Context, shard int) error {
			encoded, err := f.read(ctx, answerKey(fit, shard))
			if err == nil {
				parts[shard], err = distributed.UnmarshalResults(encoded)
			}
			return err
		})
		results[fit] = result{predictor, slices.Concat(parts...)}
		return err
	})
}

func (r result) forecasts() []forecast.Forecast {
	forecasts := make([]forecast.Forecast, len(r.answers))
	for i, answer := range r.answers {
		forecasts[i] = answer.Forecast
	}
	return forecasts
}
