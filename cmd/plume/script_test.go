package main

import (
	"os"
	"strings"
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

// TestBucket runs the transcripts that need an S3 server. $BUCKET is an unused prefix on it.
func TestBucket(t *testing.T) {
	bucket, params := testenv.Bucket(t), testenv.Scripts(t, "testdata/bucket")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("BUCKET", bucket)
		for _, setting := range os.Environ() {
			if strings.HasPrefix(setting, "AWS_") {
				env.Vars = append(env.Vars, setting)
			}
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
