package nightly

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/report"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/eval/monitor"
)

// storeWait is how long the report of a failure waits for the store, which may be the cause.
const storeWait = 20 * time.Second

// A reportedError is a failure that the report and the metrics have been told of.
type reportedError struct{ error }

func (e reportedError) Unwrap() error { return e.error }

// ReportFailure writes a failed attempt to the job's report and metrics, unless that has been
// done, and returns the cause.
func ReportFailure(ctx context.Context, j *job.Job, cause error) error {
	return reportFailureOf(ctx, j, false, cause)
}

// ReportBadConfig is [ReportFailure] for a job that has only what could be salvaged of its config.
func ReportBadConfig(ctx context.Context, j *job.Job, cause error) error {
	return reportFailureOf(ctx, j, true, cause)
}

func reportFailureOf(ctx context.Context, j *job.Job, salvaged bool, cause error) error {
	if checkNamed(j) != nil {
		return cause
	}
	r, err := Open(ctx, j)
	if err != nil {
		r = &Runs{settings: settingsOf(j), job: j, now: now()}
	} else {
		defer r.Close()
	}
	r.salvaged = salvaged
	return r.reportFailure(ctx, cause)
}

// reportFailure needs neither the lock nor the store. It shows the last stored run if it can.
func (r *Runs) reportFailure(ctx context.Context, cause error) error {
	if _, done := errors.AsType[reportedError](cause); done || errors.Is(cause, store.ErrBusy) {
		return cause
	}
	ctx = context.WithoutCancel(ctx)
	reading, cancel := context.WithTimeout(ctx, storeWait)
	defer cancel()
	pages, metrics, foreign := r.watchedFiles(reading, cause)
	var s standing
	if r.store != nil && !foreign {
		s = r.loadWhatIsLeft(reading, errors.Is(cause, context.Canceled))
	}
	problems := []error{cause}
	for _, location := range metrics {
		problems = append(problems, r.replaceOwn(ctx, location, "plume_nightly_", r.metricsOf(s, false)))
	}
	for _, location := range pages {
		problems = append(problems, r.replaceOwn(ctx, location, report.MorningKicker, r.failurePage(reading, s, cause).Page().WriteHTML))
	}
	return reportedError{errors.Join(problems...)}
}

// loadWhatIsLeft reads the store's standing, or failing that or in a hurry, only its last run.
func (r *Runs) loadWhatIsLeft(ctx context.Context, hurry bool) standing {
	last, err := r.Get(ctx, 0)
	if err != nil {
		return standing{}
	} else if !hurry {
		if s, err := r.load(ctx); err == nil {
			return s
		}
	}
	return standing{last: last, ledger: new(monitor.Ledger)}
}

// watchedFiles returns where the job's report and metrics are: as its config says, and as its store
// remembers, since the fault may be in those very keys. It leaves out what is another job's.
func (r *Runs) watchedFiles(ctx context.Context, cause error) (pages, metrics []string, foreign bool) {
	var owner *store.Owner
	sharing, foreign := errors.AsType[*sharingError](cause)
	if r.store != nil && !foreign {
		sharing, foreign = errors.AsType[*sharingError](r.refuseSharing(ctx))
		owner, _ = r.store.Owner(ctx)
	}
	_, unreadable := os.Stat(r.job.ConfigPath)
	known := !foreign && owner != nil && (unreadable == nil && isYAML(r.job.ConfigPath) || filepath.Base(owner.Config) == filepath.Base(r.job.ConfigPath))
	if !r.salvaged || (!known && unreadable == nil && isYAML(r.job.ConfigPath)) {
		pages, metrics = []string{r.report}, []string{r.metrics}
	}
	if known {
		pages, metrics = append(pages, under(r.dir, owner.Report)), append(metrics, under(r.dir, owner.Metrics))
	}
	taken := []string{r.publish}
	if foreign {
		taken = append(taken, sharing.theirs...)
	}
	drop := func(location string) bool {
		clash := slices.ContainsFunc(taken, func(other string) bool { return other != "" && files.Same(location, other) })
		taken = append(taken, location)
		return clash || location == "" || location == "-"
	}
	pages = slices.DeleteFunc(pages, drop)
	return pages, slices.DeleteFunc(metrics, drop), foreign
}

// replaceOwn writes a file unless it holds something that is not plume's, as a mistyped location
// might, or it cannot be written, which the run has said already.
func (r *Runs) replaceOwn(ctx context.Context, location, mark string, write func(io.Writer) error) error {
	const head = 4 << 10
	if info, err := os.Stat(location); files.IsURL(location) || (err == nil && info.Mode().IsRegular()) {
		if file, err := files.Open(ctx, location); err == nil {
			defer file.Close()
			if start, _ := io.ReadAll(io.LimitReader(file, head)); len(start) > 0 && !bytes.Contains(start, []byte(mark)) {
				return nil
			}
		}
	}
	if usable := r.job.CheckOutputs(ctx, location) == nil; !usable {
		return nil
	}
	return files.Write(ctx, location, write)
}

func (r *Runs) failurePage(ctx context.Context, s standing, cause error) report.Morning {
	m := report.Morning{Source: filepath.Base(r.job.ConfigPath), Version: job.Version(), Now: r.now, Run: s.last}
	if len(s.known.Panel.Series) > 0 {
		if panel, issued, err := r.recallRun(ctx, s.last); err == nil {
			if p, err := r.publicationOf(ctx, s.last, panel, issued.Published()); err == nil {
				m = r.morningOf(s, panel, p)
			}
		}
	}
	if m.Failure = cause.Error(); errors.Is(cause, context.Canceled) {
		m.Failure = "the run was interrupted"
	}
	return m
}
