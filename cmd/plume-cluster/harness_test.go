package main

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/files"
)

// patience is how long a test waits for anything. It is not a measure of speed.
const patience = 4 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func comesTrue(holds func() bool) bool {
	for start := time.Now(); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !comesTrue(holds) {
		t.Fatalf("gave up waiting for %s", what)
	}
}

// objects lists the keys under an s3:// prefix.
func objects(t testing.TB, location string) (keys []string) {
	t.Helper()
	bucket, err := files.OpenBucket(t.Context(), location)
	must(t, err)
	keys, err = bucket.List(t.Context(), "")
	must(t, err)
	return keys
}

// A transcript can be read while a process writes it.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// A process is killed when its test ends.
type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

func start(t testing.TB, env []string, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: exec.Command(args[0], args[1:]...), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), &p.stdout, &p.stderr
	must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s:\n%.4000s", strings.Join(args[:2], " "), &p.stderr)
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.exited
}

func (p *process) said(text string) bool { return strings.Contains(p.stderr.String(), text) }

func (p *process) await(text string) {
	p.t.Helper()
	eventually(p.t, text, func() bool { return p.said(text) })
}

// output waits for the process to end with a status, and returns what it printed.
func (p *process) output(status int) string {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s did not end", p.cmd)
	}
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%s: exit status %d, want %d", p.cmd, got, status)
	}
	return p.stdout.String()
}

func listen(t testing.TB, address string) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// relay joins the listener's connections to a server. Once cut, it has dropped them and takes no more.
func relay(t testing.TB, listener net.Listener, server string) (cut func()) {
	ctx, cancel := context.WithCancel(t.Context())
	pipe := func(to, from net.Conn) {
		defer context.AfterFunc(ctx, func() { from.Close() })()
		_, _ = io.Copy(to, from) // until either end goes
		to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", server); err == nil {
				go pipe(near, far)
				go pipe(far, near)
			}
		}
	}()
	return func() {
		listener.Close()
		cancel()
	}
}
