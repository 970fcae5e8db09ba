package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/server"
)

func TestLimitsOfSizeAndWork(t *testing.T) {
	s := start(t, func(o *server.Options) { o.MaxBody = 20_000 })
	long := sales + strings.Repeat("y", 20_000) + ",1,1\n"
	s.expect(s.do(naive, long), 413, "the body is over 20,000 bytes")
	s.expect(s.send(s.request(naive, io.MultiReader(strings.NewReader(long)))), 413, "the body is over") // of no stated length
	s.expect(s.do(naive, gzipped(long)), 200, "north")
	s.expect(s.do(naive, gzipped(sales+strings.Repeat("y", 80_000)+",1,1\n")), 413, "80")
	s.expect(s.do(naive+"&set=data.gaps=zero", "ds,y\n1,0.5\n2,2\n3,3\n4,4\n5,5\n20000,6\n"), 413, "steps") // few rows, many steps
	for query, want := range map[string]string{
		"horizon=1000":                                           "16,000 numbers",
		"horizon=10&samples=500":                                 "numbers",
		"horizon=1&set=train.steps=20001":                        "train.steps",
		"horizon=1&set=train.steps=5000":                         "tuning",
		"horizon=1&dropout=0.1,0.2,0.3&set=model.passes=500":     "model.passes ×",
		"horizon=500&quantiles=0.1,0.5,0.9":                      "11,000 numbers",
		"horizon=400&explain":                                    "numbers",
		"horizon=1&set=model.passes=1001":                        "model.passes",
		"horizon=1&set=model.hidden=[512]&set=model.window=4096": "model.window × model.hidden",
	} {
		s.expect(s.do("POST /v1/forecast?"+query, sales), 413, want)
	}
	many := "POST /v1/forecast?horizon=1&set=train.batch=1024&dropout=0.1" + strings.Repeat(",0.1", 8)
	s.expect(s.do(many, sales), 413, "tuning")
	s.expect(s.do(strings.Replace(many, "batch=1024", "tune=false", 1)+"&explain", sales), 200, "season,like")
	s = start(t, func(o *server.Options) {
		o.MaxBody, o.Forecast = 10, standIn(func(cmd *cobra.Command) error {
			_, err := io.WriteString(cmd.OutOrStdout(), sales)
			return err
		})
	})
	s.expect(s.do("POST /v1/forecast", "1"), 413, "the answer is over 40 bytes")
}

// waiting is a command that says when it starts, and runs until it is released or stopped.
type waiting struct{ started, release, stopped chan struct{} }

func newWaiting() waiting {
	return waiting{make(chan struct{}, 1), make(chan struct{}), make(chan struct{}, 1)}
}

func (w waiting) run(cmd *cobra.Command) error {
	w.started <- struct{}{}
	select {
	case <-w.release:
		_, err := io.WriteString(cmd.OutOrStdout(), "done")
		return err
	case <-cmd.Context().Done():
		w.stopped <- struct{}{}
		return cmd.Context().Err()
	}
}

func TestAFullServerRefusesAndAClientThatLeavesStopsItsWork(t *testing.T) {
	job := newWaiting()
	s := start(t, func(o *server.Options) { o.MaxRequests, o.Forecast = 1, standIn(job.run) })
	ctx, leave := context.WithCancel(t.Context())
	go s.send(s.request("POST /v1/forecast", strings.NewReader(sales)).WithContext(ctx))
	<-job.started
	r := s.do("POST /v1/detect?model=naive", sales)
	if s.expect(r, 429, "try again"); r.header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	s.expect(s.do("GET /healthz", ""), 200, "ok")
	leave()
	<-job.stopped
	for !strings.Contains(s.do("GET /metrics", "").body, "requests_in_hand 0") {
		time.Sleep(time.Millisecond)
	}
	s.expect(s.do("POST /v1/detect?model=naive", sales), 200, "north")
}

func TestTimeLimit(t *testing.T) {
	deaf := make(chan struct{})
	defer close(deaf)
	s := start(t, func(o *server.Options) {
		o.Timeout, o.Detect = 30*time.Millisecond, standIn(func(*cobra.Command) error {
			<-deaf
			return nil
		})
	})
	s.expect(s.do("POST /v1/detect", sales), 503, "took over 30ms")
	s.expect(s.do("POST /v1/forecast?horizon=7&set=train.steps=4000", sales), 503, "took over 30ms")
	stalled, writer := io.Pipe()
	defer writer.Close()
	s.expect(s.send(s.request(naive, stalled)), 503, "took over 30ms")
}

func TestFailuresOfAJob(t *testing.T) {
	s := start(t, func(o *server.Options) {
		o.Forecast = standIn(func(*cobra.Command) error { return errors.New("training diverged") })
		o.Detect = standIn(func(*cobra.Command) error { panic("a fault") })
	})
	s.expect(s.do("POST /v1/detect", sales), 500, "a fault of its own")
	s.expect(s.do("POST /v1/forecast", sales), 422, "training diverged")
}

func TestStoppingLetsRequestsFinish(t *testing.T) {
	job, opts := newWaiting(), cli.Served()
	opts.Forecast = standIn(job.run)
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	served, replies := make(chan error), make(chan reply)
	go func() { served <- must(server.New(ctx, opts)).Serve(ctx, listener) }()
	s := start(t, nil) // for its client
	s.URL = "http://" + listener.Addr().String()
	go func() { replies <- s.do("POST /v1/forecast", sales) }()
	<-job.started
	stop()
	for s.do("GET /healthz", "").status == 200 {
		time.Sleep(time.Millisecond)
	}
	close(job.release)
	s.expect(<-replies, 200, "done")
	if err := <-served; err != nil {
		t.Error(err)
	}
}
