//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/testenv"
)

// interrupt sends Ctrl-C to a plume that would otherwise never end, and checks that it leaves nothing.
func interrupt(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	stuck := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	defer stuck.Stop()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("got %v, want exit status 130", err)
	}
	if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestInterruptWhileTraining(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("plume", "train", "-c", filepath.Join(testenv.Root(t), "configs", "sales.yaml"), "--set", "train.steps=50000000", "-o", "model.plume")
	cmd.Dir = t.TempDir()
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(stderr).ReadString('\n'); err != nil { // the data has been read
		t.Fatal(err)
	}
	interrupt(t, cmd)
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	t.Parallel()
	cmd := exec.Command("plume", "forecast", "-", "--horizon", "1", "-o", "out.csv")
	cmd.Dir = t.TempDir()
	stdin, _ := cmd.StdinPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so plume is reading by the time it is all written.
	if _, err := stdin.Write([]byte("y\n" + strings.Repeat("12345.678\n", 1<<15))); err != nil {
		t.Fatal(err)
	}
	interrupt(t, cmd)
}
