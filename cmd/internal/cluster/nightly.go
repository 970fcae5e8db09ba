package cluster

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly"
	"github.com/plume-forecast/plume/data"
)

// The objects of a nightly run's folder.
const (
	orderKey   = "order.json"
	notesKey   = "notes.txt"
	summaryKey = "summary.json"
)

// An order is what a worker needs for a nightly run. A schedule keeps one for as long as it lives.
type order struct {
	Format     int
	Config     config.Portable
	ConfigPath string
	AsOf       string
	Options    nightly.Options
}

// newOrder checks what can be checked of a nightly job without a worker.
func newOrder(j *job.Job, options nightly.Options) (o order, err error) {
	if err := nightly.Check(j); err != nil {
		return o, err
	}
	o = order{Format: specFormat, AsOf: j.AsOf, Options: options}
	if o.Config, err = j.Config.Portable(shareable); err == nil && j.ConfigPath != "" {
		o.ConfigPath, err = filepath.Abs(j.ConfigPath)
	}
	return o, err
}

func (o order) job() *job.Job {
	return &job.Job{Config: o.Config.Config(), ConfigPath: o.ConfigPath, AsOf: o.AsOf, Stdout: io.Discard}
}

// send stores the order. It also makes a nightly store that is a folder, since a worker
// must not: on a disk of its own, it would begin a history that no other worker has.
func (o order) send(ctx context.Context, f *folder) error {
	if store := nightly.StoreOf(o.job()); !files.IsURL(store) {
		if err := os.MkdirAll(store, 0o777); err != nil {
			return data.Invalidf("nightly.store: %w", err)
		}
	}
	return writeJSON(ctx, f, orderKey, o)
}

// Nightly has a worker do one nightly run, and shows its notes as they come.
func (c *Client) Nightly(ctx context.Context, j *job.Job, options nightly.Options) (summary nightly.Summary, err error) {
	o, err := newOrder(j, options)
	if err != nil {
		return summary, err
	}
	if err := c.prepare(ctx, j); err != nil {
		return summary, err
	}
	run := night{settings: c.fresh()}
	if err := c.start(ctx, run.Folder.Name, nightlyWorkflow, run.Folder, run, o.send); err != nil {
		return summary, err
	}
	f, err := run.Folder.open(ctx)
	if err != nil {
		return summary, err
	}
	shown := 0
	showNotes := func() {
		notes, _ := f.read(ctx, notesKey) // there may be none
		for line := range strings.Lines(string(notes[min(shown, len(notes)):])) {
			c.console.Relay(asTyped(strings.TrimSuffix(line, "\n")))
			shown += len(line)
		}
	}
	final, err := c.watch(ctx, run.Folder.Name, func(seen sighting) {
		if seen.Stage == running && len(seen.pending) > 0 && detailsOf[int](seen.pending[0]) > shown {
			showNotes()
		}
	})
	if err != nil {
		return summary, err
	}
	if showNotes(); final.Failure != nil {
		final.Failure.Message = asTyped(final.Failure.Message)
		return summary, final.Failure
	}
	summary, err = readJSON[nightly.Summary](ctx, f, summaryKey)
	for i, aside := range summary.SetAside {
		summary.SetAside[i].Reason = asTyped(aside.Reason)
	}
	return summary, err
}

// asTyped shortens the absolute paths in a worker's words to what plume would have said here.
func asTyped(text string) string {
	dir, err := os.Getwd()
	if err != nil || dir == filepath.Dir(dir) {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+dir+string(filepath.Separator), " ")[1:]
}
