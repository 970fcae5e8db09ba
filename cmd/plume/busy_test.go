package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// Both runs wait for their data on standard input, so neither can finish before the other starts.
func TestOfTwoRunsStartedTogetherOneExitsWith75(t *testing.T) {
	job := filepath.Join(t.TempDir(), "job.yaml")
	if err := os.WriteFile(job, []byte("forecast: {horizon: 7}\nmodel: {kind: naive}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	sales, err := os.ReadFile(filepath.Join(testenv.Root(t), "configs", "sales.csv"))
	if err != nil {
		t.Fatal(err)
	}
	statuses, inputs := make(chan int, 2), make([]io.WriteCloser, 2)
	for i := range inputs {
		run := exec.CommandContext(t.Context(), "plume", "nightly", "-c", job, "-") // TestMain has put it on the path
		if inputs[i], err = run.StdinPipe(); err != nil {
			t.Fatal(err)
		}
		go func() {
			_ = run.Run()
			statuses <- run.ProcessState.ExitCode()
		}()
	}
	first := <-statuses
	for _, input := range inputs {
		_, _ = input.Write(sales) // one of them is gone
		input.Close()
	}
	if second := <-statuses; first != 75 || second != 0 {
		t.Errorf("exit statuses %d and %d", first, second)
	}
}
