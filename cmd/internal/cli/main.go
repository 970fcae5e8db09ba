// Package cli is the command line: flags, help, signals and exit statuses.
//
// A command is a function that returns a *cobra.Command. It declares its flags
// with addDataFlags and the like, gets a job.Job from NewJob, and calls one of
// the job's steps. See train.go for the smallest, and Plume for the list.
package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/store"
	"github.com/plume-forecast/plume/data"
)

// The exit statuses. A signal gives 128 plus its number, as shells do.
const (
	StatusFailed   = 1  // the machine, or training that diverged
	StatusInvalid  = 2  // flags, config, data or model file
	StatusSetAside = 3  // a nightly run published without some series
	StatusBusy     = 75 // another run holds the store
)

// An ExitError ends the program with a status of its own.
type ExitError struct {
	Status int
	Err    error // nil prints nothing
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

func (e *ExitError) Unwrap() error { return e.Err }

// Grace is how long plume waits for an interrupted command. One that is blocked,
// say on standard input, is left behind.
const Grace = 500 * time.Millisecond

// drainsAnnotation marks a command that, once interrupted, takes its own time to finish.
const drainsAnnotation = "drains"

// Main runs root on the process's arguments and returns its exit status. An
// interrupt cancels the command's context; Main then waits for at most grace.
func Main(root *cobra.Command, grace time.Duration) int {
	limitMemory()
	narrowHeadroom()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	host := hostOfProcess()
	ctx, cancel := context.WithCancel(job.WithHost(context.Background(), host))
	defer cancel()
	finished := make(chan error, 1)
	if cmd, _, err := root.Find(os.Args[1:]); err == nil && cmd.Annotations[drainsAnnotation] != "" {
		grace = math.MaxInt64
	}
	go func() { finished <- execute(ctx, root) }()

	select {
	case err := <-finished:
		return explain(root, host, err)
	case received := <-signals:
		cancel()
		select {
		case err := <-finished:
			if err == nil {
				return 0
			}
		case <-time.After(grace):
		case <-signals:
		}
		files.Abandon()
		return explain(root, host, &ExitError{128 + int(received.(syscall.Signal)), errors.New("interrupted")})
	}
}

// execute runs root. An error that arises before a command starts is one of usage.
func execute(ctx context.Context, root *cobra.Command) error {
	started := false
	var watch func(*cobra.Command)
	watch = func(cmd *cobra.Command) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return run(cmd, args)
			}
		}
		for _, child := range cmd.Commands() {
			watch(child)
		}
	}
	watch(root)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		return data.Invalidf("%w\nSee '%s --help'.", err, cmd.CommandPath())
	}
	return err
}

// explain prints err and returns the exit status that goes with it.
func explain(root *cobra.Command, host job.Host, err error) int {
	if err == nil {
		return 0
	}
	if host.Client {
		console.Send(host.Console, "error", console.Printable(err.Error()))
	} else if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Err != nil {
		fmt.Fprintf(root.ErrOrStderr(), "%s: %s\n", root.Name(), console.Printable(err.Error()))
	}
	return StatusOf(err)
}

// StatusOf returns the exit status that goes with an error.
func StatusOf(err error) int {
	switch exit, hasStatus := errors.AsType[*ExitError](err); {
	case hasStatus:
		return exit.Status
	case errors.Is(err, store.ErrBusy):
		return StatusBusy
	case errors.Is(err, data.ErrInvalid):
		return StatusInvalid
	}
	return StatusFailed
}
