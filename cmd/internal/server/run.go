package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"runtime"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
)

// A call is one run of a command.
type call struct {
	command *cobra.Command
	args    []string
	host    job.Host
	answer  answer
	notes   strings.Builder

	files    []fileEvent // in place of the answer, for a stream of events
	progress atomic.Pointer[progressEvent]
}

// runCommand answers a request with the output of its route's command.
func (s *Server) runCommand(rt route, w http.ResponseWriter, r *http.Request) error {
	deadline := time.Now().Add(s.Timeout)
	ctx, cancel := context.WithDeadline(r.Context(), deadline)
	defer cancel()
	wanted, err := negotiate(r.Header.Values("Accept"), rt.answers)
	if err != nil {
		return err
	}
	c := &call{command: rt.command(), args: []string{"-"}, answer: answer{limit: s.maxAnswer()}}
	c.host = job.Host{
		Name: nameOf(r), Format: wanted.format, Table: true, Page: wanted.mediaType == htmlType, Console: console.Watched(&c.notes, c.watch),
		Limits: data.Limits{Bytes: s.maxUnpacked(), Cells: s.maxNumbers()}, Admit: admit, AdmitForecast: s.admitForecast,
	}
	if wanted.mediaType == eventsType {
		c.host.Attach = c.attach
	}
	if err := setFlags(c.command, r.URL.RawQuery); err != nil {
		return err
	}
	if err := s.checkBody(r); err != nil {
		return err
	}
	if rt.withModel {
		m, err := s.modelNamed(r.PathValue("name"))
		if err != nil {
			return err
		}
		c.host.Model, c.args = s.current(ctx, m), []string{m.file, "-"}
	}
	place, err := s.takePlace()
	if err != nil {
		return err
	}
	defer place.leave()
	body, err := s.readBody(w, r, deadline)
	if err != nil {
		return err
	}
	c.command.SetIn(bytes.NewReader(body))
	finished, err := s.start(ctx, c, place)
	if err != nil {
		return err
	}
	if wanted.mediaType == eventsType {
		return s.streamEvents(ctx, w, c, finished)
	}
	select {
	case err = <-finished:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return s.errStopped(ctx)
	}
	if addNotes(w.Header(), c.notes.String()); err == nil {
		send(w, http.StatusOK, wanted.mediaType, c.answer.buffer.Bytes())
	}
	return err
}

// A place is one of the server's MaxRequests. It is free once both the handler and the job have left it.
type place struct {
	admitted chan struct{}
	holders  atomic.Int32
}

func (s *Server) takePlace() (*place, error) {
	select {
	case s.admitted <- struct{}{}:
		p := &place{admitted: s.admitted}
		p.holders.Store(1)
		return p, nil
	default:
		return nil, refuse(http.StatusTooManyRequests, "the server has its limit of %d requests in hand; try again shortly", s.MaxRequests)
	}
}

func (p *place) leave() {
	if p.holders.Add(-1) == 0 {
		<-p.admitted
	}
}

// start waits for a worker and starts the call. It runs apart from the handler, so that a
// request out of time is answered at once, though its job may take a moment to stop.
func (s *Server) start(ctx context.Context, c *call, p *place) (<-chan error, error) {
	select {
	case s.working <- struct{}{}:
	case <-ctx.Done():
		return nil, s.errStopped(ctx)
	}
	p.holders.Add(1)
	finished := make(chan error, 1)
	go func() {
		// Go's scheduler prefers what was woken last. On busy cores that starves the requests that
		// it has preempted or just read, so a new job first queues behind them.
		runtime.Gosched()
		err := s.execute(ctx, c)
		<-s.working
		p.leave()
		finished <- err
	}()
	return finished, nil
}

func (s *Server) execute(ctx context.Context, c *call) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			s.Console.Notef("panic in %s: %v\n%s", c.command.Name(), fault, debug.Stack())
			err = refuse(http.StatusInternalServerError, "plume failed through a fault of its own; its log has the details")
		}
	}()
	c.command.SetContext(job.WithHost(files.Seal(ctx), c.host))
	c.command.SetOut(&c.answer)
	return c.command.RunE(c.command, c.args)
}

func (s *Server) errStopped(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return s.errTimeout()
	}
	return refuse(statusClientLeft, "the client left")
}

func (s *Server) errTimeout() error {
	return refuse(http.StatusServiceUnavailable, "the request took over %v; send less, use a saved model, or raise --timeout", s.Timeout)
}
