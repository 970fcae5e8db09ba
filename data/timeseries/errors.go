package timeseries

import "github.com/plume-forecast/plume/data/internal/invalid"

// ErrInvalid matches, under [errors.Is], every error for which the user's
// input is at fault rather than the machine.
var ErrInvalid = invalid.Err

// ErrTooLarge matches, as [ErrInvalid] does, the refusal of a file that exceeds [Limits].
var ErrTooLarge = invalid.ErrTooLarge

// Invalidf formats an error as [fmt.Errorf] does, and makes it match [ErrInvalid].
func Invalidf(format string, args ...any) error {
	return invalid.Errorf(format, args...)
}
