package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestCommittedDataIsCurrent(t *testing.T) {
	for name, want := range examples() {
		got, err := os.ReadFile(filepath.Join("..", name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("configs/%s is not what the generator writes (%v); run go generate ./configs/...", name, err)
		}
	}
}
