package job

import "runtime/debug"

// version is set by the linker in a build that has no repository to ask.
var version string

// Version names this build: a release's tag, or Go's name for a commit.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
