//go:build !unix

package store

import "io/fs"

func sameGroup(_, _ fs.FileInfo) bool { return true }
