package nightly

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// A job is its config file. So it can be edited freely, and one that has moved or has a new name
// differs from a second job in that the old file is gone, or names another store.

// A sharingError says that a job would write what is another's.
type sharingError struct {
	error
	theirs []string // the other's report and metrics
}

func (e *sharingError) Unwrap() error { return e.error }

const separateJobs = "Give each job a nightly.store and a nightly.publish of its own"

// refuseSharing fails if another job has the store or the published file.
func (r *Runs) refuseSharing(ctx context.Context) error {
	owner, err := r.store.Owner(ctx)
	if err != nil {
		return err
	}
	for _, path := range r.placesOf(owner) {
		if other, found := settingsIn(path); found && sameLocation(other.store, r.settings.store) && !r.isCopyOf(path, other) {
			return &sharingError{data.Invalidf("the store %s belongs to the job %s. %s, or if this config replaces that one, remove that file",
				files.Name(r.settings.store), path, separateJobs), []string{other.report, other.metrics}}
		}
	}
	return r.refuseSharedForecast(ctx)
}

// placesOf lists where the owner's config may be now, unless it is this job's.
func (r *Runs) placesOf(owner *store.Owner) []string {
	if owner == nil || owner.Config == "" {
		return nil
	}
	places := []string{owner.Config, filepath.Join(r.dir, filepath.Base(owner.Config))}
	if owner.FromStore != "" && !files.IsURL(r.settings.store) {
		places = append(places, filepath.Join(r.settings.store, owner.FromStore))
	}
	return slices.DeleteFunc(places, func(path string) bool { return files.Same(path, r.job.ConfigPath) })
}

// isCopyOf reports whether the job is a later deployment of a config, whose folder is still there.
// It reads the same data, and either replaces that job's forecast or makes the same one.
// Should it be another after all, its history gives it away.
func (r *Runs) isCopyOf(path string, other settings) bool {
	if filepath.Base(path) != filepath.Base(r.job.ConfigPath) {
		return false
	}
	replaces := r.publishesAs(other)
	c, err := config.Load(path)
	if r.salvaged || err != nil {
		return r.salvaged || replaces
	}
	theirs := settingsOf(&job.Job{Config: c})
	if theirs.reading != r.reading || c.Data.Query != r.job.Config.Data.Query ||
		filepath.Base(files.WithoutPassword(string(c.Data.Path))) != filepath.Base(files.WithoutPassword(string(r.job.Config.Data.Path))) {
		return false
	}
	// The other's flags are unknown, so this job's are left out too.
	own, err := config.Load(r.job.ConfigPath)
	return replaces || err == nil && settingsOf(&job.Job{Config: own}).config == theirs.config
}

// refuseSharedForecast looks among the configs beside this one for a job that publishes the same file.
func (r *Runs) refuseSharedForecast(ctx context.Context) error {
	entries, _ := os.ReadDir(r.dir) // a folder that cannot be listed shows no other job
	for _, entry := range entries {
		path := filepath.Join(r.dir, entry.Name())
		if !isYAML(path) || r.job.ConfigPath == "" || files.Same(path, r.job.ConfigPath) {
			continue
		}
		other, found := settingsIn(path)
		if found && r.publishesAs(other) && !sameLocation(other.store, r.settings.store) && hasRun(ctx, path, other) {
			return &sharingError{data.Invalidf("%s is the forecast of the job %s. %s", r.publishedAt(), path, separateJobs), []string{other.report, other.metrics}}
		}
	}
	return nil
}

// hasRun reports whether a config's store knows it as its job.
func hasRun(ctx context.Context, path string, s settings) bool {
	backend, err := store.OpenBackend(ctx, s.store)
	if err != nil {
		return false
	}
	defer backend.Close()
	owner, _ := store.New(backend, "").Owner(ctx) // its faults are that job's to report
	return owner != nil && filepath.Base(owner.Config) == filepath.Base(path)
}

// refuseStranger catches a second job whose config cannot be seen from here, or that has none:
// it has another name, and forecasts something else.
func (n *night) refuseStranger(ctx context.Context) error {
	if n.first() || n.force || n.last.Ledger == n.state.Begun && n.sameSubject(n.state.File) {
		return nil
	}
	owner, err := n.store.Owner(ctx)
	if err != nil || owner == nil || filepath.Base(owner.Config) == filepath.Base(n.job.ConfigPath) {
		return err
	}
	if _, err := os.Stat(owner.Config); err != nil && owner.FromStore != "" {
		return nil // it was renamed
	}
	return &sharingError{data.Invalidf("the store %s belongs to the job %s, which has other ids, another target or another frequency. %s, or take the store over with --force",
		files.Name(n.settings.store), owner.Config, separateJobs), []string{under(n.dir, owner.Report), under(n.dir, owner.Metrics)}}
}

// claim records the job as the store's owner.
func (r *Runs) claim(ctx context.Context) error {
	me := store.Owner{Report: relativeTo(r.dir, r.report), Metrics: relativeTo(r.dir, r.metrics)}
	if r.job.ConfigPath != "" {
		me.Config, _ = filepath.Abs(r.job.ConfigPath)
		if !files.IsURL(r.settings.store) {
			me.FromStore = relativeTo(r.settings.store, me.Config)
		}
	}
	if owner, err := r.store.Owner(ctx); err != nil || (owner != nil && *owner == me) {
		return err
	}
	return r.store.SetOwner(ctx, me)
}

// settingsIn returns the locations that a config names, even if it has faults.
func settingsIn(path string) (settings, bool) {
	c, found := config.Salvage(path)
	return settingsOf(&job.Job{Config: c, ConfigPath: path}), found
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// sameLocation is [files.Same] for folders too.
func sameLocation(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	return files.Same(strings.TrimSuffix(files.Name(a), "/"), strings.TrimSuffix(files.Name(b), "/"))
}

// relativeTo returns a location as a file in dir would name it. A URL that may hold a password gives "".
func relativeTo(dir, location string) string {
	if _, query := files.SplitQuery(location); location == "" || strings.Contains(query, "@") || strings.Contains(query, "%40") {
		return ""
	} else if files.IsURL(location) {
		return location
	}
	dir, _ = filepath.Abs(dir)
	location, _ = filepath.Abs(location)
	if relative, err := filepath.Rel(dir, location); err == nil {
		return relative
	}
	return location
}

// under undoes relativeTo.
func under(dir, location string) string {
	if location == "" || files.IsURL(location) || filepath.IsAbs(location) {
		return location
	}
	return filepath.Join(dir, location)
}
