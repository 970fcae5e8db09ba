//go:build unix

package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/plume-forecast/plume/cmd/internal/cli"
)

// A served is a plume serve on a free port of loopback, with the model sales.plume.
type served struct {
	*exec.Cmd
	address string
	log     *bufio.Reader
}

func startServer(t *testing.T) served {
	t.Helper()
	cmd := exec.Command("sh", "-ec", `plume train configs/sales.csv --horizon 28 --model seasonal-naive -q -o sales.plume
		exec plume serve sales.plume --listen 127.0.0.1:0`)
	cmd.Dir, cmd.Env = withExamples(t), append(os.Environ(), "PLUME_TOKEN=")
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	s := served{Cmd: cmd, log: bufio.NewReader(stderr)}
	s.address = s.await(t, "listening on http://")
	return s
}

// await returns the rest of the next line of the log that starts with prefix.
func (s served) await(t *testing.T, prefix string) string {
	t.Helper()
	for {
		line, err := s.log.ReadString('\n')
		if rest, found := strings.CutPrefix(line, prefix); found {
			return strings.TrimSpace(rest)
		} else if err != nil {
			t.Fatalf("the server never said %q: %v", prefix, err)
		}
	}
}

// prometheus answers a range query with one job's hourly values.
func prometheus(w http.ResponseWriter, r *http.Request) {
	start, _ := strconv.Atoi(r.FormValue("start"))
	end, _ := strconv.Atoi(r.FormValue("end"))
	var samples []string
	for at := start; at <= end; at += 3600 {
		samples = append(samples, fmt.Sprintf(`[%d,"%d.5"]`, at, 100+at/3600%24))
	}
	fmt.Fprintf(w, `{"status":"success","data":{"resultType":"matrix","result":[{"metric":{"job":"api"},"values":[%s]}]}}`, strings.Join(samples, ","))
}

func TestTheRecipesForTheServerRun(t *testing.T) {
	t.Parallel()
	s, metrics := startServer(t), httptest.NewServer(http.HandlerFunc(prometheus))
	defer metrics.Close()
	// The recipes go to this test's servers, and need no network trained.
	local := strings.NewReplacer("localhost:8080", s.address, "localhost:9090", metrics.Listener.Addr().String(),
		"?horizon", "?model=naive&horizon")
	run := func(t *testing.T, program, language, want string) {
		cmd := exec.Command(program, "-c", local.Replace(strings.Join(codeBlocks(t, "docs/serve.md", language), "")))
		cmd.Dir, cmd.Env = s.Dir, append(os.Environ(), "no_proxy=127.0.0.1")
		if output, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(want).Match(output) {
			t.Errorf("%v\n%s", err, output)
		}
	}
	t.Run("curl", func(t *testing.T) {
		if _, err := exec.LookPath("curl"); err != nil {
			t.Skip("curl is not installed")
		}
		run(t, "sh", "sh", `(?s)\nnorth,2025-01-13,\d.*(\n[^\n]*api[^\n]*,1\d\d\.5,[^\n]*){24}\n$`)
		cmd := exec.Command("plume", "forecast", "configs/sales.csv", "--horizon", "28", "--model", "naive")
		cmd.Dir = s.Dir
		want, _ := cmd.Output()
		if got, err := os.ReadFile(filepath.Join(s.Dir, "forecast.csv")); err != nil || string(got) != string(want) {
			t.Errorf("forecast.csv is not what the command prints: %v\n%.300s", err, got)
		}
	})
}

func TestSIGTERMLetsARequestFinish(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	connection, err := net.Dial("tcp", s.address)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	const body = "y\n1\n2\n3\n"
	fmt.Fprintf(connection, "POST /v1/forecast?horizon=1&model=naive HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(body))
	replies := bufio.NewReader(connection)
	reply := func() string {
		response, err := http.ReadResponse(replies, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return response.Status + "\n" + string(text)
	}
	reply() // the request is in hand
	if err := s.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	s.await(t, "stopping")
	time.Sleep(cli.Grace + 100*time.Millisecond) // any other command would be gone
	fmt.Fprint(connection, body)
	if got := reply(); !strings.HasPrefix(got, "200") || !strings.Contains(got, ",4,3,") {
		t.Errorf("got %s", got)
	}
	if err := s.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
}

func TestOpenStartsTheBrowserOnThePage(t *testing.T) {
	dir := t.TempDir()
	browser := filepath.Join(dir, "browser")
	if err := os.WriteFile(browser, []byte("#!/bin/sh\ncurl -s \"$1\" >page.html\nkill $PPID\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "plume", "serve", "--open", "--listen", "127.0.0.1:0")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PLUME_TOKEN=", "BROWSER="+browser)
	log, err := cmd.CombinedOutput()
	if page, _ := os.ReadFile(filepath.Join(dir, "page.html")); err != nil || !strings.Contains(string(page), "Drop a file here") {
		t.Errorf("%v: %s\n%.200s", err, log, page)
	}
}
