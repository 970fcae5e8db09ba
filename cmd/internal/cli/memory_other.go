//go:build !linux

package cli

import "errors"

func fromUlimit() (uint64, error) { return 0, errors.ErrUnsupported }
