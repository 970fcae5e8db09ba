// Package testenv finds what tests need outside their own folder.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Root returns the root of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			t.Fatal("no go.mod above the working directory")
		}
		dir = filepath.Dir(dir)
	}
}

// RealData returns the path of a public data set, such as "m4-hourly/train.csv.gz",
// under ../shared/data. Where it is absent the test is skipped, with the one
// reason that .ci/run accepts: a message that starts "real data is absent".
func RealData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("real data is absent: ../shared/data/%s", name)
	}
	return path
}
