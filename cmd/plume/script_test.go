package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"plume": main})
}

// TestScript runs the transcripts in testdata/script. Run one with
//
//	go test ./cmd/plume -run TestScript/forecast
func TestScript(t *testing.T) {
	testscript.Run(t, testenv.Scripts(t, "testdata/script"))
}
