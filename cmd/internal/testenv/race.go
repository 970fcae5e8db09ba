package testenv

import (
	"runtime/debug"
	"slices"
)

// Race reports whether the race detector is on, under which Go code is some ten times slower.
func Race() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
