// Package invalid marks errors for which the user's input is at fault.
package invalid

import (
	"errors"
	"fmt"
)

// Err matches every error made by Errorf.
var Err = errors.New("invalid input")

type inputError struct{ error }

func (e inputError) Unwrap() error      { return e.error }
func (inputError) Is(target error) bool { return target == Err }

// Errorf formats an error as fmt.Errorf does, and makes it match Err.
func Errorf(format string, args ...any) error {
	return inputError{fmt.Errorf(format, args...)}
}

// ErrTooLarge matches every error made by TooLarge, as Err does.
var ErrTooLarge = errors.New("input too large")

type sizeError struct{ error }

func (e sizeError) Unwrap() error      { return e.error }
func (sizeError) Is(target error) bool { return target == ErrTooLarge }

// TooLarge marks an error made by Errorf as the refusal of a size.
func TooLarge(err error) error { return sizeError{err} }
