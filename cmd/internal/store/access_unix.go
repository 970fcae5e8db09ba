//go:build unix

package store

import (
	"io/fs"
	"syscall"
)

func sameGroup(a, b fs.FileInfo) bool {
	x, ok := a.Sys().(*syscall.Stat_t)
	y, also := b.Sys().(*syscall.Stat_t)
	return ok && also && x.Gid == y.Gid
}
