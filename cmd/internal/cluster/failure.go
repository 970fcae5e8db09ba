package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.temporal.io/sdk/temporal"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast"
)

const (
	failureType = "plume"
	maxMessage  = 8 << 10 // bytes; a message may quote a cell of any length
)

// A failure is an error that trying again would not mend, in a form that crosses
// Temporal and still gives plume's message and exit status.
type failure struct {
	Message  string
	Status   int
	Setting  *forecast.SettingError `json:",omitempty"`
	Diverged bool                   `json:",omitempty"`
	Fit      int                    // in which it arose, or -1
}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() []error {
	causes := []error{&cli.ExitError{Status: f.Status, Err: errors.New(f.Message)}}
	if f.Status == cli.StatusInvalid {
		causes = append(causes, data.ErrInvalid)
	}
	if f.Diverged {
		causes = append(causes, forecast.ErrDiverged)
	}
	if f.Setting != nil {
		causes = append(causes, f.Setting)
	}
	return causes
}

func newFailure(err error, fit int) *failure {
	message := err.Error()
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	f := &failure{Message: message, Status: cli.StatusOf(err), Fit: fit, Diverged: errors.Is(err, forecast.ErrDiverged)}
	f.Setting, _ = errors.AsType[*forecast.SettingError](err)
	return f
}

// final tells Temporal not to try again.
func (f *failure) final() error {
	return temporal.NewNonRetryableApplicationError(f.Message, failureType, nil, f)
}

// verdict prepares a step's error for Temporal. Steps are deterministic, so only an
// outage or an interruption is worth another try.
func verdict(ctx context.Context, err error, fit int) error {
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err == nil || isOutage(err) || isRestart(err):
		return err
	}
	return newFailure(err, fit).final()
}

// failureOf returns the failure within an error from Temporal, or else one that describes it.
func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := new(failure)
	cause, ok := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case ok && cause.Type() == failureType && cause.Details(f) == nil:
		return f
	case ok:
		err = fmt.Errorf("a step failed %d times: %s", maxAttempts, cause.Message())
	case temporal.IsTimeoutError(err):
		err = errors.New("a step timed out, or lost its worker every time; a worker may be running out of memory")
	case temporal.IsCanceledError(err), temporal.IsTerminatedError(err):
		err = errors.New("the job was cancelled")
	}
	return newFailure(err, -1)
}
