package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// TestDatabase runs the transcripts that need PostgreSQL.
func TestDatabase(t *testing.T) {
	testscript.Run(t, testenv.WithDatabase(t, testenv.Scripts(t, "testdata/database")))
}
