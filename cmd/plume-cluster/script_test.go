package main

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"plume-cluster": main,
		"plume":         func() { os.Exit(cli.Main(cli.Plume(), cli.Grace)) },
	})
}

// TestScript runs the transcripts in testdata/script. Each has its own $QUEUE, $BUCKET and $DB, and:
//
//	copy FROM TO    copies between files and objects
//	await OBJECT    waits for an object
//	empty PREFIX    waits for a prefix to hold nothing
func TestScript(t *testing.T) {
	testenv.Queue(t)
	params := testenv.WithDatabase(t, testenv.Scripts(t, "testdata/script"))
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("QUEUE", testenv.Queue(t))
		env.Setenv("BUCKET", testenv.Bucket(t))
		for _, setting := range os.Environ() {
			if strings.HasPrefix(setting, "AWS_") || strings.HasPrefix(setting, "TEMPORAL_") {
				env.Vars = append(env.Vars, setting)
			}
		}
		return setup(env)
	}
	params.Cmds["empty"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if !comesTrue(func() bool { return len(objects(t, args[0])) == 0 }) {
			ts.Fatalf("%s holds %q", args[0], objects(t, args[0]))
		}
	}
	params.Cmds["await"] = func(ts *testscript.TestScript, _ bool, args []string) {
		if !comesTrue(func() bool { return copyFile(t.Context(), args[0], os.DevNull) == nil }) {
			ts.Fatalf("%s never came", args[0])
		}
	}
	params.Cmds["copy"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for i, location := range args {
			if !files.IsURL(location) {
				args[i] = ts.MkAbs(location)
			}
		}
		ts.Check(copyFile(t.Context(), args[0], args[1]))
	}
	testscript.Run(t, params)
}

func copyFile(ctx context.Context, from, to string) error {
	r, err := files.Open(ctx, from)
	if err != nil {
		return err
	}
	defer r.Close()
	return files.Write(ctx, to, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}
