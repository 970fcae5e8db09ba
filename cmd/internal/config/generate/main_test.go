package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	generated, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range generated {
		got, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v); run go generate ./cmd/internal/config", name, err)
		}
	}
}
